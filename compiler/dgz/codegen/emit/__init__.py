"""Writes Z-code for each operation of the intermediate representation."""
