"""The status bar, which dgdebug discards. It is laid out as on the Z-machine, for the foot of a terminal."""

from dgz.evaluate.events import Event, Open
from dgz.evaluate.z8.page import Page
from dgz.options import Options
from dgzvm.io.screen import Cell, Screen


class StatusBar:
    def __init__(self, options: Options) -> None:
        self._options = options
        self.clear()

    def clear(self) -> None:
        self._screen = Screen(lambda text: None)
        self._screen.height = 24  # for a height that is given as a percentage
        self._page = Page(self._screen, self._options)

    def show(self, event: Event, width: int) -> None:
        """Takes the events from the opening of a status bar to its end."""
        if type(event) is Open and event.area.kind == "status bar":
            self.clear()
            self._screen.width = width
        self._page.show(event)

    def rows(self) -> list[list[Cell]]:
        return self._screen.upper_rows()
