"""Passes over one routine."""
