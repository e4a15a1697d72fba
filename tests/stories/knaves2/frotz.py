"""Plays knaves2 on Frotz, which is some thirty times as fast as dgzvm."""

import re
import subprocess
import tempfile
from pathlib import Path

from tests.tools import need

# Scrolling a screen of the usual height would take as long as making a classic puzzle.
SCREEN = ["-w", "80", "-h", "4"]
SECONDS = 1800  # many times what a batch of the proof takes on a busy machine


class DoesNotFit(Exception):
    pass


def answers(story, commands):
    """The answer to each command, on one line. Raises DoesNotFit if a heap or the stack overflows.

    A command must be narrower than the screen.
    """
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "story.z8").write_bytes(story)
        done = subprocess.run(
            [need("dfrotz"), "-m", "-q", "-Z", "3", *SCREEN, "story.z8"],
            input="\n".join([*commands, "quit", ""]),
            cwd=folder,
            env={"LC_ALL": "C.UTF-8"},
            capture_output=True,
            encoding="utf-8",
            timeout=SECONDS,
        )
    _opening, *turns = (" ".join(turn.split()) for turn in re.split(r"\n>", done.stdout))
    for command, answer in zip(commands, turns, strict=False):
        if "needed more memory" in answer:
            raise DoesNotFit(f"`{command}` ran out of memory: {answer[-100:]}")
    if done.returncode or turns[len(commands) :] != ["The court is adjourned."]:
        raise DoesNotFit(f"Frotz stopped at command {len(turns)} after `{commands[0]}`: {done.stderr.strip()}")
    return turns[:-1]
