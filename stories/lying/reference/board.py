"""Boards of the lying riddle, and the two forms they come in: .board files and puzz.link addresses."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Final, NamedTuple
from urllib.parse import unquote

# The same limits as the story's.
LONGEST_SIDE: Final = 45
MOST_CELLS: Final = 1350
BLANKS: Final = (".", "-", "_")

Cell = tuple[int, int]  # row and column, counted from 1


class BoardError(ValueError):
    """A malformed board. The message names the place."""


@dataclass(frozen=True)
class Board:
    rows: int
    columns: int
    regions: dict[Cell, int]  # every cell, in reading order
    clues: dict[Cell, int]

    def sides(self, cell: Cell) -> list[Cell]:
        return [side for side in _around(cell) if side in self.regions]

    def clues_by_region(self) -> dict[int, list[Cell]]:
        members: dict[int, list[Cell]] = {region: [] for region in self.regions.values()}
        for cell in self.clues:
            members[self.regions[cell]].append(cell)
        return members


def areas(cells: Iterable[Cell], neighbours: Callable[[Cell], Iterable[Cell]]) -> Iterator[list[Cell]]:
    """The connected parts of `cells`. Each starts with its earliest cell, and they come in that order."""
    ordered = list(cells)
    unseen = set(ordered)
    for first in ordered:
        if first in unseen:
            unseen.remove(first)
            area = [first]
            for cell in area:
                found = [other for other in neighbours(cell) if other in unseen]
                unseen.difference_update(found)
                area += found
            yield area


def decode(data: bytes) -> str:
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if wide else "utf-8-sig", errors="replace")


def read(text: str) -> Board:
    """Reads either form."""
    return read_address(text) if is_address(text) else read_numbers(text)


def is_address(text: str) -> bool:
    return re.match(r"\s*(https?://\S*|\S*\?\S*/\S*)\s*$", text, re.IGNORECASE) is not None


class _Entry(NamedTuple):
    line: int
    text: str

    def number(self) -> int | None:
        return int(self.text) if re.fullmatch(r"[0-9]{1,9}", self.text) else None

    def fault(self, complaint: str) -> BoardError:
        return BoardError(f"line {self.line}: {complaint}, not {self.text[:20]!r}")


def read_numbers(text: str) -> Board:
    """Reads the .board form. Its entries may be spread over lines in any way."""
    lines = [[_Entry(number, word) for word in line.split()] for number, line in enumerate(text.splitlines(), 1)]
    lines = [line for line in lines if line]
    entries = [entry for line in lines for entry in line]
    if len(entries) < 2:
        raise BoardError("the board ends before its size is given")
    rows, columns = (_side(entry) for entry in entries[:2])
    cells = _grid(rows, columns)
    if len(lines[0]) == 2:
        _expect_whole_rows(lines[1:], rows, columns)
    _expect_entries(entries[2:], cells)
    regions, clues = {}, {}
    for cell, entry in zip(cells, entries[2:], strict=False):
        if (region := entry.number()) is None:
            raise entry.fault(f"{_place(cell)} needs a region number")
        regions[cell] = region
    for cell, entry in zip(cells, entries[2 + len(cells) :], strict=True):
        if entry.text not in BLANKS:
            if (clue := entry.number()) is None or clue > 4:
                raise entry.fault(f"{_place(cell)} needs a clue from 0 to 4 or a dot")
            clues[cell] = clue
    return _checked(Board(rows, columns, regions, clues))


def _side(entry: _Entry) -> int:
    if not (side := entry.number()):
        raise entry.fault(f"the size comes first, as two numbers from 1 to {LONGEST_SIDE}")
    return side


def _expect_whole_rows(lines: list[list[_Entry]], rows: int, columns: int) -> None:
    """If most lines hold one row each and the count is off, the line that does not is the place to point at."""
    odd = [(index, line) for index, line in enumerate(lines) if len(line) != columns]
    if odd and 2 * len(odd) <= len(lines) and sum(map(len, lines)) != 2 * rows * columns and odd[0][0] < 2 * rows:
        index, line = odd[0]
        raise BoardError(
            f"line {line[0].line}: row {index % rows + 1} of the {'regions' if index < rows else 'clues'} is too "
            f"{'short' if len(line) < columns else 'long'}: it has {len(line)} "
            f"{'entry' if len(line) == 1 else 'entries'}, not {columns}"
        )


def _expect_entries(entries: list[_Entry], cells: list[Cell]) -> None:
    if len(entries) > 2 * len(cells):
        extra = entries[2 * len(cells)]
        raise BoardError(f"line {extra.line}: {extra.text[:20]!r} is left over after row {cells[-1][0]} of the clues")
    if len(entries) < 2 * len(cells):
        part = "regions" if len(entries) < len(cells) else "clues"
        raise BoardError(f"the board ends before {_place(cells[len(entries) % len(cells)])} of the {part}")


def read_address(address: str) -> Board:
    """Reads ...?usoone/COLUMNS/ROWS/BODY. BODY has the walls between columns, those between rows, and the clues."""
    pattern = r"\?usoone(?:_edit|_play)?/(?:[a-z][^/]*/)*([1-9][0-9]{0,8})/([1-9][0-9]{0,8})/([^/]*)/?$"
    found = re.search(pattern, unquote(address.strip()).lower())
    if found is None:
        raise BoardError("after its question mark, the address should go on with usoone/COLUMNS/ROWS/")
    columns, rows, body = int(found[1]), int(found[2]), iter(found[3])
    cells = _grid(rows, columns)
    joined: dict[Cell, list[Cell]] = {cell: [] for cell in cells}
    for down, right in (0, 1), (1, 0):
        pairs = [((row, column), (row + down, column + right)) for row, column in cells]
        bits = 0
        for index, (cell, side) in enumerate(pair for pair in pairs if pair[1] in joined):
            if index % 5 == 0:
                bits = _digit(next(body, None), cell, range(32))
            if not bits & (16 >> index % 5):
                joined[cell].append(side)
                joined[side].append(cell)
    region_of = {cell: number for number, area in enumerate(areas(cells, joined.__getitem__), 1) for cell in area}
    return _checked(Board(rows, columns, {cell: region_of[cell] for cell in cells}, _address_clues(body, cells)))


def _address_clues(body: Iterator[str], cells: list[Cell]) -> dict[Cell, int]:
    """0 to 4 are a clue, 5 to 9 a clue and a blank, a to e a clue and two blanks, and g to z 1 to 20 blanks."""
    clues = {}
    index = 0
    while index < len(cells):
        character = next(body, None)
        if character == ".":
            raise BoardError(f"the clue at {_place(cells[index])} is a question mark, not a number")
        value = _digit(character, cells[index], [*range(15), *range(16, 36)])
        if value < 15:
            clues[cells[index]] = value % 5
        index += 1 + value // 5 if value < 15 else value - 15
    if (extra := next(body, None)) is not None:
        raise BoardError(f"{extra!r} is left over after row {cells[-1][0]} of the clues")
    return clues


def _digit(character: str | None, cell: Cell, allowed: Iterable[int]) -> int:
    if character is None:
        raise BoardError(f"the address ends too soon, at {_place(cell)}")
    if not (character.isascii() and character.isalnum() and int(character, 36) in allowed):
        raise BoardError(f"{character!r} means nothing in an address, where it stands for {_place(cell)}")
    return int(character, 36)


def _grid(rows: int, columns: int) -> list[Cell]:
    if max(rows, columns) > LONGEST_SIDE or rows * columns > MOST_CELLS:
        raise BoardError(
            f"the size, {rows} by {columns}, is past the limit of {LONGEST_SIDE} a side and {MOST_CELLS} cells"
        )
    return [(row, column) for row in range(1, rows + 1) for column in range(1, columns + 1)]


def _checked(board: Board) -> Board:
    def same_region(cell: Cell) -> list[Cell]:
        return [side for side in board.sides(cell) if board.regions[side] == board.regions[cell]]

    starts: dict[int, Cell] = {}
    for first, *_ in areas(board.regions, same_region):
        region = board.regions[first]
        if region in starts:
            raise BoardError(
                f"region {region} is in two pieces: {_place(starts[region])} is not joined to {_place(first)}"
            )
        starts[region] = first
    for region, clues in board.clues_by_region().items():
        if not clues:
            raise BoardError(f"the region that starts at {_place(starts[region])} has no clue")
    return board


def _around(cell: Cell) -> list[Cell]:
    row, column = cell
    return [(row - 1, column), (row, column + 1), (row + 1, column), (row, column - 1)]


def _place(cell: Cell) -> str:
    return f"row {cell[0]}, column {cell[1]}"
