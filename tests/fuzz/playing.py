"""Plays the programs of a story, and records what each shows."""

import re
import traceback
from dataclasses import dataclass
from itertools import count, cycle, islice

from dgz.evaluate.z8.story import Story
from dgzvm import Fault, Files, LimitReached
from dgzvm.core.engine import Engine
from dgzvm.core.randomness import Generator
from dgzvm.formats.story import load_story
from dgzvm.io.screen import Screen, Style
from tests.fuzz.programs import MOST_IN_STORY
from tests.fuzz.story import CANARY

STACK_WORDS = 1024
MOST_INPUTS = 40
MOST_ALIVE = 50_000  # on the evaluator; more than the largest heap has words

_STYLE_MARK = re.compile(r"<[^<>]*>")
_ERROR = re.compile(r"\s*(?:<[^<>]*>)?error (\d) (.*)$", re.IGNORECASE)
HEAPS = {"1": "main heap", "2": "auxiliary heap", "6": "long-term heap"}


@dataclass(frozen=True)
class Outcome:
    text: str = ""
    ending: str = "finished"  # or "out of time", "out of" a heap, "rejected" (by the compiler), "crashed"

    @property
    def is_cut_short(self):
        return self.ending.startswith("out of")

    @property
    def is_out_of_room(self):
        return self.ending.endswith("heap")

    def __str__(self):
        return self.text if self.ending == "finished" else f"{self.text[:500]}\n({self.ending})"


class _Page(Screen):
    """Keeps the main window as text, with a mark such as <2 red None> where the style of visible text changes."""

    has_colour = True
    height = 40  # dialogc reads this in place of the revision of the Standard, and gives true colours only below 128

    def __init__(self):
        super().__init__(self._write)
        self.pieces, self.style = [], Style()

    def _write(self, text):
        if self.windows.style != self.style and (visible := text.lstrip()):
            self.style = self.windows.style
            text = text.removesuffix(visible) + _mark(self.style) + visible
        self.pieces.append(text)

    def status(self):
        rows = (
            "".join(letter if letter == " " else _mark(style) + letter for letter, style in row).rstrip()
            for row in self.upper_rows()
        )
        return "\n".join(re.sub(r"(<[^<>]*>)[^<]*(?:\1[^<]*)+", _without_repeats, row) for row in rows)


def _mark(style):
    return "<{} {} {}>".format(*style)


def _without_repeats(match):
    return match[1] + match[0].replace(match[1], "")


class _OneSave(Files):
    saved = None

    def read(self, kind, name="", ask=True):
        return self.saved

    def write(self, kind, data, name="", ask=True):
        self.saved = data
        return True

    def start_log(self, kind):
        return lambda text: None


def _random_states():
    """For each number of a program, a state of the interpreter's generator in which the story draws it."""
    states = {}
    for seed in count(1):
        generator = Generator(seed)
        state = generator.state
        states.setdefault(generator.random(MOST_IN_STORY + 1) - 1, state)
        if len(states) > MOST_IN_STORY:
            return states
    raise AssertionError


_RANDOM_STATES = _random_states()


class Player:
    """Plays a story file. A limit counts instructions."""

    def __init__(self, story, probes=None):
        self._page, self._files = _Page(), _OneSave()
        self._engine = Engine(
            load_story(story), self._page, self._files, seed=1, strict=True, stack_limit=STACK_WORDS, probes=probes
        )
        self._fresh = self._engine.state()

    def play(self, program, limit):
        engine, page = self._engine, self._page
        engine.load_state(self._fresh._replace(random_state=_RANDOM_STATES[program.number]))
        engine.meter.set_limit(limit)
        page.pieces, page.style, self._files.saved = [], Style(), None
        try:
            engine.start()
            for line in _inputs(program):
                if engine.prompt is None:
                    break
                engine.enter_line(line)
        except LimitReached:
            return Outcome("".join(page.pieces), "out of time")
        except Fault as fault:
            return Outcome(f"{''.join(page.pieces)}\n{fault}", "crashed")
        return _outcome(page)

    def close(self):
        self._engine.processor.linker.release()


class SourcePlayer:
    """Plays a resolved program on the evaluator. A limit counts its steps."""

    def __init__(self, resolved, options):
        self._resolved, self._options = resolved, options

    def play(self, program, limit):
        page, seed = _Page(), _RANDOM_STATES[program.number]
        try:
            story = Story(self._resolved, self._options, page, _OneSave(), seed=seed, most_alive=MOST_ALIVE)
            pause = story.run(limit)
            for line in _inputs(program):
                if pause.reason not in ("line", "key"):
                    break
                story.enter_line(line)
                pause = story.run(limit)
        except Exception:
            return Outcome(traceback.format_exc(limit=-3), "crashed")
        return Outcome("".join(page.pieces), "out of time") if pause.reason == "out of steps" else _outcome(page)


def _inputs(program):
    return islice(cycle(program.inputs), MOST_INPUTS)


def _outcome(page):
    text = "".join(page.pieces).rstrip()
    if error := _ERROR.search(text):
        if _STYLE_MARK.sub("", error[2]) != CANARY:
            return Outcome(f"{text}\nThe error has harmed the dynamic state.", "crashed")
        if error[1] in HEAPS:
            return Outcome(text[: error.start()], f"out of {HEAPS[error[1]]}")
    return Outcome(f"{text}\n{page.status()}".rstrip())
