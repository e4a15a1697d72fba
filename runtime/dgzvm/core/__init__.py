"""The state of a running story, and what its instructions do to it."""
