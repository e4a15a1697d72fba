"""The interpreter as a library, for tests and bots."""

import re
import weakref
from collections.abc import Iterable
from typing import Literal

from dgzvm.core.engine import Counters, Engine, EngineState
from dgzvm.cpu.frames import STACK_LIMIT
from dgzvm.errors import StoryError
from dgzvm.formats.story import StorySource, load_story
from dgzvm.formats.zscii import KEYS, NEWLINE
from dgzvm.io.files import Files
from dgzvm.io.keyboard import Prompt
from dgzvm.io.screen import Link, Screen
from dgzvm.probes import Probes


class Snapshot:
    """All of a machine at one prompt. It can be restored many times, into any machine with the same story."""

    def __init__(self, story: bytes, state: EngineState, transcript: str) -> None:
        self._story = story
        self._state = state
        self._transcript = transcript


class Machine:
    """One playing of a story, given as a path or as bytes, bare or in a Blorb or a web page of dgz.

    Each method that runs the story returns what the main window showed meanwhile: plain, unwrapped, and without the
    input. After a `Fault` the story has ended, but the transcript and the counters can be read, and a snapshot
    restored. With `strict`, any use of object 0 is a fault, and so is an address that wraps at 64 KB. Without
    `files`, the story's saves fail.
    """

    def __init__(
        self,
        story: StorySource,
        *,
        seed: int | None = None,
        limit: int | None = None,
        stack_limit: int = STACK_LIMIT,
        strict: bool = False,
        files: Files | None = None,
        probes: Probes | None = None,
    ) -> None:
        self._pieces: list[str] = []
        self._started = False
        self._engine = Engine(
            load_story(story),
            Screen(self._pieces.append),
            files or Files(),
            seed=seed,
            limit=limit,
            strict=strict,
            stack_limit=stack_limit,
            probes=probes,
        )
        weakref.finalize(self, self._engine.processor.linker.release)

    def start(self) -> str:
        """Runs to the first prompt, unless that has been done. The other methods do so too, if need be."""
        if self._started:
            return ""
        self._started = True
        self._engine.start()
        return self._text_from(0)

    def send(self, line: str, terminator: str = "enter") -> str:
        """Enters a line. If the story wants a key, it gets the line's first character, or Return."""
        if "\n" in line or "\r" in line:
            raise ValueError("a line cannot hold a line break: use play() for several")
        prompt, key = self._prompt(), self._key_code(terminator)
        if key != NEWLINE and key not in prompt.terminators:
            raise ValueError(f"the story does not let {terminator!r} end a line")
        after_echo = len(self._pieces) + 1
        self._engine.enter_line(line, key)
        return self._text_from(after_echo)

    def press(self, key: str) -> str:
        """Presses a character, or one of enter, backspace, escape, up, down, left, right, f1-f12, keypad0-keypad9."""
        if self._prompt().wants_line:
            raise StoryError("the story wants a line, not a key")
        mark = len(self._pieces)
        self._engine.press(self._key_code(key))
        return self._text_from(mark)

    def tick(self) -> str:
        """Lets one interval of timed input pass. Time does not pass otherwise."""
        prompt, mark = self._prompt(), len(self._pieces)
        if prompt.tenths:
            self._engine.tick()
        return self._text_from(mark)

    def play(self, script: str | Iterable[str] = ()) -> str:
        """Sends lines until they or the story end, and returns the whole transcript."""
        self.start()
        for line in re.findall(r"(?!\Z)([^\r\n]*)(?:\r\n?|\n|\Z)", script) if isinstance(script, str) else script:
            if self.finished:
                break
            self.send(line)
        return self.transcript

    @property
    def transcript(self) -> str:
        """All that the main window has shown, with the input echoed, as `dgz run` prints it to a pipe."""
        return self._text_from(0)

    @property
    def status(self) -> str:
        """The status bar or upper window, a line for each row."""
        return "\n".join(self._engine.screen.upper_text())

    @property
    def links(self) -> list[Link]:
        """The links that a story built for the web has made and not cleared, oldest first."""
        return [link for link, _ in self._engine.screen.windows.links]

    @property
    def waiting(self) -> Literal["line", "key"] | None:
        prompt = self._engine.prompt
        if prompt is None:
            return None
        return "line" if prompt.wants_line else "key"

    @property
    def finished(self) -> bool:
        return self._started and self._engine.prompt is None

    @property
    def counters(self) -> Counters:
        return self._engine.counters()

    @property
    def limit(self) -> int | None:
        """The count of instructions, from the start, beyond which running raises `LimitReached`."""
        return self._engine.meter.limit

    @limit.setter
    def limit(self, instructions: int | None) -> None:
        self._engine.meter.set_limit(instructions)

    def snapshot(self) -> Snapshot:
        self.start()
        return Snapshot(self._engine.story.data, self._engine.state(), self.transcript)

    def restore(self, snapshot: Snapshot) -> None:
        """Goes back in everything: memory, undo, screen, random numbers, counters and transcript."""
        if snapshot._story != self._engine.story.data:
            raise ValueError("the snapshot is of another story")
        self._started = True
        self._engine.load_state(snapshot._state)
        self._pieces[:] = [snapshot._transcript]

    def _prompt(self) -> Prompt:
        self.start()
        if self._engine.prompt is None:
            raise StoryError("the story has ended")
        return self._engine.prompt

    def _key_code(self, key: str) -> int:
        if len(key) == 1:
            return self._engine.output.charset.code(key)
        if key not in KEYS:
            raise ValueError(f"there is no key {key!r}")
        return KEYS[key]

    def _text_from(self, mark: int) -> str:
        return "".join(self._pieces[mark:])
