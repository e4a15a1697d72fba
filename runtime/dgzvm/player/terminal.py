"""The terminal's side of full-screen play: keys, line editing and the event loop, on prompt_toolkit.

The story runs in a thread of its own, so that the screen is redrawn and Ctrl-C is heard while it computes. That
thread calls `wait` and `close`; the rest runs in the event loop.
"""

import asyncio
import os
import queue
import signal
from collections.abc import Callable
from contextlib import suppress
from enum import Enum, auto
from typing import NamedTuple

from prompt_toolkit.application import Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition
from prompt_toolkit.key_binding import KeyBindings, KeyPress, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import BufferControl, Layout, UIContent, Window
from prompt_toolkit.output import ColorDepth

from dgzvm.formats.zscii import KEYS, NEWLINE
from dgzvm.player.console import POLL_SECONDS, Leave

ESCAPE_SECONDS = 0.05  # how long an Escape may be waiting for the rest of a sequence
KEY_CODES: dict[Keys | str, int] = {
    Keys.Enter: NEWLINE,
    Keys.ControlJ: NEWLINE,
    Keys.Backspace: KEYS["backspace"],
    Keys.Delete: KEYS["backspace"],
    **{key: KEYS[key.value] for key in Keys if key.value in KEYS},
}


class Mode(Enum):
    BUSY = auto()
    LINE = auto()
    KEY = auto()
    MORE = auto()


class Wish(NamedTuple):
    mode: Mode
    seconds: float = 0  # or for ever
    text: str | None = ""  # to start the line with; None goes on with the line as it is
    terminators: frozenset[int] = frozenset()
    remembered: bool = True  # in the history


class Answer(NamedTuple):
    text: str
    key: int | str | None  # a ZSCII code, a character, or None when the time is up


class _Canvas(BufferControl):
    """Takes the editing keys as any buffer does, but draws the whole screen."""

    def __init__(self, buffer: Buffer, draw: Callable[[int, int], UIContent]) -> None:
        super().__init__(buffer)
        self._draw = draw

    def create_content(self, width: int, height: int, preview_search: bool = False) -> UIContent:
        self.buffer.load_history_if_not_yet_loaded()
        return self._draw(width, height)


