"""The resolved program: what the front end hands to every later stage."""
