"""Measures the time, memory and bytes that a story takes."""
