"""The zip file, and what goes in it besides the stories."""

import io
import zipfile
from pathlib import Path
from typing import Final, NamedTuple

from dgz.diagnostics import Report
from dgz.package.web.page import Enclosure
from dgz.workbench.project.model import Project
from dgz.workbench.scripts import ScriptError, read_script, read_text
from dgz.workbench.testing.finding import SCRIPT_SUFFIX, is_skein
from dgz.workbench.testing.skeins import read_skein

PAGE: Final = "index.html"  # the name that a web host looks for
WALKTHROUGH: Final = "walkthrough.txt"
_USUAL_WALKTHROUGHS: Final = ("default.skein", "tests/walkthrough.in", "walkthrough.txt")
_ORDINARY_FILE: Final = 0o100644 << 16

_LITTER: Final = ("Thumbs.db", "desktop.ini")  # Windows leaves these in folders


class Feelies(NamedTuple):
    files: dict[str, bytes]  # by their names in the zip
    links: list[Enclosure]


def read_feelies(project: Project, report: Report) -> Feelies:
    feelies = Feelies({}, [])
    for entry, label in project.feelies:
        path = project.path(entry)
        if not path.is_file() and not path.is_dir():
            report.error(f"there is no feelie {path}", entry.span)
            continue
        if (project.folder / "out").resolve().is_relative_to(path.resolve()):
            report.error("this folder holds the release itself, so it cannot be a feelie", entry.span)
            continue
        found = {path.name: path} if path.is_file() else _files_under(path.resolve())
        for name, file in found.items():
            if not add_file(feelies.files, name, file.read_bytes()):
                report.error(f"two feelies are called {name}", entry.span, "rename one of them")
        if path.is_file():
            feelies.links.append(Enclosure(path.name, label or path.name))
        elif (front_page := f"{path.resolve().name}/{PAGE}") in found:
            feelies.links.append(Enclosure(front_page, label or path.resolve().name))
        else:
            feelies.links.extend(Enclosure(name, name) for name in found)
    return feelies


def _files_under(folder: Path) -> dict[str, Path]:
    """A folder keeps its name in the zip, and all that is in it but hidden files."""
    return {
        file.relative_to(folder.parent).as_posix(): file
        for file in sorted(folder.rglob("*"))
        if file.is_file()
        and file.name not in _LITTER
        and not any(part.startswith(".") for part in file.relative_to(folder).parts)
    }


def add_file(files: dict[str, bytes], name: str, data: bytes) -> bool:
    """False if another file has the name. Case does not count where Windows or macOS unpacks the zip."""
    if any(other != name and other.casefold() == name.casefold() for other in files):
        return False
    return files.setdefault(name, data) == data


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
