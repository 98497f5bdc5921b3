"""Tables of paths or URLs, as people save them."""
