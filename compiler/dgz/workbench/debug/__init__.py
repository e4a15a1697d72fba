"""Explains what a running story is doing, in terms of its source."""
