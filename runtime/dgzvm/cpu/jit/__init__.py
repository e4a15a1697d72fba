"""Translates hot Z-code into Python functions."""
