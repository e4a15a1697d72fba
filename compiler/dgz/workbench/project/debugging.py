"""Tells which sources are only for debugging, so that none is released by mistake."""

import re
from collections.abc import Sequence
from pathlib import Path

from dgz.diagnostics import Report, Span
from dgz.workbench.project.reader import find_project_file, read_project


def note_debugging_sources(files: Sequence[Path], report: Report) -> None:
    """They are those that the nearest project lists for debugging or testing, and the extension by its own name."""
    listed = _listed_by_project()
    for file in files:
        text = report.sources.get(str(file), "")
        extension = re.search(r"(?m)^\(extension version\)\s*Debugging extension\b", text)
        if extension or file.resolve() in listed:
            line = text.count("\n", 0, extension.start()) + 1 if extension else 1
            advice = "--strip is for a release, and players could use its commands; leave the file out"
            report.note("this source is for debugging", Span(str(file), line, 1), advice)


def _listed_by_project() -> set[Path]:
    unread = Report()  # the build does not depend on the project, so its mistakes are not ours to report
    file = find_project_file()
    project = read_project(file, unread) if file else None
    if project is None:
        return set()
    listed = {path.resolve() for kind in ("debug", "test") for path in project.files_of(kind, unread)}
    return listed - {path.resolve() for kind in ("main", "library") for path in project.files_of(kind, unread)}
