"""The stories that come with dgz."""

import tomllib
from pathlib import Path


def folder() -> Path:
    """A wheel holds the stories inside the package; a checkout has them at its top."""
    package = Path(__file__).resolve().parents[1]
    return package / "stories" if (package / "stories").is_dir() else package.parents[1] / "stories"


def build_arguments() -> dict[str, list[str]]:
    """What follows `dgz build` for each story, by its name."""
    catalogue = tomllib.loads((folder() / "stories.toml").read_text(encoding="utf-8"))
    return {
        name: [*story["flags"], *(str(folder() / file) for file in story["files"])] for name, story in catalogue.items()
    }
