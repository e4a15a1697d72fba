"""Reads clauses into plain rules: no slashes, nested queries, closures or access predicates are left."""
