"""Finds the outside programs that some tests need."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
# Debian keeps Frotz off the PATH, and .ci/run installs ZVM under build/.
EXTRA_FOLDERS = ["/usr/games", str(ROOT / "build/node/node_modules/.bin")]


def need(program):
    """Returns the path of a program. Without it the test is skipped, or fails in CI."""
    path = shutil.which(program, path=os.pathsep.join([os.environ.get("PATH", ""), *EXTRA_FOLDERS]))
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
    return path
