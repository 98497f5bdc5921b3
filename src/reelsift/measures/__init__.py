"""Numbers and words about a clip. Thresholds are applied elsewhere."""
