"""The characters, text and dictionary of a story file."""
