"""The version of dgz, for every part that states it."""

VERSION = "0.1.0"
