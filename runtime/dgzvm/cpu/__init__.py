"""Runs Z-code: by interpreting it while it is cold, and as Python functions once it is hot."""
