"""Finds and lists the code of a story file."""
