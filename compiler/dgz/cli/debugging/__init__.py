"""The two ways to sit at `dgz debug`: through pipes, or at a terminal."""
