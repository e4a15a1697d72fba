import itertools
import subprocess
import sys

import pytest
from hypothesis import given, settings

from tests.stories.lying import boards
from tests.stories.lying.boards import ARTICLE, ARTICLE_ROWS, formats, ilp

CLEAN = boards.text(ARTICLE)
SOLVED = ARTICLE_ROWS + "exactly one solution\n"


def every_solution(board):
    blanks = [cell for cell in board.regions if cell not in board.clues]
    choices = (itertools.combinations(blanks, count) for count in range(len(board.regions) // 2 + 2))
    return [shaded for shaded in map(frozenset, itertools.chain(*choices)) if boards.is_solution(board, shaded)]


@pytest.mark.parametrize("connect", ["distances", "cuts"])
@settings(max_examples=40)
@given(board=boards.small_boards(4))
def test_it_agrees_with_trying_every_shading(connect, board):
    found, expected = ilp.solve(board, connect), every_solution(board)
    assert len(set(found)) == min(len(expected), 2)
    assert set(found) <= set(expected)


def test_the_articles_method_solves_the_articles_board_from_its_address():
    run = subprocess.run([sys.executable, boards.SCRIPT, boards.ARTICLE_ADDRESS], capture_output=True, text=True)
    assert (run.returncode, run.stdout, run.stderr) == (0, SOLVED, "")


def test_distances_need_no_cuts(monkeypatch):
    monkeypatch.delattr(ilp.Model, "_cut")
    assert ilp.solve(formats.read("2 3  1 1 1 1 1 1  0 . . . . 3"), "distances") != []
    assert ilp.solve(formats.read("1 3  1 1 2  0 . 0"), "distances") == []


def test_the_bottom_left_cell_may_be_shaded_and_distances_may_pass_30():
    board = formats.read("1 40" + " 1" * 40 + " . 1 4" + " 0" * 37)
    assert ilp.solve(board, "distances") == [{(1, 1)}]


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace(" ", "\t").encode(),
        ("\n \n" + CLEAN.replace("\n", " \n\n")).encode(),
        CLEAN.replace("\n\n", "\n").rstrip().encode(),
        (boards.ARTICLE_ADDRESS + "\r\n").encode("utf-8-sig"),
    ],
    ids=["CRLF", "CR", "BOM", "UTF-16", "tabs", "blank lines", "no blank line", "address"],
)
def test_files_as_people_save_them(data, tmp_path, capsys):
    path = tmp_path / "article.board"
    path.write_bytes(data)
    assert ilp.main([str(path), "--connect", "cuts"]) == 0
    assert capsys.readouterr().out == SOLVED


@pytest.mark.parametrize(
    ("text", "output"), [("1 1 1 0", "no solution\n"), ("1 3 1 1 1 . 0 .", "more than one solution\n")]
)
def test_other_verdicts(text, output, tmp_path, capsys):
    (tmp_path / "b").write_text(text)
    assert ilp.main([str(tmp_path / "b")]) == 0
    assert capsys.readouterr().out.endswith(output)


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (None, "b.board: No such file"),
        (b"1 2\n1 1\n\n. 7\n", "b.board: line 4: row 1, column 2 needs a clue from 0 to 4 or a dot, not '7'"),
        (b"\xff\x1b[2J\x00 2", "b.board: line 1: the size comes first"),
        (b"1 " * 600_000, "b.board: the file is past the limit of 1,048,576 bytes"),
    ],
    ids=["missing", "bad clue", "binary", "huge"],
)
def test_a_bad_file_gets_one_line(data, complaint, tmp_path, capsys):
    path = tmp_path / "b.board"
    if data is not None:
        path.write_bytes(data)
    assert ilp.main([str(path)]) == 2
    output, errors = capsys.readouterr()
    assert complaint in errors
    assert output == ""
    assert errors.removesuffix("\n").isprintable()


def test_without_highs_it_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "highspy", None)
    assert ilp.main([boards.ARTICLE_ADDRESS]) == 2
    assert "pip install highspy" in capsys.readouterr().err
