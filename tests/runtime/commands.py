"""Runs `dgz run` inside the test's own process."""

import io
from contextlib import redirect_stderr, redirect_stdout
from unittest.mock import patch

from dgz.cli.main import main


def dgz_run(*arguments, script=b""):
    """The exit status, the output and the errors."""
    keys = io.TextIOWrapper(io.BytesIO(script.encode() if isinstance(script, str) else script))
    with patch("sys.stdin", keys), redirect_stdout(io.StringIO()) as output, redirect_stderr(io.StringIO()) as errors:
        status = main(["run", *map(str, arguments)])
    return status, output.getvalue(), errors.getvalue()
