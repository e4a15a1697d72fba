"""Decisions that come before any code: where things are kept, what is inlined, where garbage is collected."""
