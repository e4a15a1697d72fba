"""Lays tables over each other where they have rows in common, which makes a story smaller and no quicker."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Final, NamedTuple

from dgz.zcode.image import Datum, Image, Table
from dgz.zcode.instructions import Symbol

BYTE_VALUES: Final = 256

FactRow = list[int]
MapRow = tuple[int, int]  # a word and its candidates


class Overlapped(NamedTuple):
    rows: list[FactRow]  # the first is never read
    extents: list[int]  # for each run, the index before its first row and that of its last, as the bytes of a word


def overlapped(runs: Sequence[list[FactRow]]) -> Overlapped | None:
    """Shares each run that lies whole within the others. Gives None if that saves nothing, or a byte is too small."""
    rows = [runs[0][0]]
    extents = [0] * len(runs)
    for index in sorted(range(len(runs)), key=lambda index: -len(runs[index])):
        run = runs[index]
        start = next((at for at in range(1, len(rows)) if rows[at : at + len(run)] == run), len(rows))
        if start == len(rows):
            rows += run
        if len(rows) > BYTE_VALUES:
            return None
        extents[index] = (start - 1) * BYTE_VALUES + start + len(run) - 1
    return Overlapped(rows, extents) if len(rows) < sum(map(len, runs)) else None


@dataclass(eq=False, slots=True)
class _Rows:
    """Those of one or more word maps, and where they lie."""

    rows: list[MapRow]
    table: str
    start: int = 0
    is_paired: bool = False
    maps: dict[int, str] = field(default_factory=dict)  # their names, by their candidates for any other word


class OverlappingWordMaps:
    """Two maps that mostly agree share a table: the rows of the first alone, those of both, and those of the second."""

    def __init__(self, image: Image) -> None:
        self._image = image
        self._known: dict[frozenset[MapRow], _Rows] = {}

    def add(self, rows: list[MapRow], always: int) -> Symbol:
        """There is at least one row. `candidates` in objects.zasm has the layout."""
        ours = self._known.get(frozenset(rows)) or self._place(rows)
        name = ours.maps.setdefault(always, f"{ours.table}_{len(self._image.tables)}")
        self._define_maps(ours)
        return Symbol(name)

    def _place(self, rows: list[MapRow]) -> _Rows:
        ours = frozenset(rows)
        unpaired = [theirs for theirs, other in self._known.items() if not other.is_paired]
        theirs = max(unpaired, key=lambda theirs: len(ours & theirs), default=frozenset())
        if 2 * len(ours & theirs) < len(ours):
            new = _Rows(rows, f"WORD_MAP_{len(self._known)}")
            self._define_table(new.table, rows)
        else:
            partner = self._known[theirs]
            theirs_alone = [row for row in partner.rows if row not in ours]
            new = _Rows(rows, partner.table, start=len(theirs_alone), is_paired=True)
            self._define_table(new.table, theirs_alone + sorted(rows, key=lambda row: row not in theirs))
            partner.is_paired = True
            self._define_maps(partner)
        self._known[ours] = new
        return new

    def _define_table(self, name: str, rows: list[MapRow]) -> None:
        self._define(name, [*(word for word, _ in rows), *(objects for _, objects in rows)])

    def _define_maps(self, rows: _Rows) -> None:
        count = len(self._image.tables[rows.table].data) // 2
        for always, name in rows.maps.items():
            self._define(name, [count, always, 0, len(rows.rows), Symbol(rows.table, 2 * rows.start)])

    def _define(self, name: str, words: list[Datum]) -> None:
        self._image.tables[name] = Table(name, words, purpose="word maps")
