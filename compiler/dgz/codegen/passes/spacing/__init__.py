"""Settles the spaces between words at compile time, where that can be done."""
