"""Spends time to save bytes, once the instructions are final: on long branches, and on padding."""
