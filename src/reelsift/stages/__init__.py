"""One module for each rule: `STAGE` declares it, and `run` reads and writes the paths that it is given."""
