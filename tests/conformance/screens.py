"""Plays a story on a screen that remembers styles and colours."""

from itertools import groupby

from dgz.evaluate.z8.story import Story
from dgz.options import Options
from dgzvm.core.engine import Engine
from dgzvm.formats.story import load_story
from dgzvm.formats.zscii import NEWLINE
from dgzvm.io.files import Files
from dgzvm.io.screen import Screen, Style

EMPHASES = {1: "reverse", 2: "bold", 4: "italic", 8: "fixed"}
ERASED = "\N{SYMBOL FOR FORM FEED}"


def marked_up(cells):
    """Text with each styled run written as <bold red on white:text>."""
    runs = []
    for style, run in groupby(cells, lambda cell: cell[1]):
        text = "".join(character for character, _ in run)
        names = [name for bit, name in EMPHASES.items() if style.emphasis & bit]
        names += filter(None, [style.foreground, style.background and f"on {style.background}"])
        runs.append(f"<{' '.join(names)}:{text}>" if names else text)
    return "".join(runs)


class _ColourScreen(Screen):
    height = 20
    has_colour = True

    def __init__(self, width):
        super().__init__(self._remember)
        self.width = width
        self.cells = []

    def _remember(self, text):
        self.cells += [(character, self.windows.style) for character in text]

    def bar(self):
        return [marked_up(row) for row in self.upper_rows()[: self.windows.split]]

    def erase_main(self):
        self.cells.append((ERASED, Style(background=self.windows.style.background)))


class _Transcripts(Files):
    def __init__(self):
        self.pieces = []

    def start_log(self, kind):
        return self.pieces.append


def _compiled(story, script, screen, files):
    engine = Engine(load_story(story), screen, files, seed=1, limit=10**9, strict=True, stack_limit=1024)
    yield engine.start()
    for line in script:
        if engine.prompt is not None:
            yield engine.enter_line(line, NEWLINE)


def _evaluated(program, script, screen, files):
    story = Story(program, Options(), screen, files, seed=1)
    yield story.run()
    for line in script:
        if story.run().reason in ("line", "key"):
            story.enter_line(line)
            yield story.run()


class Showing:
    """A story that has been played through a script. `bars` has the status bar's rows at each prompt and at the end.

    The story is the bytes of a file, or a program for the evaluator.
    """

    def __init__(self, story, script=(), width=30):
        screen, files = _ColourScreen(width), _Transcripts()
        play = _compiled if isinstance(story, bytes) else _evaluated
        self.bars = [screen.bar() for _ in play(story, script, screen, files)]
        self.main = marked_up(screen.cells)
        self.transcript_file = "".join(files.pieces)

    @property
    def everything(self):
        return self.main, self.bars, self.transcript_file
