"""Everything that goes into a story file, before the linker gives it addresses."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from dgz.zcode.instructions import Routine, Symbol
from dgz.zcode.text.charset import Charset
from dgz.zcode.text.dictionary import Dictionary

Datum = int | Symbol

# Symbols that the linker defines: the addresses of the dictionary, of its first entry, and of object 1's entry.
# It also defines "@name" as the address of the global `name`.
LINKER_SYMBOLS = frozenset({"DICTIONARY", "DICTIONARY_ENTRIES", "OBJECT_ENTRIES"})


@dataclass(eq=False, slots=True)
class Table:
    """Words, or bytes, in addressable memory. It is linked only if something that is linked names it."""

    name: str
    data: list[Datum] | bytes
    memory: Literal["dynamic", "static", "last dynamic", "first static"] = "static"
    purpose: str = "tables"  # the heading under which its size is reported

    @property
    def size(self) -> int:
        return len(self.data) if isinstance(self.data, bytes) else 2 * len(self.data)


@dataclass(slots=True)
class ZObject:
    attributes: set[int] = field(default_factory=set)
    parent: int = 0
    sibling: int = 0
    child: int = 0


@dataclass(eq=False, slots=True)
class Image:
    """The "last dynamic" and "first static" tables, one of each at most, are always linked, and adjoin."""

    version: int
    main: str  # the routine that the story calls first; the story quits when it returns
    routines: dict[str, Routine] = field(default_factory=dict)
    tables: dict[str, Table] = field(default_factory=dict)
    strings: dict[str, str] = field(default_factory=dict)  # for print_paddr
    constants: dict[str, Datum] = field(default_factory=dict)
    globals: dict[str, Datum] = field(default_factory=dict)  # initial values; the others start at 0
    objects: list[ZObject] = field(default_factory=list)
    release: int = 1
    serial: str = "000000"
    ifid: str | None = None
    flags2: int = 0
    charset: Charset = field(default_factory=Charset)
    dictionary: Dictionary | None = None  # made with `charset`
    rare: set[str] = field(default_factory=set)  # routines that seldom run, and "@globals" that are nearly always 0
    prose: set[str] = field(default_factory=set)  # routines whose text may be compressed; no support routine calls them
    is_tight: bool = False  # the linker may make the story slower to make it smaller
    abbreviations: list[str] = field(default_factory=list)
    spelt_out: set[str] = field(default_factory=set)  # texts that are printed too often to be worth abbreviating
