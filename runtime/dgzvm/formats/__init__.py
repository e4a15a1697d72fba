"""The file formats and encodings of the Z-machine."""
