"""What is in a clip: captions and the optional measures. `registry.py` lists them."""
