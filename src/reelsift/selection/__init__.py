"""Pure functions from stored numbers and thresholds to verdicts. Every gate and the final tables use these."""
