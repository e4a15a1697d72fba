"""Passes over the whole image that make it smaller."""
