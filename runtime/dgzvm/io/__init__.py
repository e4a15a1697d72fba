"""A story's screen, keyboard, output streams and files."""
