"""The lying riddle. The story is the .dg files; `reference` is an independent solver in Python."""
