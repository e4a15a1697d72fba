"""Which files are compiled together with the one that the author has open."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Final, NamedTuple

from dgz.diagnostics import Diagnostic, Report
from dgz.options import FORMATS, Options
from dgz.workbench.project.model import DEBUGGER, SOURCE_KINDS, Project
from dgz.workbench.project.reader import find_project_file, read_project

# Gives the options that a project file sets for a target. They are command-line flags, so the command supplies it.
OptionsReader = Callable[[Project, str, Report], Options]

# Without a project file, a file's place in the order depends on which of these heads it has.
_RANKS: Final = {"(library version)": 3, "(extension version)": 2, "(story title)": 0}
_ORDINARY_RANK: Final = 1


@dataclass(frozen=True, kw_only=True)
class Sources:
    """Files go by their absolute paths, and a buffer that was never saved by its URI."""

    compiled: tuple[str, ...]  # in order
    searched: tuple[str, ...]  # those, and the project's sources for tests, debugging and other targets
    options: Options = field(default_factory=Options)
    project_file: str | None = None
    problems: tuple[Diagnostic, ...] = ()  # in the project file
    guest: str | None = None  # a file that the project does not list; only its own diagnostics are shown

    def with_guest(self, path: str) -> Sources:
        return replace(self, compiled=(path, *self.compiled), searched=(path, *self.searched), guest=path)


def identity(path: str | Path) -> str:
    """The same for every path to one file."""
    return os.path.normcase(os.path.realpath(path))


def from_project_file(folder: Path, wanted: str | None, read_options: OptionsReader) -> Sources | None:
    """The smallest build that has the wanted file, or else the usual build. None if there is no project file."""
    file = find_project_file(folder)
    if file is None:
        return None
    report = Report()
    project = read_project(file, report)
    if project is None:
        return Sources(compiled=(), searched=(), project_file=str(file), problems=tuple(report.diagnostics))
    searched = [file for kind in SOURCE_KINDS for file in project.files_of(kind, Report())]
    spellings = {file for file in searched if wanted and identity(file) == identity(wanted)}
    builds = list(_builds(project))
    build = next((each for each in builds if spellings and spellings & set(each.files(project, Report()))), builds[0])
    compiled = build.files(project, report)
    options = read_options(project, build.target, report)
    return Sources(
        compiled=tuple(map(os.path.abspath, compiled)),
        searched=tuple(dict.fromkeys(map(os.path.abspath, searched))),
        options=options,
        project_file=str(file),
        problems=tuple(report.diagnostics),
    )


class _Build(NamedTuple):
    target: str
    debugging: bool
    tests: bool

    def files(self, project: Project, report: Report) -> list[Path]:
        return project.files(self.target, report, debugging=self.debugging, tests=self.tests)


def _builds(project: Project) -> Iterator[_Build]:
    targets = dict.fromkeys([project.z_machine_product().format, *FORMATS, DEBUGGER])
    for debugging, tests in ((False, False), (True, False), (True, True)):
        for target in targets:
            yield _Build(target, debugging, tests)


def from_folder(folder: Path, also: list[str], text_of: Callable[[str], str]) -> Sources:
    """The .dg files in a folder, and `also` some that are not saved yet or have another suffix."""
    try:
        names = [entry.name for entry in os.scandir(folder) if entry.is_file()]
    except OSError:
        names = []
    paths = {str(folder / name) for name in names if name.lower().endswith(".dg") and not name.startswith(".")}
    ordered = tuple(sorted(paths.union(also), key=lambda path: (_rank(text_of(path)), path)))
    return Sources(compiled=ordered, searched=ordered)


def _rank(text: str) -> int:
    for head, rank in _RANKS.items():
        if text.startswith((head, "\ufeff" + head)) or "\n" + head in text or "\r" + head in text:
            return rank
    return _ORDINARY_RANK
