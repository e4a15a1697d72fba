"""Solves a lying riddle as an integer program, on HiGHS, and tells whether the solution is the only one.

The model is that of "ILP Part 85 - Lying riddle" in the blog Random IT Utensils: a binary for each shaded cell
and each liar, and a distance for each cell that shows the unshaded cells to be connected. docs/lying.md has
the constraints. Prints the shading as a .solution file has it, and then the verdict.
"""

import argparse
import importlib
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Final

from lying.reference.board import Board, BoardError, Cell, areas, decode, is_address, read

VERDICTS: Final = ("no solution", "exactly one solution", "more than one solution")
LARGEST_FILE: Final = 1 << 20
UNBOUNDED: Final = float("inf")
# Past this many cells, distances take many seconds, and cuts under a second.
MOST_CELLS_FOR_DISTANCES: Final = 100

Shading = frozenset[Cell]
Terms = Iterable[tuple[int, float]]  # variables with their coefficients


class SolverError(RuntimeError):
    pass


class Program:
    """An integer program without an objective."""

    def __init__(self) -> None:
        highspy = importlib.import_module("highspy")  # optional, and slow to load

        self._status = highspy.HighsModelStatus
        self._integer = highspy.HighsVarType.kInteger
        self._highs = highspy.Highs()
        self._highs.setOptionValue("output_flag", False)

    def skip_presolve(self) -> None:
        self._highs.setOptionValue("presolve", "off")

    def variable(self, most: int = 1) -> int:
        index: int = self._highs.getNumCol()
        self._highs.addVar(0, most)
        self._highs.changeColIntegrality(index, self._integer)
        return index

    def require(self, least: float, terms: Terms, most: float) -> None:
        pairs = list(terms)
        self._highs.addRow(least, most, len(pairs), [index for index, _ in pairs], [factor for _, factor in pairs])

    def solve(self) -> list[float] | None:
        self._highs.run()
        status = self._highs.getModelStatus()
        if status == self._status.kInfeasible:
            return None
        if status != self._status.kOptimal:
            raise SolverError(f"HiGHS stopped without an answer: {self._highs.modelStatusToString(status)}")
        return list(self._highs.getSolution().col_value)


class Model:
    """The rules of one board. Connectivity comes from `add_distances`, or else from cuts as they are needed."""

    def __init__(self, board: Board) -> None:
        self.board = board
        self.program = Program()
        self.shaded = {cell: self.program.variable(0 if cell in board.clues else 1) for cell in board.regions}
        self.edges = [(cell, side) for cell in board.regions for side in board.sides(cell) if cell < side]
        for edge in self.edges:
            self.program.require(0, self._count(edge), 1)
        lying = {cell: self._add_clue(cell) for cell in board.clues}
        for clues in board.clues_by_region().values():
            self.program.require(1, [(lying[cell], 1) for cell in clues], 1)
        for cell in board.regions:
            if len(board.regions) > 3:  # on a smaller board, one cell can be all that is unshaded
                self._forbid(board.sides(cell))

    def _count(self, cells: Iterable[Cell]) -> list[tuple[int, float]]:
        return [(self.shaded[cell], 1) for cell in cells]

    def _forbid(self, cells: list[Cell]) -> None:
        """Not all of these are shaded."""
        self.program.require(-UNBOUNDED, self._count(cells), len(cells) - 1)

    def _add_clue(self, cell: Cell) -> int:
        """Returns the variable that says whether the clue lies. A liar has either too few or too many."""
        clue, sides = self.board.clues[cell], self.board.sides(cell)
        lying, too_few, too_many = (self.program.variable() for _ in range(3))
        self.program.require(0, [(too_few, 1), (too_many, 1), (lying, -1)], 0)
        self.program.require(clue, [*self._count(sides), (too_few, clue), (too_many, -1)], UNBOUNDED)
        self.program.require(-UNBOUNDED, [*self._count(sides), (too_few, 1), (too_many, clue - len(sides))], clue)
        return lying

    def add_distances(self) -> None:
        """Unshaded neighbours differ by one in their distance from a root, and all but the root have a nearer one."""
        self.program.skip_presolve()  # HiGHS 1.16's presolve finds these rows infeasible on some sound boards
        root = next(iter(self.board.clues))  # a numbered cell, since no other is sure to be unshaded
        far = len(self.board.regions)
        distance = {cell: self.program.variable(0 if cell == root else far) for cell in self.shaded}
        steps_nearer: dict[Cell, list[tuple[int, float]]] = {cell: [] for cell in self.shaded}
        for one, other in self.edges:
            falls, rises = self.program.variable(), self.program.variable()
            steps_nearer[one].append((falls, 1))
            steps_nearer[other].append((rises, 1))
            self.program.require(1, [(falls, 1), (rises, 1), *self._count([one, other])], 1)
            for sign in 1, -1:
                gap = [(distance[one], sign), (distance[other], -sign), (falls, -sign), (rises, sign)]
                self.program.require(-UNBOUNDED, [*gap, (self.shaded[one], -far), (self.shaded[other], -far)], 0)
        for cell, steps in steps_nearer.items():
            if cell != root:
                self.program.require(1, [*steps, (self.shaded[cell], 1)], UNBOUNDED)

    def next_shading(self) -> Shading | None:
        """A solution that has not been returned before."""
        while (values := self.program.solve()) is not None:
            shading = frozenset(cell for cell, index in self.shaded.items() if values[index] > 0.5)
            parts = list(areas((cell for cell in self.shaded if cell not in shading), self.board.sides))
            if len(parts) == 1:
                changes = [(index, -1 if cell in shading else 1) for cell, index in self.shaded.items()]
                self.program.require(1 - len(shading), changes, UNBOUNDED)
                return shading
            self._cut(parts)
        return None

    def _cut(self, parts: list[list[Cell]]) -> None:
        """Forbids each wall that parts two unshaded areas."""
        for part in parts:
            inside = set(part)
            for rest in areas((cell for cell in self.shaded if cell not in inside), self.board.sides):
                wall = [cell for cell in rest if not inside.isdisjoint(self.board.sides(cell))]
                if len(wall) < len(rest):
                    self._forbid(wall)


