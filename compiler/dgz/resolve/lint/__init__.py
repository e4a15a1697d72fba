"""Warns of what is legal but probably a slip."""