class Terminal:
    def __init__(self, draw: Callable[[int, int], UIContent], stop: Callable[[], bool] | None) -> None:
        self.wish = Wish(Mode.BUSY)
        self.buffer = Buffer(multiline=False)
        self.scrolled = 0  # rows back from the end
        true_colour = os.environ.get("COLORTERM") in ("truecolor", "24bit") and not os.environ.get("NO_COLOR")
        self.app: Application[None] = Application(
            Layout(Window(_Canvas(self.buffer, draw))),
            key_bindings=self._bindings(),
            full_screen=True,
            color_depth=ColorDepth.TRUE_COLOR if true_colour else None,
            include_default_pygments_style=False,
        )
        self.app.ttimeoutlen = ESCAPE_SECONDS
        self._stop = stop
        self._answers: queue.SimpleQueue[Answer | None] = queue.SimpleQueue()
        self._typed_ahead: list[KeyPress] = []
        self._timer: asyncio.TimerHandle | None = None

    def run(self, started: Callable[[], None]) -> None:
        """Holds the terminal until `close`, and raises what that was given."""

        def prepare() -> None:
            for ending in (each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP", "SIGQUIT")):
                with suppress(NotImplementedError, RuntimeError):  # on Windows, or outside the main thread
                    asyncio.get_running_loop().add_signal_handler(ending, self._exit, SystemExit(128 + ending))
            self.app.create_background_task(self._poll())
            started()

        try:
            self.app.run(pre_run=prepare)
        except EOFError:
            raise Leave from None
        finally:
            self._answers.put(None)

    def wait(self, wish: Wish) -> Answer:
        self._soon(lambda: self._begin(wish))
        answer = self._answers.get()
        if answer is None:
            self._answers.put(None)
            raise Leave
        return answer

    def close(self, problem: BaseException | None) -> None:
        self._soon(lambda: self._exit(problem))

    def bleep(self) -> None:
        self._soon(self.app.output.bell)

    def _soon(self, action: Callable[[], None]) -> None:
        loop, context = self.app.loop, self.app.context
        if loop and context is not None:
            with suppress(RuntimeError):  # The loop has just closed.
                loop.call_soon_threadsafe(action, context=context.copy())

    async def _poll(self) -> None:
        while not (self._stop and self._stop()):
            await asyncio.sleep(POLL_SECONDS)
            if self.wish.mode is Mode.BUSY:
                self.app.invalidate()
        self._exit(Leave())

    def _exit(self, problem: BaseException | None) -> None:
        if not self.app.future or self.app.is_done:
            return
        if problem:
            self.app.exit(exception=problem)
        else:
            self.app.exit()

    def _begin(self, wish: Wish) -> None:
        self.wish = wish
        if wish.mode is Mode.LINE and wish.text is not None:
            self.buffer.reset(Document(wish.text))
            self.buffer.load_history_if_not_yet_loaded()
        if wish.seconds:
            self._timer = asyncio.get_running_loop().call_later(wish.seconds, self._answer, None)
        # What was typed ahead is meant for the story, and must not turn a page unread.
        if wish.mode is not Mode.MORE:
            asyncio.get_running_loop().call_soon(self._catch_up)
        self.app.invalidate()

    def _catch_up(self) -> None:
        keys, self._typed_ahead = self._typed_ahead, []
        self.app.key_processor.feed_multiple(keys, first=True)
        self.app.key_processor.process_keys()

    def _answer(self, key: int | str | None) -> None:
        if self._timer:
            self._timer.cancel()
        text = self.buffer.text if self.wish.mode is Mode.LINE else ""
        if key == NEWLINE and text and self.wish.remembered:
            self.buffer.append_to_history()
        if key is not None:
            self.scrolled = 0
        self.wish = Wish(Mode.BUSY)
        self._answers.put(Answer(text, key))

    def _bindings(self) -> KeyBindings:
        bindings = KeyBindings()
        editing = Condition(lambda: self.wish.mode is Mode.LINE and not self._typed_ahead)
        bindings.add(Keys.Any, filter=~editing, eager=True)(self._press)
        for key, code in KEY_CODES.items():
            bindings.add(key, filter=editing & self._ends_line(code), eager=True)(self._press)
        bindings.add(Keys.BracketedPaste, eager=True)(self._paste)
        for key in (Keys.PageUp, Keys.PageDown):
            bindings.add(key, eager=True)(self._scroll)
        for key in (Keys.ControlC, Keys.SIGINT):
            bindings.add(key, eager=True)(lambda event: self._exit(KeyboardInterrupt()))
        idle = Condition(lambda: self.wish.mode is Mode.KEY) | editing & Condition(lambda: not self.buffer.text)
        bindings.add(Keys.ControlD, filter=idle, eager=True)(lambda event: self._exit(Leave()))
        bindings.add(Keys.ControlZ, eager=True)(lambda event: event.app.suspend_to_background())
        self.buffer.on_text_changed += lambda buffer: setattr(self, "scrolled", 0)
        return bindings

    def _ends_line(self, code: int) -> Condition:
        return Condition(lambda: code == NEWLINE or code in self.wish.terminators)

    def _press(self, event: KeyPressEvent) -> None:
        press = event.key_sequence[0]
        if self.wish.mode is Mode.MORE:
            self._answer(NEWLINE)
        elif self.wish.mode is Mode.BUSY or self._typed_ahead:
            self._typed_ahead.append(press)
        elif press.key in KEY_CODES:
            self._answer(KEY_CODES[press.key])
        elif not isinstance(press.key, Keys):
            self._answer(press.key)

    def _paste(self, event: KeyPressEvent) -> None:
        """Pasted lines are entered one by one, as if typed."""
        text = event.data.replace("\r\n", "\n").replace("\r", "\n").replace("\t", " ")
        keys = [KeyPress(Keys.Enter if key == "\n" else key, key) for key in text if key == "\n" or key >= " "]
        event.app.key_processor.feed_multiple(keys, first=True)

    def _scroll(self, event: KeyPressEvent) -> None:
        rows = event.app.output.get_size().rows // 2
        self.scrolled = max(self.scrolled + (rows if event.key_sequence[0].key == Keys.PageUp else -rows), 0)
