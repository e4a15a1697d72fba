"""An optimising compiler from Dialog to Z-machine story files."""
