"""Builds Dialog programs for tests, in this process."""

import argparse
import os
import shlex
import subprocess
from dataclasses import replace
from pathlib import Path

from dgz.base.recursion import run_deep
from dgz.cli.arguments.sources import add_source_arguments, options_from
from dgz.diagnostics import Report
from dgz.pipeline import build, rebuild
from dgz.resolve.load import load_program
from dgz.tuning import Tuning
from tests.tools import ROOT

PROGRAMS = ROOT / "tests/conformance/programs"
DIALOG_HOME = os.environ.get("DIALOG_HOME")  # a checkout of Dialog with src/dialogc built, to compare with
FIXED_FLAGS = "--no-warn-not-topic --override-serial 2026-01-01"
# With these, -Os treats a small story as it does a large one.
AS_IF_LARGE = Tuning(least_compressed_text=0, most_room_for_text=600, least_gain_of_a_table=-20)
MODES = {
    "optimised": {},
    "O0": {"optimise": False},
    "Os": {"smallest": True, "tuning": AS_IF_LARGE},
    "collect_always": {"collect_always": True},
}


def beside(source, suffix):
    path = source.with_suffix(suffix)
    return path.read_text(encoding="utf-8") if path.exists() else ""


def options_for(source, flags):
    """From flags as the command line has them."""
    parser = argparse.ArgumentParser()
    add_source_arguments(parser)
    return options_from(parser.parse_args([*shlex.split(f"{FIXED_FLAGS} {flags}"), str(source)]))


def as_written(source, options):
    """The program for the evaluator, without the simplifications of the front end."""
    return run_deep(lambda: load_program([Path(source)], options, Report(), as_written=True))


def built(source, flags="", report=None):
    report = report or Report()
    result = build([Path(source)], options_for(source, flags), report)
    assert result, [diagnostic.message for diagnostic in report.diagnostics]
    return result


def built_from_text(folder, text, flags="", report=None):
    source = folder / "story.dg"
    source.write_text("(library version)\n" + text, encoding="utf-8")
    return built(source, flags, report)


def story_with(earlier, **changes):
    """The story file of the same program, with other options for the back end."""
    if not changes:
        return earlier.file
    report = Report()
    result = rebuild(earlier, replace(earlier.options, **changes), report)
    assert result, [diagnostic.message for diagnostic in report.diagnostics]
    return result.file


def by_dialogc(source, folder, flags=""):
    story = folder / "dialogc.z8"
    command = [
        Path(DIALOG_HOME, "src/dialogc"),
        "-t",
        "z8",
        *shlex.split(f"{FIXED_FLAGS} {flags}"),
        "-o",
        story,
        source,
    ]
    subprocess.run(command, check=True, capture_output=True)
    return story.read_bytes()
