"""Comparing experiments: with each other, with people's labels, and by the user's own command."""
