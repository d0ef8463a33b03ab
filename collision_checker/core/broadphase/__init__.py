"""Which boxes overlap: sweep-and-prune and a hierarchical spatial hash."""
