"""Starts a new story from the template."""

import uuid
from pathlib import Path
from typing import Final

TEMPLATE: Final = Path(__file__).with_name("template")
BLANK_IFID: Final = str(uuid.UUID(int=0))


def create_project(folder: Path) -> None:
    """Fills the folder, and never replaces a file."""
    ifid = str(uuid.uuid4()).upper()
    for source in sorted(TEMPLATE.rglob("*.*")):
        target = folder / source.relative_to(TEMPLATE)
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("x", encoding="utf-8") as stream:
            stream.write(source.read_text(encoding="utf-8").replace(BLANK_IFID, ifid))
