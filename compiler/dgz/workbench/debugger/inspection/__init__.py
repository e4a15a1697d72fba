"""Ways to look into a game."""
