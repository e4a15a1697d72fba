import io
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import pytest

from dgz.cli.main import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("DGZ_TRACEBACK", "1")


@pytest.fixture
def dgz():
    """Runs a command line in this process."""

    def run(line, *more, keys="", entry=main):
        stdin = io.TextIOWrapper(io.BytesIO(keys.encode()))
        with patch("sys.stdin", stdin), redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
            status = entry([*line.split(), *map(str, more)])
        return Outcome(status, out.getvalue(), err.getvalue())

    return run


@pytest.fixture
def source():
    """Writes a.dg, with the text from its first line on."""

    def write(text, name="a.dg"):
        Path(name).write_text(text.strip("\n") + "\n(library version)\n", encoding="utf-8")

    return write
