import re
import subprocess

import pytest

from tests.stories.lying import boards
from tests.stories.lying.boards import ilp
from tests.stories.lying.player import story
from tests.tools import need

# Players keep seeds: these boards must never change.
KEPT = {
    "new 4 5 seed 0": "5/4/alag0o62j03h0h1102g2h",
    "new 6 6 seed 77": "6/6/kkkkaa01o3u31g1i2g11g2g32j1h2211g12h2h2g",
    "new 10 10 seed 16383": (
        "10/10/4g90m1cip5ib4mhd2q003gseshs03esf3g0011h2j2i1g3h2i11g2k110j3h11h11112i2h0i11h2g11g0h2h1g22h21h2g3h1101l"
    ),
}


@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (1, 10), (10, 1), (2, 2), (2, 7), (3, 3), (5, 4), (7, 8)])
def test_a_new_board_has_exactly_one_solution(player, rows, columns):
    player.type(f"new {rows} {columns} seed {rows * columns}")
    board = player.board()
    assert (board.rows, board.columns) == (rows, columns)
    assert player.solve() == 1
    assert ilp.solve(board, "cuts") == [boards.shading(player.rows())]


@pytest.mark.parametrize("command", KEPT)
def test_seeds_keep_their_boards(player, command):
    player.type(command)
    board = player.board()
    assert board == boards.formats.read("?usoone/" + KEPT[command])
    assert len(ilp.solve(board, "cuts")) == 1


def test_a_board_without_a_seed_tells_its_seed_and_owes_nothing_to_earlier_play(player):
    (command,) = re.findall(r'"(new 5 5 seed \d+)"', player.type("solve", "new 3 6", "hint", "new 5 5"))
    board = player.board()
    player.restart().type(command)
    assert player.board() == board


@pytest.mark.parametrize("interpreter", [["dfrotz", "-m", "-q"], ["zvm"]], ids=lambda command: command[0])
def test_other_interpreters_make_the_same_board(interpreter, tmp_path):
    path = tmp_path / "lying.z8"
    path.write_bytes(story())
    command = [need(interpreter[0]), *interpreter[1:], path]
    played = subprocess.run(
        command, input="new 6 6 seed 77\nexport\nquit\n", capture_output=True, text=True, timeout=60
    )
    board = boards.formats.read("?usoone/" + KEPT["new 6 6 seed 77"])
    assert " ".join(boards.text(board).split()) in " ".join(played.stdout.split())
