"""Stage 5: from the intermediate representation to Z-code."""
