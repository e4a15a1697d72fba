"""Stage 2: from syntax trees to the resolved program."""
