"""An independent solver, against which the story is tested and timed."""
