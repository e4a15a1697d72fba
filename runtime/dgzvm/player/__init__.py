"""Plays a story with a person or a script on standard input and output."""
