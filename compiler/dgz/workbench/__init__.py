"""A story while it runs: debugging, measuring and testing it."""
