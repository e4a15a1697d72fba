"""From the resolved program to the intermediate form: modes, types and indexing."""
