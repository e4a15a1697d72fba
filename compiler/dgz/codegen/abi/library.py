"""Loads the support routines."""

from collections.abc import Collection
from functools import cache
from importlib.resources import files

from dgz.zcode.zasm import Library


def support_library(features: Collection[str] = ()) -> Library:
    """The definitions in every .zasm file of this package, for a program with the given features."""
    return _library(frozenset(features))


@cache
def _library(features: frozenset[str]) -> Library:
    paths = sorted((path for path in files("dgz.codegen.lib").iterdir() if path.name.endswith(".zasm")), key=str)
    return Library({path.name: path.read_text(encoding="utf-8") for path in paths}, features)
