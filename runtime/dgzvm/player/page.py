"""The text of the main window, wrapped to any width, and how much of it the player has yet to read."""

from typing import NamedTuple

from prompt_toolkit.utils import get_cwidth

from dgzvm.io.screen import Cell, Style

SCROLLBACK_PARAGRAPHS = 2000
MAX_PARAGRAPH_CELLS = 10_000


class Row(NamedTuple):
    start: int  # in its paragraph
    cells: list[Cell]


def width_of(cells: list[Cell]) -> int:
    return sum(get_cwidth(character) for character, _ in cells)


def wrap(cells: list[Cell], width: int) -> list[Row]:
    """Breaks after a space or a hyphen where it can. A space at a break may hang beyond the width."""
    starts = [0]
    used = last_break = 0
    for at, (character, _) in enumerate(cells):
        size = get_cwidth(character)
        hangs = character == " " and used == width
        if used + size > width and size and not hangs and at > starts[-1]:
            starts.append(last_break if last_break > starts[-1] else at)
            used = width_of(cells[starts[-1] : at])
        used += size
        if character == " " or (character in "-–—" and at and cells[at - 1][0].isalpha()):
            last_break = at + 1
    return [Row(start, cells[start:end]) for start, end in zip(starts, [*starts[1:], len(cells)], strict=True)]


class Paragraph:
    def __init__(self) -> None:
        self.cells: list[Cell] = []
        self._rows: list[Row] = []
        self._wrapped_for = (0, 0)

    def rows(self, width: int) -> list[Row]:
        if self._wrapped_for != (width, len(self.cells)):
            self._rows, self._wrapped_for = wrap(self.cells, width), (width, len(self.cells))
        return self._rows


class Page:
    def __init__(self) -> None:
        self.paragraphs = [Paragraph()]
        self.background: str | None = None
        # What is unread starts so many rows into the paragraph so many from the end.
        self._unread_paragraphs = 1
        self._read_rows = 0

    def write(self, text: str, style: Style) -> None:
        for index, line in enumerate(text.expandtabs(4).split("\n")):
            if index or len(self.paragraphs[-1].cells) > MAX_PARAGRAPH_CELLS:
                self.paragraphs.append(Paragraph())
                self._unread_paragraphs += 1
            self.paragraphs[-1].cells += [(character, style) for character in line]
        del self.paragraphs[:-SCROLLBACK_PARAGRAPHS]

    def take_back(self, text: str) -> str:
        """Removes and returns the end of the last line if that is `text`, in any case."""
        cells = self.paragraphs[-1].cells
        kept = max(len(cells) - len(text), 0)
        end = "".join(character for character, _ in cells[kept:])
        if end.lower() != text.lower():
            return ""
        self.paragraphs[-1] = Paragraph()
        self.paragraphs[-1].cells = cells[:kept]
        return end

    def finished_rows(self, width: int, count: int) -> list[Row]:
        """The last rows before the paragraph that is being written."""
        rows: list[Row] = []
        for paragraph in reversed(self.paragraphs[:-1]):
            if len(rows) >= count:
                break
            rows[:0] = paragraph.rows(width)
        return rows[max(len(rows) - count, 0) :]

    def unread_rows(self, width: int) -> list[Row]:
        unread = self.paragraphs[-self._unread_paragraphs :]
        return [row for paragraph in unread for row in paragraph.rows(width)][self._read_rows :]

    def mark_read(self, width: int, count: int) -> None:
        self._read_rows += count
        for paragraph in self.paragraphs[-self._unread_paragraphs : -1]:
            if self._read_rows < len(paragraph.rows(width)):
                break
            self._read_rows -= len(paragraph.rows(width))
            self._unread_paragraphs -= 1

    def mark_all_read(self, width: int) -> None:
        """All but the row with the cursor, which the next text will join."""
        self._unread_paragraphs, self._read_rows = 1, len(self.paragraphs[-1].rows(width)) - 1
