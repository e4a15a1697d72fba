"""Stage 3: from the resolved program to the intermediate representation, with modes and types."""
