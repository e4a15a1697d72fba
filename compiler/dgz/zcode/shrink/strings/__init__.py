"""Makes text smaller."""
