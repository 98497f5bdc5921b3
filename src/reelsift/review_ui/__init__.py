"""The page of `reelsift review`, and its server."""
