"""Plays test scripts."""
