"""The stories that come with dgz."""

import hashlib
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Final

from dgz.base.folders import cache_folder
from dgz.workbench.files import write_whole

PACKAGE: Final = Path(__file__).resolve().parents[2]
_DIGEST_BYTES: Final = 32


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

    return {name: [*story["flags"], *files_of(name)] for name, story in catalogue.items()}


class KeptStory:
    """A demo's story file in the user's cache: it starts at once, and its serial stays that of its saved games.

    It is used only if it is whole, and neither the compiler nor the stories have changed.
    """

    def __init__(self, name: str) -> None:
        self._name = f"{name}.story"
        self._sources = hashlib.sha256(name.encode())
        for root, suffixes in [(PACKAGE, (".py", ".zasm")), (folder(), (".dg", ".toml"))]:
            for path in sorted(path for path in root.rglob("*.*") if path.suffix in suffixes):
                self._sources.update(path.read_bytes())

    def load(self) -> bytes | None:
        with suppress(OSError, RuntimeError):
            data = (cache_folder() / self._name).read_bytes()
            if data[:_DIGEST_BYTES] == self._digest(data[_DIGEST_BYTES:]):
                return data[_DIGEST_BYTES:]
        return None

    def store(self, story: bytes) -> bytes:
        with suppress(OSError, RuntimeError):
            cache_folder().mkdir(parents=True, exist_ok=True)
            write_whole(cache_folder() / self._name, self._digest(story) + story)
        return story

    def _digest(self, story: bytes) -> bytes:
        return hashlib.sha256(self._sources.digest() + story).digest()
