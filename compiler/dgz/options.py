"""The settings of one build."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Options:
    """What the flags of `dgz build` say. The defaults are dialogc's, except that the format is a bare story."""

    format: Literal["z5", "z8", "zblorb"] = "z8"
    heap: int = 1000
    aux: int = 500
    long_term: int = 500
    optimise: bool = True
    collect_always: bool = False  # collect garbage at every safe point, to test the collector
    debug: bool = False  # keep every instruction traceable to its rule: no merged code, and a mark in each rule
    word_separators: str = '.,;"()*'
    strip: bool = False
    warn_not_topic: bool | None = None  # None: only when a library is present
    serial: str | None = None  # YYMMDD; None: today
    default_unicode: bool = True
    basic_zscii: bool = False
    optimize_alphabet: bool = False
    resources: Path = Path()
    cover: Path | None = None
    cover_alt: str | None = None
