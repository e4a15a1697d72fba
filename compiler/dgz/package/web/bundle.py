"""Joins the page's JavaScript modules into one script, so that building a page needs no Node.

It asks three things of them: each import is a plain `import {...} from "./file.js";`, no two modules have the same
name at their top level, and no string spans lines.
"""

import re
from pathlib import Path
from typing import Final

FOLDER: Final = Path(__file__).resolve().parent

_IMPORT: Final = re.compile(r'^import \{[^}]*\} from "([^"]+)";$', re.MULTILINE)
_EXPORT: Final = re.compile(r"^export ", re.MULTILINE)
# Only comments that begin a line are taken out, because elsewhere the same marks may be part of a string.
_COMMENT: Final = re.compile(r"^ *(?://[^\n]*|/\*.*?\*/)", re.MULTILINE | re.DOTALL)


def script(entry: str) -> str:
    """Each module comes after those that it imports."""
    modules: dict[Path, str] = {}
    _add_module(FOLDER / entry, modules)
    return "".join(modules.values())


def stylesheet() -> str:
    return _compact((FOLDER / "page.css").read_text(encoding="utf-8"))


def _add_module(path: Path, modules: dict[Path, str]) -> None:
    if path in modules:
        return
    source = path.read_text(encoding="utf-8")
    for imported in _IMPORT.findall(source):
        _add_module((path.parent / imported).resolve(), modules)
    modules[path] = _compact(_EXPORT.sub("", _IMPORT.sub("", source)))


def _compact(source: str) -> str:
    lines = (line.strip() for line in _COMMENT.sub("", source).splitlines())
    return "".join(f"{line}\n" for line in lines if line)
