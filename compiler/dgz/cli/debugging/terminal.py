"""`dgz debug` at a terminal, where an edit takes effect as soon as it is saved."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from dgz.cli.debugging.screen import Screen
from dgz.cli.debugging.streams import Streams
from dgz.workbench.debugger.inputs import Input
from dgz.workbench.debugger.session import Session
from dgz.workbench.debugger.settings import Settings
from dgzvm.formats.zscii import printable

if TYPE_CHECKING:
    from dgz.cli.debugging.line_editor import LineEditor


class Terminal(Streams):
    def __init__(self, settings: Settings, screen: Screen) -> None:
        super().__init__(settings, screen)
        self._screen = screen
        self._unsent = ""  # what had been typed when a source file was saved

    def attend(self, session: Session, script: list[str]) -> None:
        self._session = session
        super().attend(session, script)

    def give_line(self, session: Session) -> None:
        if session.waiting == "filename":
            super().give_line(session)
            return
        is_held = session.waiting == "recompile"
        typed, was_entered = self._edit("" if is_held else self._unsent, watches=True)
        if not is_held:
            self._unsent = "" if was_entered else typed or ""
        if typed is None:
            session.end()
        elif was_entered or is_held:
            session.send(typed)
        else:
            session.merge_edits()

    def read_line(self, meanwhile: Callable[[], None] = lambda: None) -> str | None:
        return self._edit("", watches=False)[0]

    def _edit(self, default: str, *, watches: bool) -> tuple[str | None, bool]:
        screen = self._screen
        sys.stdout.flush()
        prompt = screen.unfinished_line
        typed, was_entered = self._editor.read(prompt, default, watches=watches)
        if typed and was_entered:
            typed, *pasted = typed.removesuffix("\n").split("\n")
            self._session.pending += map(Input, pasted)
        screen.write(f"\r{prompt}{printable(typed) if was_entered and typed else ''}\n")
        screen.took_line()
        return typed, was_entered

    @cached_property
    def _editor(self) -> LineEditor:
        from dgz.cli.debugging.line_editor import LineEditor  # slow to import, so the game's opening comes first

        return LineEditor(self._session, self.collector, self._screen.has_styles)
