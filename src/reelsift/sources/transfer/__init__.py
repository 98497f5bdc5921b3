"""Bringing remote sources to the shared file system, within a budget."""
