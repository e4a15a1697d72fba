"""Saves from every released build of a demo restore in `dgz demo`."""

import functools
import gzip
import io
import sys
import warnings
from contextlib import closing
from pathlib import Path

import pytest

from dgz.cli.main import main
from dgz.version import VERSION
from dgz.workbench.project import bundled, released
from dgzvm.formats.story import Header
from tests.project import own_stories
from tests.stories.lying.terminal import Terminal

# Made by `dgz demo` in the first release.
SAVES = Path(__file__).with_name("saves")
BOB_ACCUSED, FIRST_CELL_SHADED = SAVES / "knaves2-bob-accused.qzl", SAVES / "lying-first-cell-shaded.qzl"
KEPT = sorted(released.folder().glob("*/*.gz"))
ELSEWHERE = "saved in another release"

present_build = functools.cache(own_stories.compiled)


@pytest.fixture
def play(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))

    def run(command, name, *lines):
        if command == "demo":
            bundled.cached_story(name).store(present_build(name))
        typed = "".join(f"{line}\n" for line in lines)
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(typed.encode())))
        assert main([command, name]) == 0
        return capsys.readouterr().out

    return run


def test_this_version_has_kept_its_builds():
    assert any((released.folder() / VERSION).glob("*.gz")), "run `make keep-demos`"
    for name in bundled.build_arguments():
        if not released.is_kept(name, present_build(name)):
            warnings.warn(f"this build of {name} is not kept: run `make keep-demos` before a release", stacklevel=1)


@pytest.mark.parametrize("name", bundled.build_arguments())
def test_the_serial_is_fixed(name):
    assert present_build(name)[Header.SERIAL : Header.SERIAL + 6] == b"261225"
    assert "--override-serial" in bundled.build_arguments()[name]


def test_the_saves_of_the_first_release(play):
    assert "1 |###" in play("demo", "lying", "restore", FIRST_CELL_SHADED).split(ELSEWHERE)[1]
    restored = play("demo", "knaves2", "restore", BOB_ACCUSED, "look").split(ELSEWHERE)[1]
    assert "hard 8 seed 5" in restored and "Bob [guilty] says" in restored


@pytest.mark.parametrize("path", KEPT, ids=lambda path: path.name)
def test_a_save_of_any_day_restores_and_can_be_saved_again(play, path):
    name = path.name.rsplit("-", 2)[0]
    story = bytearray(gzip.decompress(path.read_bytes()))
    story[Header.SERIAL : Header.SERIAL + 6] = b"310109"
    Path("old.z8").write_bytes(story)
    move = "new 4 4 seed 3" if name == "lying" else "new easy 5 seed 3"
    position = play("run", "old.z8", move, "hint", "save", "old", "look").rsplit("> look", 1)[1]
    assert play("demo", name, "restore", "old", "save", "again", "look").endswith(position)
    assert play("demo", name, "restore", "again", "look").endswith(position)


def test_a_new_save_leads_back_to_the_present_build(play):
    lines = ["new easy 4 4 seed 1", "save", "new", "restore", FIRST_CELL_SHADED, "restore", "new", "look"]
    played = play("demo", "lying", *lines)
    assert played.count(ELSEWHERE) == 1 and '"new easy 4 4 seed 1"' in played.rsplit("> look", 1)[1]


def test_a_save_that_cannot_be_restored_leaves_the_game_as_it_was(play):
    damaged = bytearray(FIRST_CELL_SHADED.read_bytes())
    damaged[100] ^= 1
    Path("damaged.qzl").write_bytes(damaged)
    played = play("demo", "lying", "new easy 4 4 seed 1", "restore", "damaged", "restore", BOB_ACCUSED, "look")
    assert "it is damaged" in played and "saved from another story" in played and ELSEWHERE not in played
    assert '"new easy 4 4 seed 1"' in played.rsplit("> look", 1)[1]


def test_the_board_in_place_gives_way_to_the_restored_story(play):
    play("demo", "lying")
    Path("lying.qzl").write_bytes(FIRST_CELL_SHADED.read_bytes())
    with closing(Terminal([sys.executable, "-m", "dgz", "demo", "lying"], 80, 50)) as terminal:
        terminal.provoke("restore", "Restore from [lying.qzl]: ").press_enter()
        assert any(row.startswith(" 1 |###") for row in terminal.rows)
        assert "3 by 3, seed 5" in terminal.type("new 3 3 seed 5").rows[0]


def test_keeping_a_build_never_replaces_another(tmp_path, monkeypatch):
    monkeypatch.setattr(released, "folder", lambda: tmp_path)
    story = gzip.decompress(KEPT[0].read_bytes())
    assert not released.is_kept("demo", story)
    assert released.keep("demo", story) == released.keep("demo", story)
    with pytest.raises(released.Clash):
        released.keep("demo", story[:-1] + b"?")
    assert released.is_kept("demo", story)
