"""From selected clips to data sets: `cutting` makes each clip's file, and `formats` lays the files out."""
