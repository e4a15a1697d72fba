"""The stories that come with dgz."""

import hashlib
import tomllib
from pathlib import Path
from typing import Final

from dgz import counts
from dgz.base.cache import CacheEntry

PACKAGE: Final = Path(__file__).resolve().parents[2]
# A save names its story's serial, so that must not be the day of compiling.
_SERIAL_FLAGS: Final = ("--override-serial", "2026-12-25")


def folder() -> Path:
    """A wheel holds the stories inside the package; a checkout has them at its top."""
    return PACKAGE / "stories" if (PACKAGE / "stories").is_dir() else PACKAGE.parents[1] / "stories"


def build_arguments() -> dict[str, list[str]]:
    """What follows `dgz build` for each story, by its name."""
    catalogue = tomllib.loads((folder() / "stories.toml").read_text(encoding="utf-8"))

    def files_of(name: str) -> list[str]:
        story = catalogue[name]
        own = [str(folder() / file) for file in story["files"]]
        return own + files_of(story["then_files_of"]) if "then_files_of" in story else own

    return {
        name: [*story["flags"], *_SERIAL_FLAGS, "--tune", str(counts_file(name)), *files_of(name)]
        for name, story in catalogue.items()
    }


def counts_file(name: str) -> Path:
    """The counts are stored, since playing the scripts would hold up the first prompt."""
    return folder() / "counts" / f"{name}{counts.SUFFIX}"


def cached_story(name: str) -> CacheEntry:
    """A demo's story file, which starts at once for as long as neither the compiler nor the stories change."""
    sources = hashlib.sha256(name.encode())
    for root, suffixes in [
        (PACKAGE, (".py", ".zasm", ".js", ".css", ".html")),
        (folder(), (".dg", ".toml", counts.SUFFIX)),
    ]:
        for path in sorted(path for path in root.rglob("*.*") if path.suffix in suffixes):
            sources.update(path.read_bytes())
    return CacheEntry(f"{name}.story", sources.digest())
