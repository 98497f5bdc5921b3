"""What the stages' jobs share: reading what earlier ones stored, asking models, and keeping sources at hand."""
