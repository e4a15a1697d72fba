"""Runs a command of dgz that serves a page."""

import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def serving(arguments, folder):
    """Gives the page's address. Ctrl-C must end the command quietly."""
    command = [sys.executable, "-m", "dgz", *arguments, "--port", "0", "--no-browser"]
    environment = os.environ | {"XDG_CACHE_HOME": str(folder / "cache"), "DGZ_VERIFY": "0"}
    with subprocess.Popen(
        command,
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a job in the background ignores it
    ) as process:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/", process.stdout.readline())
            assert address, process.stderr.read()
            yield address[0]
            process.send_signal(signal.SIGINT)
            assert "Traceback" not in process.communicate(timeout=30)[1]
            assert process.returncode == 0
        finally:
            process.kill()
