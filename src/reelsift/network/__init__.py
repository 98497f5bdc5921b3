"""HTTP, for downloads and for model servers."""
