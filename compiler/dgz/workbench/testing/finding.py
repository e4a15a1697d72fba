"""Finds the scripts and skeins to play."""

from collections.abc import Iterable
from pathlib import Path
from typing import Final

from dgz.diagnostics import Report
from dgz.workbench.project.model import Project, Word
from dgz.workbench.scripts import ScriptError
from dgz.workbench.testing import skeins

SCRIPT_SUFFIX: Final = ".in"
SUFFIXES: Final = (SCRIPT_SUFFIX, skeins.SUFFIX)
USUAL_FOLDERS: Final = ("tests", "test")
UNIT_RUNNER: Final = "unit.dg"


def is_test(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def is_skein(path: Path) -> bool:
    return path.suffix.lower() == skeins.SUFFIX


def tests_at(place: Path) -> list[Path]:
    """What `--scripts` names: one script or skein, or the scripts in a folder, or else its skeins."""
    if place.is_file() and is_test(place):
        return [place]
    if not place.is_dir():
        raise ScriptError(f"{place} is no folder, NAME.in or NAME.skein; --scripts says where the scripts are")
    found = _tests_among(place.iterdir())
    if not found:
        raise ScriptError(f"{place} holds no script; write the commands in NAME.in, and --update makes NAME.gold")
    return [path for path in found if not is_skein(path)] or found


def tests_of(project: Project) -> list[Path]:
    """Unless the project lists them: the skeins beside its file, and all that is under its test folders."""
    if project.tests is None:
        found = [path for path in _tests_among(project.folder.iterdir()) if is_skein(path)]
        return found + [path for name in USUAL_FOLDERS for path in _tests_among((project.folder / name).rglob("*"))]
    return list(dict.fromkeys(path for entry in project.tests for path in tests_listed(project, entry)))


def tests_listed(project: Project, entry: Word) -> list[Path]:
    place = project.path(entry)
    listed = _tests_among(place.rglob("*") if place.is_dir() else [place])
    if not listed:
        raise ScriptError(f"{entry.span}: there is no script or skein at {place}")
    return listed


def has_unit_tests(project: Project) -> bool:
    return any(project.files_of("test", Report()))


def _tests_among(paths: Iterable[Path]) -> list[Path]:
    # macOS leaves a "._NAME" beside each file on some disks.
    return sorted(path for path in paths if is_test(path) and path.is_file() and not path.name.startswith("._"))
