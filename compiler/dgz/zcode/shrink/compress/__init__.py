"""Compresses text more tightly than Z-text can, for a decoder in the story."""
