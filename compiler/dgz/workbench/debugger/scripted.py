"""A session for scripts and tests."""

from dataclasses import replace

from dgz.workbench.debugger.output.device import Device
from dgz.workbench.debugger.session import Session, Surroundings
from dgz.workbench.debugger.settings import Settings
from dgz.workbench.debugger.workspace import Workspace


class Scripted:
    """Each method returns what was printed since the input, up to and including the next prompt, and with no echo.

    `session` has the rest: `waiting`, `exit_status`, `errors`, `is_out_of_steps`, `position` and `go_to`.
    """

    def __init__(self, workspace: Workspace, settings: Settings, surroundings: Surroundings | None = None) -> None:
        self._pieces: list[str] = []
        settings = replace(settings, width=settings.width or 79, height=settings.height or -1)
        self.session = Session(workspace, settings, Device(self._pieces.append, settings), surroundings)

    def start(self) -> str:
        self.session.start()
        return self._taken()

    def send(self, line: str) -> str:
        """A program that wants a key gets the line's first character, or Return, as under `dgz run`."""
        if self.session.waiting == "key":
            self.session.press(line[:1] or "\r", was_echoed=True)
        else:
            self.session.send(line)
        return self._taken()

    def press(self, key: str) -> str:
        self.session.press(key)
        return self._taken()

    def _taken(self) -> str:
        text = "".join(self._pieces)
        self._pieces.clear()
        return text
