"""The zip file, and what goes in it besides the stories."""

import io
import zipfile
from pathlib import Path
from typing import Final

from dgz.diagnostics import Report
from dgz.workbench.project.model import Project, Word
from dgz.workbench.scripts import ScriptError, read_script, read_text
from dgz.workbench.testing.finding import SCRIPT_SUFFIX, is_skein
from dgz.workbench.testing.skeins import read_skein

PAGE: Final = "index.html"  # the name that a web host looks for
WALKTHROUGH: Final = "walkthrough.txt"
_USUAL_WALKTHROUGHS: Final = ("default.skein", "tests/walkthrough.in", "walkthrough.txt")
_ORDINARY_FILE: Final = 0o100644 << 16


def read_feelies(project: Project, report: Report) -> dict[str, bytes]:
    """By their names in the zip. A folder keeps its name, and all that is in it."""
    files: dict[str, bytes] = {}
    for feelie in project.feelies:
        path = project.path(feelie).resolve()
        if not path.is_file() and not path.is_dir():
            report.error(f"there is no feelie {project.path(feelie)}", feelie.span)
        elif (project.folder / "out").resolve().is_relative_to(path):
            report.error("this folder holds the release itself, so it cannot be a feelie", feelie.span)
        elif path.is_file():
            _add(files, project.path(feelie).name, path, report, feelie)
        else:
            for file in sorted(filter(Path.is_file, path.rglob("*"))):
                _add(files, file.relative_to(path.parent).as_posix(), file, report, feelie)
    return files


def _add(files: dict[str, bytes], name: str, file: Path, report: Report, feelie: Word) -> None:
    data = file.read_bytes()
    if files.setdefault(name, data) != data:
        report.error(f"two feelies are called {name}", feelie.span, "rename one of them")


def find_walkthrough(project: Project) -> str | list[str] | None:
    """Its text, or the commands of a script to play for it."""
    if project.walkthrough:
        path = project.path(project.walkthrough)
        found = _walkthrough_in(path) if path.is_file() else None
        if found is None and not is_skein(path):
            raise ScriptError(f"{project.walkthrough.span}: there is no walkthrough {path}")
        return found
    usual = (project.folder / name for name in _USUAL_WALKTHROUGHS)
    return next(filter(None, map(_walkthrough_in, filter(Path.is_file, usual))), None)


def _walkthrough_in(path: Path) -> str | list[str] | None:
    if is_skein(path):
        return read_skein(path).walkthrough()
    return read_script(path) if path.suffix.lower() == SCRIPT_SUFFIX else read_text(path)


def zipped(files: dict[str, bytes]) -> bytes:
    """The same files give the same bytes: each has the format's first date."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = _ORDINARY_FILE
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return stream.getvalue()
