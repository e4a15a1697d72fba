"""How often each instruction runs: counted by playing the story, or estimated from its shape."""
