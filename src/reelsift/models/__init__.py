"""Embedding models, reviewers and the servers behind them."""
