"""The intermediate form: trees of moded, typed operations, with backtracking left implicit."""
