"""The settings of one build."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Final, Literal

from dgz.counts import Counts
from dgz.tuning import DEFAULT_TUNING, Tuning

FORMATS: Final = ("z5", "z8", "zblorb", "web")
# In words. The largest that one program can have is lower, and the back end says by how much.
HEAP_SIZES: Final = {"heap": range(23, 16384), "aux": range(1, 16352), "long_term": range(1, 16352)}
STACK_SIZES: Final = range(320, 16385)


def suffix_of(format: str) -> str:
    """How the name of a file in that format ends."""
    return ".html" if format == "web" else f".{format}"


@dataclass(frozen=True, kw_only=True)
class Options:
    """What the flags of `dgz build` say. The defaults are dialogc's."""

    format: Literal["z5", "z8", "zblorb", "web"] = "z8"
    heap: int = 1000
    aux: int = 500
    long_term: int = 500
    stack: int = 512  # the most words of call stack that the story may need; this is what Ozmoo has
    optimise: bool = True
    smallest: bool = False  # optimise for the size of the file, and not for speed
    collect_always: bool = False  # collect garbage at every safe point, to test the collector
    debug: bool = False  # keep every instruction traceable to its rule: no merged code, and a mark in each rule
    share_code: bool = True  # merge equal routines, tails and phrases; without it each cost is its own rule's
    word_separators: str = '.,;"()*'
    strip: bool = False
    warn_not_topic: bool | None = None  # None: only when a library is present
    strict: bool = False  # a warning fails the build
    pedantic: bool = False  # the notes on likely slips are warnings
    serial: str | None = None  # YYMMDD; None: that of the release date
    release_date: str | None = None  # YYYY-MM-DD; None: today
    default_unicode: bool = True
    basic_zscii: bool = False
    optimize_alphabet: bool = False
    resources: Path = Path()
    cover: Path | None = None
    cover_alt: str | None = None
    # For work on the compiler: check each representation after every pass.
    verify: bool = field(default_factory=lambda: os.environ.get("DGZ_VERIFY") == "1")
    tuning: Tuning = DEFAULT_TUNING
    counts: Counts | None = None  # what ran when the scripts of --tune were played

    @property
    def serves_tools(self) -> bool:
        """Whether the story is only for dgz's own tools to run, with each instruction traceable to its rule."""
        return self.debug or not self.share_code

    def __post_init__(self) -> None:
        if self.format not in FORMATS:
            raise ValueError(f"format must be one of {', '.join(FORMATS)}, not {self.format!r}")
        for name, sizes in HEAP_SIZES.items():
            if getattr(self, name) not in sizes:
                raise ValueError(f"{name} must be from {sizes[0]} to {sizes[-1]} words, not {getattr(self, name)!r}")
        if self.stack not in STACK_SIZES:
            raise ValueError(f"stack must be from {STACK_SIZES[0]} to {STACK_SIZES[-1]} words, not {self.stack!r}")
        if self.serial is not None and not re.fullmatch(r"[0-9]{6}", self.serial):
            raise ValueError(f"serial must be six digits, not {self.serial!r}")
        if self.release_date is not None and not re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", self.release_date):
            raise ValueError(f"the release date must have the form YYYY-MM-DD, not {self.release_date!r}")
