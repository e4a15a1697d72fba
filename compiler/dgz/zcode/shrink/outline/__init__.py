"""Outlining: moves repeated runs of instructions into routines of their own."""
