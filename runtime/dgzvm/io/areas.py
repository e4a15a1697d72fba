"""The private opcodes of a story built for the web, as far as a screen of plain text can follow them.

Style classes, pictures and sounds are left out. Links are kept, so that a test can read them.
"""

from dgzvm.formats.page import AreaKind, Dimension, Part
from dgzvm.io.screen import ENDLESS, Link, OpenArea, Screen, Style

_LINKS = (AreaKind.LINK, AreaKind.SELF_LINK)
_STATUS_AREAS = (AreaKind.STATUS, AreaKind.INLINE_STATUS)
_TARGET = -1  # stands for a kind of area, while the target of a link is being printed
_MOST_LINKS = 1000  # older ones are forgotten


class Areas:
    def __init__(self, screen: Screen) -> None:
        self._screen = screen

    def take(self, text: str) -> bool:
        """Adds printed text to the open areas that keep theirs. Returns whether it stays out of the main window."""
        windows = self._screen.windows
        *outer, innermost = windows.areas
        if innermost.kind == _TARGET:
            windows.areas = (*outer, innermost._replace(text=innermost.text + text))
            return True
        windows.areas = tuple(
            area._replace(text=area.text + text) if area.kind in (*_LINKS, AreaKind.STATUS) else area
            for area in windows.areas
        )
        return any(area.kind in _STATUS_AREAS for area in windows.areas)

    def begin_target(self) -> None:
        self._screen.windows.areas += (OpenArea(_TARGET),)

    def open_area(self, kind: int, number: int) -> None:
        windows = self._screen.windows
        target = ""
        if windows.areas and windows.areas[-1].kind == _TARGET:
            target = windows.areas[-1].text
            windows.areas = windows.areas[:-1]
        if kind in _LINKS and any(area.kind in (*_LINKS, AreaKind.RESOURCE_LINK) for area in windows.areas):
            kind = AreaKind.SPAN
        if kind in _STATUS_AREAS:
            self._drop_links(kind)
        windows.areas += (OpenArea(kind, target=target),)
        if kind not in _LINKS:
            self._screen.set_text_style(0)

    def close_area(self) -> None:
        windows = self._screen.windows
        if not windows.areas:  # a div that was open when the game was saved
            return
        area, windows.areas = windows.areas[-1], windows.areas[:-1]
        if area.kind in _LINKS:
            command = area.target if area.kind == AreaKind.LINK else area.text.lower()
            place = next((outer.kind for outer in windows.areas if outer.kind in _STATUS_AREAS), None)
            windows.links = (*windows.links[1 - _MOST_LINKS :], (Link(area.text, " ".join(command.split())), place))
            return
        if area.kind == AreaKind.STATUS:
            self._show_status(area.text)
        self._screen.set_text_style(0)

    def close_areas(self) -> None:
        while self._screen.windows.areas:
            self.close_area()

    def clear_part(self, part: int) -> None:
        if part in (Part.TEXT, Part.ALL):
            self._drop_links(None, AreaKind.INLINE_STATUS)
            self._screen.erase_main()
        if part in (Part.STATUS, Part.ALL):
            self._drop_links(*_STATUS_AREAS)
            self._show_status("")
        if part == Part.LINKS:
            self._drop_links(None)

    def measure_area(self, dimension: int) -> int:
        return self._screen.width if dimension == Dimension.WIDTH else min(self._screen.height, ENDLESS)

    def drop_emphasis(self) -> None:
        self._screen.set_text_style(0)

    def _drop_links(self, *places: int | None) -> None:
        windows = self._screen.windows
        windows.links = tuple((link, place) for link, place in windows.links if place not in places)

    def _show_status(self, text: str) -> None:
        windows = self._screen.windows
        lines = [line[: self._screen.width] for line in text.split("\n") if line]
        windows.rows = [[(character, Style()) for character in line] for line in lines]
        windows.split = len(lines)
