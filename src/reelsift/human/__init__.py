"""People's decisions: how they are made, stored and applied."""
