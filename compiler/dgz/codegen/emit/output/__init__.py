"""Code for all that a story prints, reads or asks of the interpreter."""
