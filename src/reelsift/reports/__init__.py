"""The pages with which a run ends. Each is one file that loads nothing, made from the published tables."""
