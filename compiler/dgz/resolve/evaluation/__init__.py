"""Runs queries at compile time."""
