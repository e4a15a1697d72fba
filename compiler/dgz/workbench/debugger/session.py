"""What each typed line means, and what is shown until the next one is wanted."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Final, Literal, NamedTuple

from dgz.diagnostics import Report, Span
from dgz.evaluate.observer import Observer
from dgz.evaluate.pauses import Pause
from dgz.language.runtime_errors import ErrorCode, describe_error
from dgz.program import model
from dgz.program.terms import lower_case
from dgz.resolve.prompt import PROMPT
from dgz.workbench.debugger import commands, edits, messages
from dgz.workbench.debugger.errors import complaint_about
from dgz.workbench.debugger.game import Checkpoint, Game, Restart, Turn
from dgz.workbench.debugger.inputs import Input, is_for_debugger, is_query
from dgz.workbench.debugger.inspection.backtrace import backtrace_lines
from dgz.workbench.debugger.output.device import REPLAYED_INPUT, Device
from dgz.workbench.debugger.output.like_dgdebug import NAME, LikeDgdebug
from dgz.workbench.debugger.output.spelling import spell
from dgz.workbench.debugger.output.typesetter import Typesetter
from dgz.workbench.debugger.settings import Settings
from dgz.workbench.debugger.workspace import Workspace

if TYPE_CHECKING:
    from pathlib import Path

    from dgzvm.io.files import Files

# The program wants a "line" or a "key". The other prompts are the debugger's, and take a line.
Waiting = Literal["line", "key", "suspended", "filename", "recompile"]

_UNDO: Final = model.Rule((), (model.Exhaust((model.Builtin("undo", (), False, PROMPT),)),), [], PROMPT)


class Surroundings:
    """What a session needs besides a device. These defaults suit a script that nobody watches."""

    files: Files | None = None  # for the saves and transcripts of --like z8
    observer: Observer | None = None  # watches each game whenever it is not being traced

    def show_diagnostics(self, report: Report, *, again: bool = False) -> None:
        """Called after each reading of the sources, and `again` when the user asks."""

    def remark(self, text: str) -> None:
        """Something that dgdebug would not print, and so is kept out of a transcript."""

    def record_test(self, script: Path) -> list[str]:
        """Makes the expected transcript for a script that has just been saved, and says what came of that."""
        return []


class Incident(NamedTuple):
    code: int
    span: Span


class Position(NamedTuple):
    game: Game
    checkpoint: Checkpoint
    turn: Turn
    waiting: Waiting | None
    exit_status: int


class Session:
    """Call `start`, and then `send` or `press` for as long as it is `waiting`. The workspace must have a program."""

    game: Game

    def __init__(
        self, workspace: Workspace, settings: Settings, device: Device, surroundings: Surroundings | None = None
    ) -> None:
        self.workspace = workspace
        self.settings = settings
        self.surroundings = surroundings or Surroundings()
        self.out = Typesetter(device, settings)
        self.waiting: Waiting | None = None
        self.exit_status = 0
        self.restarts = 0
        self.errors: list[Incident] = []  # the run-time errors so far
        self.is_out_of_steps = False  # a turn has met the limit, which ends the session
        self.pending: deque[Input] = deque()  # to give before the player's own
        self._is_running = False
        self._then: Callable[[str], None] | None = None  # takes the answer to "filename>" or "recompile>"

    def start(self, script: Iterable[str] = ()) -> None:
        settings, out = self.settings, self.out
        if out.device.is_terminal or not settings.imitates_dfrotz:
            out.device.tag_line()
        if settings.has_header:
            with out.inside("greeting"):
                out.emphasised(NAME + ".")
                out.line()
                out.words("Type @help at the game prompt for a brief introduction.")
        self._after_start()
        if not self.workspace.sources:
            out.report("Note", messages.NO_SOURCES)
        edits.show_diagnostics(self)
        self.pending += map(Input, script)
        self._new_game(traces=settings.traces)
        if settings.has_entry:
            self._play()
        else:
            self.game.pause = self.game.machine.idle()
            self._wait("suspended")
        self._use_pending()

    def send(self, line: str) -> None:
        """The line has been echoed already."""
        waiting = self.waiting
        if waiting is None or waiting == "key":
            raise ValueError("the session is not waiting for a line")
        self._leave_prompt()
        if self._then:
            then, self._then = self._then, None
            then(line)
        else:
            edits.after_merging(self, lambda: self._take(line))
        self._use_pending()

    def press(self, key: str, *, was_echoed: bool = False) -> None:
        if self.waiting != "key":
            raise ValueError("the session is not waiting for a key")
        self.out.device.took_key()
        self.out.after_input(ended_line=was_echoed)
        edits.after_merging(self, lambda: self._press(key))
        self._use_pending()

    def merge_edits(self) -> None:
        """Takes a saved source file at once, instead of with the next line. The prompt's line has been ended."""
        self._leave_prompt()
        edits.after_merging(self, self.wait_again)

    def interrupt(self) -> None:
        """Suspends the program if it is running. A signal handler may call this."""
        if self._is_running:
            self.game.machine.interrupt()

    def suspend(self) -> None:
        """The same, while it waits for a key."""
        self.out.message(messages.SUSPENDED, heading="Program execution suspended.")
        self._wait("suspended")

    def end(self) -> None:
        """The input has run out."""
        if self.waiting == "key":
            self.out.after_input(ended_line=False)
            if not self.settings.like_z8:
                self.out.line()
        elif self.waiting and not self.settings.like_z8:
            self._leave_prompt()
        self._finish()

    def position(self) -> Position:
        return Position(self.game, self.game.checkpoint(), self.game.turn, self.waiting, self.exit_status)

    def go_to(self, position: Position) -> None:
        """Goes back, or forward, with the random numbers and the states for undo as they were there."""
        self.game, checkpoint, turn, self.waiting, self.exit_status = position
        self.game.rewind(checkpoint)
        self.game.turn, self.is_out_of_steps = turn, False

    # Prompts

    def _wait(self, waiting: Waiting) -> None:
        self.waiting = waiting
        if waiting in ("suspended", "recompile"):
            self.out.open("prompt")
            self.out.word(f"{waiting}>")
        if not self.pending or waiting not in ("line", "key"):
            self.out.flush()

    def _leave_prompt(self) -> None:
        self.out.after_input(ended_line=True)
        if self.waiting in ("suspended", "recompile"):
            self.out.close()

    def wait_again(self) -> None:
        """After a line that has left the program where it was."""
        if self.game.pause.reason == "line":
            self.game.host.prompt_again()
            self._wait("line")
        else:
            self._wait("suspended")

    def ask(self, prompt: Literal["filename", "recompile"], then: Callable[[str], None]) -> None:
        self._then = then
        self._wait(prompt)

    def _finish(self) -> None:
        if self.settings.imitates_dfrotz:
            self.out.blank_lines(1)
        self.out.flush()
        self.waiting = None

    def quit(self) -> None:
        self.waiting, self.exit_status = None, 0

    # Lines

    def _use_pending(self) -> None:
        out = self.out
        while self.pending and self.waiting in ("line", "key"):
            given = self.pending.popleft()
            if self.settings.like_z8:
                out.verbatim(given.as_line + "\n")
            elif self.waiting == "key":
                out.line()
            else:
                out.emphasise(0)
                out.emphasise(REPLAYED_INPUT)
                out.word(given.as_line)
                out.emphasise(0)
                out.line()
            if self.waiting == "key":
                self._press(given.text[:1] or "\r")
            else:
                self._take(given.as_line)

    def _take(self, line: str) -> None:
        if self.game.pause.reason == "line" and not self._is_for_debugger(line):
            self.game.give(Input(line if self.settings.like_z8 else lower_case(line)))
            self._play()
        elif line.startswith("@"):
            commands.carry_out(self, line[1:])
        elif is_query(line):
            self._run_query(line)
        elif line:
            self.out.report("Error", messages.NOT_WAITING)
            self.wait_again()
        else:
            self._resume()

    def _is_for_debugger(self, line: str) -> bool:
        """In a piped transcript that is to match the story's, only a valid query or command is."""
        if not self.settings.like_z8 or self.out.device.is_terminal or not is_for_debugger(line):
            return is_for_debugger(line)
        if not is_query(line):
            return len(commands.matching(line[1:].partition(" ")[0])) == 1
        report = Report()
        return bool(self.workspace.read_query(line, self.game.machine.program, report)) and not report.diagnostics

    def _press(self, key: str) -> None:
        if self.game.machine.lexicon.key(key) is None:
            self._wait("key")
            return
        self.game.give(Input(key, "key"))
        self._play()

    def read_query(self, line: str) -> model.Rule | None:
        report = Report()
        rule = self.workspace.read_query(line, self.game.machine.program, report)
        for found in report.diagnostics:
            text = found.message[0].upper() + found.message[1:].removesuffix(".") + "."
            if found.severity == "error":
                self.out.report("Error", text)
            if remark := " ".join(filter(None, (text * (found.severity != "error"), found.help))):
                self.surroundings.remark(remark)
        return rule

    def _run_query(self, line: str) -> None:
        rule = self.read_query(line)
        if rule is None:
            self.wait_again()
            return
        game = self.game
        inputs = game.host.inputs.entries
        before, count = game.fingerprint(), len(inputs)
        game.interject(rule)
        self._play()
        if self.game is game and len(inputs) == count and game.fingerprint() != before:
            inputs.append(Input(line, "query"))

    def undo(self) -> None:
        self.game.interject(_UNDO)
        self._play()

    # Running

    def _after_start(self) -> None:
        if self.settings.imitates_dfrotz:
            self.out.flush()
            self.out.after_input(ended_line=True)

    def _new_game(self, *, traces: bool) -> None:
        self.game = Game(self.workspace, self.settings, self.out, self.surroundings.files, self.surroundings.observer)
        if traces:
            self.game.trace()

    def restart(self) -> None:
        if self._begin_again():
            self._play()

    def _begin_again(self) -> bool:
        """Returns False if a mistake in the sources has put that off."""
        self.exit_status = 0
        self.out.reset()
        if not self.workspace.has_changed():
            edits.print_transcript_warnings(self)
        elif not edits.reload(self, self.restart):
            return False
        with self.out.inside("greeting"):
            self.out.emphasised("Program restarted.")
        self._after_start()
        self.restarts += 1
        self._new_game(traces=self.game.tracer.is_on)
        return True

    def _resume(self) -> None:
        pause = self.game.pause
        if pause.reason == "error":
            self._recover(pause)
        self._play()

    def _play(self) -> None:
        """Runs until something is wanted of the user."""
        while True:
            self._is_running = True
            try:
                pause = self.game.run()
            except Restart:
                if not self._begin_again():
                    return
                continue
            finally:
                self._is_running = False
            if pause.reason != "error" or self._stops_at(pause):
                break
            self._recover(pause)
        match pause.reason:
            case "line" | "key":
                self._wait(pause.reason)
            case "solution" if (interrupted := self.game.machine.come_back(pause)) is not None:
                self.game.pause = interrupted
                self.out.line()
                self.wait_again()
            case "error":
                self._wait("suspended")
            case "breakpoint":
                if pause.place.span.path != PROMPT.path:
                    self.out.report("Note", "Query made to (breakpoint)", pause.place.span)
                self.suspend()
            case "interrupted":
                self.out.device.took_interrupt()
                self.suspend()
            case "out of steps":
                self.is_out_of_steps = True
                self._finish()
            case _:
                self._terminate(pause)

    def _stops_at(self, error: Pause) -> bool:
        self.errors.append(Incident(error.code, error.place.span))
        summary, lines = describe_error(error.code), backtrace_lines(error.place, self.workspace.is_own)
        if error.code == ErrorCode.HEAP_FULL:
            summary = f"run-time error {error.code}: a recursion or a list that never ends"
        if not self.settings.stops_at_errors:
            self.surroundings.remark("\n  ".join([summary, *lines]))
            return False
        commands.print_lines(self.out, lines, heading=summary.capitalize() + ".")
        self.out.message(messages.STOPPED_AT_ERROR)
        return True

    def _recover(self, error: Pause) -> None:
        if self.settings.like_z8:
            return
        code, text, span = complaint_about(error)
        if text and not self.settings.stops_at_errors:
            self.out.report("Error", text, span)
        self.out.message(f"Restarting program from: (error {code} entry point)")
        self.game.machine.hold(error._replace(code=int(code)))

    def _terminate(self, pause: Pause) -> None:
        goal = pause.place.goal
        if pause.reason == "quit" and isinstance(goal, model.Builtin) and goal.args:
            status = pause.place.value(goal.args[0])
            if type(status) is int:
                self.exit_status = status
            else:
                self.out.message(f"Warning: tried to quit with non-numeric status {spell(status)}")
        if self.settings.quits_at_end:
            self.out.flush()
            self._finish()
            return
        if isinstance(self.game.host, LikeDgdebug):
            self.game.host.leave_areas()
        self.game.pause = self.game.machine.idle()
        self.out.message(messages.TERMINATED, messages.QUIT_HINT, heading="Program terminated.")
        self._wait("suspended")
