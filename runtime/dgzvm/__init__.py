"""A Z-machine interpreter."""
