"""Works out what the rules imply: initial state, traits, word maps, styles and metadata."""
