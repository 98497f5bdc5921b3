"""The seeded set of edited videos, and the training of the shot detector on it."""
