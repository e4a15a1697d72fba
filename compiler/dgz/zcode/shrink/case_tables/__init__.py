"""Turns the cases of a switch that differ only in their numbers into the rows of a table."""
