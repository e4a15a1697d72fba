"""From the bytes of a source file to its tree: decode, undo escapes, lex, parse."""
