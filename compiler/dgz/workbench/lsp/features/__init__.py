"""One module for each kind of request. Each turns what a Story knows into the protocol's types."""
