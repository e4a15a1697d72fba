"""What the authors' tools do, apart from their command lines."""
