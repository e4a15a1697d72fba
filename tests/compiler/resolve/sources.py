"""Loads and plays Dialog source text."""

import tempfile
from pathlib import Path

import dgzvm
from dgz import pipeline
from dgz.base.recursion import run_deep
from dgz.diagnostics import Report
from dgz.options import Options
from dgz.resolve.load import load_program

FOOTER = "\n(library version)\n"


def load_files(paths, **options):
    report = Report()
    program = run_deep(lambda: load_program(paths, Options(**options), report))
    assert (program is None) == report.has_errors
    return program, report


def load(source, footer=FOOTER, **options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "story.dg")
        path.write_text(source + footer, encoding="utf-8")
        return load_files([path], **options)


def play(source, script="", **options):
    with tempfile.TemporaryDirectory() as folder:
        path, report = Path(folder, "story.dg"), Report()
        path.write_text(source + FOOTER, encoding="utf-8")
        built = pipeline.build([path], Options(**options), report)
        assert built, report.diagnostics
        return dgzvm.Machine(built.file, seed=1).play(script).replace(str(path), path.name).strip()


def predicate(program, name):
    return next(each for each in program.predicates if each.name == name)
