"""Builds programs as one story, with dgz or with dialogc, and plays each."""

import os
import re
import subprocess
import tempfile
import traceback
from dataclasses import replace
from pathlib import Path
from unittest import mock

from dgz import pipeline
from dgz.diagnostics import Report
from dgz.tuning import Tuning
from tests.fuzz.playing import Outcome, Player
from tests.fuzz.story import story_source

DIALOGC_LARGEST_HEAP = 8192
DIALOGC_SECONDS = 3
_OVERSHOOT = re.compile(r"words, which is ([\d,]+) over the limit")


def find_dialogc():
    home = os.environ.get("DIALOG_HOME")
    return Path(home, "src", "dialogc") if home else None


def outcomes(compiler, programs, setting, limit):
    """What each program does within `limit` instructions. Where a story cannot be built, its halves are tried."""
    if not programs:
        return []
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "story.dg")
        source.write_text(story_source(programs, setting), encoding="utf-8")
        player = compiler(source, setting)
    if isinstance(player, Player):
        results = [player.play(program, limit) for program in programs]
        player.close()
        return results
    if len(programs) == 1:
        return [player]
    middle = len(programs) // 2
    results = [
        each for half in (programs[:middle], programs[middle:]) for each in outcomes(compiler, half, setting, limit)
    ]
    if compiler is not dialogc and player.ending == "crashed" and all(each.ending != "crashed" for each in results):
        results[0] = player  # it takes programs from both halves
    return results


def dgz(source, setting):
    """A player for the story, or the outcome of failing to build it."""
    built = build(source, setting)
    return built if isinstance(built, Outcome) else Player(built.file)


def build(source, setting):
    """A heap that is too large for this story is made as large as it can be."""
    report = Report()
    options = replace(setting.options, tuning=Tuning(**setting.thresholds), verify=True)
    try:
        with mock.patch.dict(os.environ, DGZ_TRACEBACK="1"):
            built = pipeline.build([source], options, report)
    except Exception:
        return Outcome(traceback.format_exc(limit=-2), "crashed")
    if built:
        return built
    errors = "\n".join(each.message for each in report.diagnostics if each.severity == "error")
    if "-H" in errors and (overshoot := _OVERSHOOT.search(errors)):
        largest = setting.options.heap - int(overshoot[1].replace(",", ""))
        return build(source, replace(setting, options=replace(setting.options, heap=largest)))
    return Outcome(errors, "rejected")


def dialogc(source, setting):
    """Likewise."""
    options, story = setting.options, source.with_suffix(".z8")
    heaps = ["-H", min(options.heap, DIALOGC_LARGEST_HEAP), "-A", options.aux, "-L", options.long_term]
    command = [find_dialogc(), "-t", "z8", *map(str, heaps), "-o", story, source]
    try:
        done = subprocess.run(command, capture_output=True, timeout=DIALOGC_SECONDS)
    except subprocess.TimeoutExpired:
        return Outcome("no answer", "rejected")
    if done.returncode:
        return Outcome(done.stderr.decode(errors="replace"), "rejected")
    return Player(story.read_bytes())
