"""The support routines, in Z-code assembly."""
