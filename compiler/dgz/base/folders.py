"""Where dgz keeps files of its own."""

import os
import sys
from pathlib import Path


def cache_folder() -> Path:
    """It may not exist yet. Raises RuntimeError if the user has no home folder."""
    base = os.environ.get("XDG_CACHE_HOME", "")
    if not os.path.isabs(base) and sys.platform == "win32":
        base = os.environ.get("LOCALAPPDATA", "")
    return (Path(base) if os.path.isabs(base) else Path.home() / ".cache") / "dgz"
