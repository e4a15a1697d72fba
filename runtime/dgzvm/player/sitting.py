"""One sitting with a story, from the choice of console to the last input."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from dgzvm.core.engine import Counters, Engine, OtherBuilds
from dgzvm.formats.story import StorySource, load_story
from dgzvm.player.console import Console, Leave
from dgzvm.player.folder import SaveFolder
from dgzvm.player.linear import LinearConsole
from dgzvm.player.replayed_folder import History, ReplayedFolder
from dgzvm.probes import Probes


class Sitting:
    """`name` is the default for saves. `status` is whether linear play reads out the upper window.

    The inputs in `history` are replayed first, and the player's are added to it. `stop` is polled, possibly from
    another thread, and ends the sitting when it returns true. `other_builds` lets it restore their saves.
    """

    def __init__(
        self,
        story: StorySource,
        name: str,
        *,
        saves: Path = Path(),
        plain: bool = False,
        status: bool | None = None,
        seed: int | None = None,
        limit: int | None = None,
        probes: Probes | None = None,
        history: History | None = None,
        stop: Callable[[], bool] | None = None,
        other_builds: OtherBuilds | None = None,
    ) -> None:
        loaded = load_story(story)
        self._console = _choose_console(plain, status, stop)
        if history:
            files: SaveFolder = ReplayedFolder(saves, name, self._console, history, lambda: self.counters.inputs)
        else:
            files = SaveFolder(saves, name, self._console)
        inputs = history.inputs if history else None
        self._engine = Engine(
            loaded,
            self._console,
            files,
            seed=seed,
            limit=limit,
            probes=probes,
            history=inputs,
            other_builds=other_builds,
        )

    def play(self) -> bool:
        """Returns true if the story ended, and false if the player or `stop` left it. May raise a `Fault`."""
        with suppress(Leave):
            self._console.host(self._engine, self._play)
            return True
        return False

    @property
    def counters(self) -> Counters:
        return self._engine.counters()

    def _play(self) -> None:
        self._engine.start()
        while self._engine.prompt:
            self._console.attend(self._engine)


def _at_terminal() -> bool:
    return bool(sys.stdin) and sys.stdin.isatty() and sys.stdout.isatty()


def takes_whole_screen(plain: bool) -> bool:
    return not plain and _at_terminal() and os.environ.get("TERM", "").lower() not in ("dumb", "unknown")


def _choose_console(plain: bool, status: bool | None, stop: Callable[[], bool] | None) -> Console:
    if not takes_whole_screen(plain):
        at_terminal = _at_terminal()
        return LinearConsole(at_terminal=at_terminal, reads_status=at_terminal if status is None else status, stop=stop)
    from dgzvm.player.fullscreen import FullScreenConsole  # slow to import

    return FullScreenConsole(stop)
