"""Stage 7: from a story file to what is published."""
