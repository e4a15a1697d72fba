"""Boards for the tests, and the integer program, which lies beside the story and is not installed."""

import importlib
import itertools
import sys
from dataclasses import replace

from hypothesis import strategies as st

from tests.tools import ROOT

SCRIPT = ROOT / "stories/lying_ilp.py"
sys.path.append(str(SCRIPT.parent))
formats = importlib.import_module("lying.reference.board")
ilp = importlib.import_module("lying.reference.ilp")

# From "ILP Part 85 - Lying riddle", an article in the blog Random IT Utensils.
ARTICLE_ADDRESS = (
    "https://puzz.link/p?usoone/10/10/88ohh34284g98agl1a7o003vs0000fvgu000g677727bg7c888d7bh1c83cgdg88cp1c628cdnc77c"
)
ARTICLE = formats.read(ARTICLE_ADDRESS)
ARTICLE_ROWS = """\
#...#.#...
.......#..
#.#.#.#.#.
...#.#....
#.#....#.#
...#.#..#.
#.#.#.#...
.......#.#
#.#..#....
...#..#.#.
"""


def cells(rows, columns):
    return list(itertools.product(range(1, rows + 1), range(1, columns + 1)))


def text(board):
    """The .board form."""
    parts = [
        "".join(
            " ".join(str(values.get((row, column), ".")) for column in range(1, board.columns + 1)) + "\n"
            for row in range(1, board.rows + 1)
        )
        for values in (board.regions, board.clues)
    ]
    return f"{board.rows} {board.columns}\n" + "\n".join(parts)


def address(board):
    """A puzz.link address that spells out each blank."""
    body = ""
    for down, right in (0, 1), (1, 0):
        bits = "".join(
            "01"[region != board.regions[row + down, column + right]]
            for (row, column), region in board.regions.items()
            if (row + down, column + right) in board.regions
        )
        digits = [int(bits[start : start + 5].ljust(5, "0"), 2) for start in range(0, len(bits), 5)]
        body += "".join("0123456789abcdefghijklmnopqrstuv"[digit] for digit in digits)
    body += "".join(str(board.clues.get(cell, "g")) for cell in board.regions)
    return f"https://puzz.link/p?usoone/{board.columns}/{board.rows}/{body}"


def shading(rows):
    lines = enumerate(rows.split(), 1)
    return frozenset((row, column) for row, line in lines for column, mark in enumerate(line, 1) if mark == "#")


def shaded_sides(board, cell, shaded):
    return len(shaded.intersection(board.sides(cell)))


def is_sound_shading(board, shaded):
    unshaded = [cell for cell in board.regions if cell not in shaded]
    touching = any(shaded_sides(board, cell, shaded) for cell in shaded)
    return not touching and len(list(formats.areas(unshaded, board.sides))) == 1


def is_solution(board, shaded):
    """The rules, stated directly."""
    liars = [board.regions[cell] for cell, clue in board.clues.items() if shaded_sides(board, cell, shaded) != clue]
    one_each = sorted(liars) == sorted(set(board.regions.values()))
    return one_each and shaded.isdisjoint(board.clues) and is_sound_shading(board, shaded)


def planted(rows, columns, random, density):
    """A board with ragged regions and at least one solution. `density` is the share of honest clues kept."""
    order = random.sample(cells(rows, columns), rows * columns)
    blank = formats.Board(rows, columns, dict.fromkeys(cells(rows, columns), 0), {})
    shaded = frozenset()
    for cell in order:
        if not shaded_sides(blank, cell, shaded) and is_sound_shading(blank, shaded | {cell}):
            shaded |= {cell}
    unshaded = [cell for cell in order if cell not in shaded]
    liars = random.sample(unshaded, random.randint(1 + len(unshaded) // 8, 1 + len(unshaded) // 3))
    regions = {cell: number for number, cell in enumerate(liars, 1)}
    while len(regions) < len(order):
        for cell in order:
            if cell not in regions and (near := [regions[side] for side in blank.sides(cell) if side in regions]):
                regions[cell] = random.choice(near)
    clues = {cell: shaded_sides(blank, cell, shaded) for cell in unshaded if cell in liars or random.random() < density}
    for cell in liars:
        clues[cell] = random.choice([clue for clue in range(5) if clue != clues[cell]])
    return formats.Board(rows, columns, dict(sorted(regions.items())), dict(sorted(clues.items())))


def mutated(board, random):
    """Changes, adds or removes one clue."""
    cell = random.choice(list(board.regions))
    clues = dict(board.clues)
    if cell in clues and len(board.clues_by_region()[board.regions[cell]]) > 1 and random.random() < 0.6:
        del clues[cell]
    else:
        clues[cell] = random.randrange(5)
    return replace(board, clues=dict(sorted(clues.items())))


@st.composite
def small_boards(draw, longest):
    random = draw(st.randoms(use_true_random=True))
    rows, columns = (draw(st.sampled_from(range(longest, 0, -1))) for _ in range(2))
    board = planted(rows, columns, random, draw(st.sampled_from([0.7, 0.4, 1, 0.1])))
    for _ in range(draw(st.integers(0, 2))):
        board = mutated(board, random)
    return board
