"""Loads the support routines."""

from collections.abc import Collection, Mapping
from functools import cache
from importlib.resources import files
from typing import Final

from dgz.codegen.abi import support
from dgz.codegen.abi.check import check_library
from dgz.codegen.abi.features import Feature
from dgz.codegen.abi.symbols import UNWINDING
from dgz.zcode.zasm import Library

# What serves only a story that has run short of stack or heap. Layout keeps the code that leads there out of the way.
RARELY_USED: Final = frozenset(
    [
        "@" + UNWINDING.name,
        *(routine.name for routine in (support.DEFER, support.DRIVE, support.COLLECT_GARBAGE, support.COLLECT_AROUND)),
    ]
)


def support_library(features: Collection[Feature] = ()) -> Library:
    """The definitions in codegen/lib, for a program with the given features. Raises CodeError if any is wrong."""
    return _library(frozenset(features))


def read_sources() -> dict[str, str]:
    paths = sorted((path for path in files("dgz.codegen.lib").iterdir() if path.name.endswith(".zasm")), key=str)
    return {path.name: path.read_text(encoding="utf-8") for path in paths}


@cache
def _checked_sources() -> Mapping[str, str]:
    sources = read_sources()
    check_library(sources)
    return sources


@cache
def _library(features: frozenset[Feature]) -> Library:
    return Library(_checked_sources(), features)