def solve(board: Board, connect: str | None = None) -> list[Shading]:
    """No solution, the only one, or two of several. `connect` is "distances" or "cuts"; None goes by size."""
    model = Model(board)
    if connect == "distances" or (connect is None and len(board.regions) <= MOST_CELLS_FOR_DISTANCES):
        model.add_distances()
    found: list[Shading] = []
    while len(found) < 2 and (shading := model.next_shading()) is not None:
        found.append(shading)
    return found


def rows(board: Board, shading: Shading) -> str:
    """The text of a .solution file."""
    return "".join(
        "".join("#" if (row, column) in shading else "." for column in range(1, board.columns + 1)) + "\n"
        for row in range(1, board.rows + 1)
    )


def load(source: str) -> Board:
    if is_address(source):
        return read(source)
    with sys.stdin.buffer if source == "-" else Path(source).open("rb") as file:
        data = file.read(LARGEST_FILE + 1)
    if len(data) > LARGEST_FILE:
        raise BoardError(f"the file is past the limit of {LARGEST_FILE:,} bytes")
    return read(decode(data))


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="The exit status is 0 for any verdict, and 2 if there is none."
    )
    parser.add_argument("board", help="a .board file, a puzz.link address, a file with one, or - for standard input")
    parser.add_argument(
        "--connect",
        choices=["distances", "cuts"],
        help="how the unshaded cells are kept connected: by the article's distances (the default up to "
        f"{MOST_CELLS_FOR_DISTANCES} cells), or by forbidding each wall that turns up, which is much faster",
    )
    options = parser.parse_args(arguments)
    try:
        board = load(options.board)
        found = solve(board, options.connect)
    except OSError as error:
        complaint = f"{options.board}: {error.strerror}"
    except BoardError as error:
        complaint = str(error) if is_address(options.board) else f"{options.board}: {error}"
    except ImportError:
        complaint = "HiGHS is not installed. Run: python -m pip install highspy"
    except SolverError as error:
        complaint = str(error)
    except KeyboardInterrupt:
        return 130
    else:
        print(rows(board, found[0]) if found else "", VERDICTS[len(found)], sep="")
        return 0
    print(f"{parser.prog}: {complaint}", file=sys.stderr)
    return 2
