"""Makes programs into one story, for dgz, its evaluator or dialogc, and plays each."""

import os
import re
import subprocess
import tempfile
import traceback
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from unittest import mock

from dgz.diagnostics import Report
from dgz.language.capabilities import Z_MACHINE
from dgz.options import Options
from dgz.pipeline import Stages
from dgz.resolve.check import check
from dgz.resolve.finish import finish
from dgz.resolve.specialise import specialise
from dgz.syntax.parser import parse
from dgz.syntax.reader import SourceFile
from dgz.tuning import Tuning
from tests.fuzz.playing import Outcome, Player, SourcePlayer
from tests.fuzz.story import story_source

DIALOGC_LARGEST_HEAP = 8192
DIALOGC_SECONDS = 3
_OVERSHOOT = re.compile(r"words, which is ([\d,]+) over the limit")


def find_dialogc():
    home = os.environ.get("DIALOG_HOME")
    return Path(home, "src", "dialogc") if home else None


@contextmanager
def playing(compiler, programs, setting):
    """Gives a function that plays the program at an index, within a limit, and returns the outcome."""
    players = _players(compiler, programs, setting) if programs else []

    def play(index, limit):
        player = players[index]
        return player if isinstance(player, Outcome) else player.play(programs[index], limit)

    yield play
    for player in set(players):
        if isinstance(player, Player):
            player.close()


def outcomes(compiler, programs, setting, limit):
    with playing(compiler, programs, setting) as play:
        return [play(index, limit) for index in range(len(programs))]


def _players(compiler, programs, setting):
    """One for each program. Where a story cannot be built, its halves are tried."""
    whole = compiler(story_source(programs, setting), setting)
    if not isinstance(whole, Outcome) or len(programs) == 1:
        return [whole] * len(programs)
    middle = len(programs) // 2
    players = _players(compiler, programs[:middle], setting) + _players(compiler, programs[middle:], setting)
    has_crashed_again = any(isinstance(each, Outcome) and each.ending == "crashed" for each in players)
    if compiler is not dialogc and whole.ending == "crashed" and not has_crashed_again:
        players[0] = whole  # it takes programs from both halves
    return players


def dgz(source, setting):
    """A player for the story, or the outcome of failing to build it."""
    built = build(source, setting)
    return built if isinstance(built, Outcome) else Player(built.file)


def evaluator(source, setting):
    """Likewise. It has the rules as they were written, so it also checks what the front end simplifies."""

    def resolve(files, stages):
        checked = check(files, stages.options, stages.report)
        if stages.report.has_errors:
            return None
        specialise(checked, Z_MACHINE)
        return finish(checked, stages.options, stages.report, as_written=True)

    resolved = _through(resolve, source, setting.options)
    return resolved if isinstance(resolved, Outcome) else SourcePlayer(resolved, setting.options)


def build(source, setting):
    """A heap that is too large for this story is made as large as it can be."""

    def compile_all(files, stages):
        program = stages.resolve(files)
        return program and stages.from_program(program)

    built = _through(compile_all, source, replace(setting.options, tuning=Tuning(**setting.thresholds), verify=True))
    if isinstance(built, Outcome) and "-H" in built.text and (overshoot := _OVERSHOOT.search(built.text)):
        largest = setting.options.heap - int(overshoot[1].replace(",", ""))
        return build(source, replace(setting, options=replace(setting.options, heap=largest)))
    return built


def _through(work, source, options):
    """What some stages make of a source, or the outcome of their failure."""
    stages = Stages(options, Report())
    try:
        with mock.patch.dict(os.environ, DGZ_TRACEBACK="1"):
            result = stages.guarded(lambda: work(_parsed(source), stages))
    except Exception:
        return Outcome(traceback.format_exc(limit=-2), "crashed")
    errors = [each.message for each in stages.report.diagnostics if each.severity == "error"]
    return result or Outcome("\n".join(errors), "rejected")


@lru_cache(maxsize=1)
def _parsed(source):
    """The compiler and the evaluator share one tree, and the user's cache of trees is left alone."""
    report = Report()
    tree = parse("story.dg", source, Options.word_separators, report)
    assert not report.has_errors, [each.message for each in report.diagnostics]
    return [SourceFile("story.dg", tree, source)]


def dialogc(source, setting):
    """Like `dgz`."""
    options = setting.options
    heaps = ["-H", min(options.heap, DIALOGC_LARGEST_HEAP), "-A", options.aux, "-L", options.long_term]
    with tempfile.TemporaryDirectory() as folder:
        path, story = Path(folder, "story.dg"), Path(folder, "story.z8")
        path.write_text(source, encoding="utf-8")
        command = [find_dialogc(), "-t", "z8", *map(str, heaps), "-o", story, path]
        try:
            done = subprocess.run(command, capture_output=True, timeout=DIALOGC_SECONDS)
        except subprocess.TimeoutExpired:
            return Outcome("no answer", "rejected")
        if done.returncode:
            return Outcome(done.stderr.decode(errors="replace"), "rejected")
        return Player(story.read_bytes())
