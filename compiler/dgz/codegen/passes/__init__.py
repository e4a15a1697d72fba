"""Passes over finished routines that know about Dialog."""
