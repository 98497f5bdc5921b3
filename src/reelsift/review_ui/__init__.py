"""The page that `reelsift review` serves."""
