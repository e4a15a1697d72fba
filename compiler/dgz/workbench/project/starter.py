"""Starts a new story from a template."""

import json
import uuid
from pathlib import Path
from typing import Final

TEMPLATES: Final = Path(__file__).with_name("templates")
BLANK_IFID: Final = str(uuid.UUID(int=0))
LIBRARY_FILES: Final = ("stdlib.dg", "stddebug.dg", "unit.dg")


def create_project(folder: Path, library: Path | None = None) -> None:
    """Fills the folder, and never replaces a file. `library` is a folder with LIBRARY_FILES in it."""
    template = TEMPLATES / ("standard" if library else "tiny")
    name = json.dumps(folder.resolve().name, ensure_ascii=False)
    ifid = str(uuid.uuid4()).upper()
    files = {Path(".gitignore"): b"out/\n"}
    for source in sorted(template.rglob("*.*")):
        text = source.read_text(encoding="utf-8").replace(BLANK_IFID, ifid).replace('"NAME"', name)
        files[source.relative_to(template)] = text.encode(errors="replace")
    if library:
        files |= {Path("lib", file): (library / file).read_bytes() for file in LIBRARY_FILES}
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        with (folder / path).open("xb") as stream:
            stream.write(data)
