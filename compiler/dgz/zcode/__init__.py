"""Stage 6: from Z-code to a story file. It knows nothing of Dialog."""
