"""Which clips are selected: verdicts from thresholds, people's decisions, balance, and the final tables."""
