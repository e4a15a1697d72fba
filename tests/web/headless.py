"""Plays stories on the page's interpreter under Node, and on dgzvm in the same way."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from dgzvm import Files, LimitReached, Machine
from tests.tools import need

RUNNER = Path(__file__).with_name("headless.js")


class Game(NamedTuple):
    story: bytes
    lines: list[str]
    seed: int = 1
    limit: int = 20_000_000  # instructions
    can_save: bool = False  # if so, each save can be restored once


class Result(NamedTuple):
    transcript: str
    status: list[str]  # its words
    waiting: str | None


class _OneSave(Files):
    def __init__(self, can_save):
        self.can_save, self.saved = can_save, None

    def read(self, kind, name="", ask=True):
        saved, self.saved = self.saved, None
        return saved

    def write(self, kind, data, name="", ask=True):
        self.saved = data if self.can_save else None
        return self.can_save

    def start_log(self, kind):
        return lambda text: None


def on_dgzvm(game):
    """The result and the commands of the links that are left, or None if the game runs past its limit."""
    machine = Machine(game.story, seed=game.seed, limit=game.limit, strict=True, files=_OneSave(game.can_save))
    try:
        machine.play(game.lines)
    except LimitReached:
        return None
    return Result(machine.transcript, machine.status.split(), machine.waiting), [link.command for link in machine.links]


def in_javascript(games):
    """For each game, the result and the commands of all the links that it has made."""
    return [_read(result) for result in raw_results(games)]


def raw_results(games):
    with tempfile.TemporaryDirectory() as folder:
        paths = {story: Path(folder, f"{at}.z8") for at, story in enumerate({game.story for game in games})}
        for story, path in paths.items():
            path.write_bytes(story)
        orders = json.dumps([game._replace(story=str(paths[game.story]))._asdict() for game in games])
        done = subprocess.run([need("node"), RUNNER], input=orders.encode(), capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)


def _read(result):
    status = [word for line in result["status"].split("\n") for word in line[:80].split()]
    waiting = {"nothing": None}.get(kind := result.get("waiting", "more time"), kind)
    return Result(result["transcript"], status, waiting), [" ".join(each.split()) for each in result["commands"]]
