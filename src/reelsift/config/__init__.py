"""The settings: their model, their loading and their reference page."""
