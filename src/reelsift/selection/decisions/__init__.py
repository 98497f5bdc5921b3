"""People's decisions: how they are stored, and which clips they hold for."""
