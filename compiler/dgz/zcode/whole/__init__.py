"""Passes over a whole allocated image. `shrink` gives their order."""
