"""The line that is being typed, with history and completion, and beneath it the status bar and the warnings."""

import asyncio
from collections.abc import Iterator
from typing import Final

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition
from prompt_toolkit.formatted_text import ANSI, StyleAndTextTuples
from prompt_toolkit.layout import ConditionalContainer, FormattedTextControl, HSplit, Window
from prompt_toolkit.output import create_output
from prompt_toolkit.output.vt100 import Vt100_Output

from dgz.cli.console import printable
from dgz.cli.debugging.garbage import Collector
from dgz.workbench.debugger.inspection.completion import completions
from dgz.workbench.debugger.output.spelling import file_and_line
from dgz.workbench.debugger.session import Session
from dgzvm.player.view import fragments

_POLL_SECONDS: Final = 0.03
_PAUSE_SECONDS: Final = 0.7  # in the typing
_COLOURS: Final = {"error": "ansired", "warning": "ansiyellow", "note": "ansicyan"}
_WARNINGS_IN_VIEW: Final = 2
_STATUS_ROWS_IN_VIEW: Final = 8


class _Edited(Exception):
    """A source file has been saved."""


class _Names(Completer):
    def __init__(self, session: Session) -> None:
        self._session = session

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        typed = document.text_before_cursor
        for found in completions(typed, self._session):
            yield Completion(found.text, found.start - len(typed), printable(found.label))


class LineEditor:
    def __init__(self, session: Session, collector: Collector, has_colour: bool) -> None:
        self._collector = collector
        self._session = session
        self._has_colour = has_colour
        output = create_output()
        if isinstance(output, Vt100_Output):
            output.enable_cpr = False  # nothing here depends on where the cursor is
        self._prompt: PromptSession[str] = PromptSession(
            completer=_Names(session),
            complete_while_typing=False,
            enable_suspend=True,
            erase_when_done=True,
            include_default_pygments_style=False,
            output=output,
        )
        footer = Window(FormattedTextControl(self._footer), dont_extend_height=True)
        layout = self._prompt.layout.container
        assert isinstance(layout, HSplit)
        layout.children.append(ConditionalContainer(footer, Condition(lambda: bool(self._footer()))))

    def read(self, prompt: str, default: str, *, watches: bool) -> tuple[str | None, bool]:
        """The line, or None for Ctrl-D, and whether it was entered. It was not if a source file was saved first."""

        def begin() -> None:
            if watches:
                self._prompt.app.create_background_task(self._watch())
                self._prompt.app.create_background_task(self._do_chores())

        while True:
            print(end="\r", flush=True)
            try:
                return self._prompt.prompt(ANSI(prompt), default=default, pre_run=begin, handle_sigint=False), True
            except KeyboardInterrupt:
                default = ""
            except EOFError:
                return None, True
            except _Edited:
                return self._prompt.default_buffer.text, False

    async def _do_chores(self) -> None:
        typed = None
        while typed != (typed := self._prompt.default_buffer.text):
            await asyncio.sleep(_PAUSE_SECONDS)
        self._session.workspace.review()
        self._collector.collect_if_due()
        self._prompt.app.invalidate()

    async def _watch(self) -> None:
        workspace = self._session.workspace
        earlier = None
        # An editor may empty a file before it writes, so the files must hold still for a moment.
        while (stamps := workspace.stamps()) != earlier or not workspace.has_changed():
            earlier = stamps
            await asyncio.sleep(_POLL_SECONDS)
        if not self._prompt.app.is_done:
            self._prompt.app.exit(exception=_Edited())

    def _footer(self) -> StyleAndTextTuples:
        session = self._session
        rows = [fragments(row, self._has_colour) for row in session.game.host.status_rows()[:_STATUS_ROWS_IN_VIEW]]
        found = session.workspace.report.diagnostics
        problems = [each for severity in _COLOURS for each in found if each.severity == severity]
        for problem in problems[:_WARNINGS_IN_VIEW]:
            place = f"{file_and_line(problem.span)}: " if problem.span else ""
            style = _COLOURS[problem.severity] if self._has_colour else ""
            rows.append([(style, printable(f"{place}{problem.severity}: {problem.message}".replace("\n", " ")))])
        if len(problems) > _WARNINGS_IN_VIEW:
            rows.append([("", f"and {len(problems) - _WARNINGS_IN_VIEW} more: see @warnings")])
        return [fragment for row in rows for fragment in (("", "\n"), *row)][1:]
