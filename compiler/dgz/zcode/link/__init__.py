"""Gives everything an address, and writes the bytes."""
