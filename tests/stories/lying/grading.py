"""Grades a board by plain sets and flood fills, with nothing in common with the story's solver.

A position maps each decided cell to True, if it is shaded or lying, or to False.
"""

import itertools

from tests.stories.lying.boards import is_sound_shading


class Contradiction(Exception):
    pass


def deductions(board, position):
    """What each rule says on its own. It may say something of a decided cell, and may contradict it."""
    shaded = frozenset(cell for cell, state in position.items() if state and cell not in board.clues)
    if not is_sound_shading(board, shaded):
        raise Contradiction
    for cell in board.regions:
        if cell not in position and cell not in board.clues and not is_sound_shading(board, shaded | {cell}):
            yield cell, False
    for clue, number in board.clues.items():
        free = [side for side in board.sides(clue) if side not in position and side not in board.clues]
        seen = len(shaded.intersection(board.sides(clue)))
        ways = [(seen + sum(way) != number, *way) for way in itertools.product([False, True], repeat=len(free))]
        ways = [way for way in ways if way[0] == position.get(clue, way[0])]
        if not ways:
            raise Contradiction
        for cell, states in zip([clue, *free], zip(*ways, strict=True), strict=True):
            if len(set(states)) == 1:
                yield cell, states[0]
    for clues in board.clues_by_region().values():
        for clue in clues:
            others = [position.get(other) for other in clues if other != clue]
            if True in others:
                yield clue, False
            elif None not in others:
                yield clue, True


def deduced(board, position):
    position = dict(position)
    while True:
        known = len(position)
        for cell, state in list(deductions(board, position)):
            if position.setdefault(cell, state) != state:
                raise Contradiction
        if len(position) == known:
            return position


def is_refuted(board, position):
    try:
        deduced(board, position)
    except Contradiction:
        return True
    return False


def rounds_of_suppositions(board):
    """How many rounds solve the board, if each tries every supposition from one position."""
    position = deduced(board, {})
    rounds = 0
    while undecided := [cell for cell in board.regions if cell not in position]:
        suppositions = itertools.product(undecided, [False, True])
        learnt = {cell: not state for cell, state in suppositions if is_refuted(board, position | {cell: state})}
        assert learnt, "the board needs guessing"
        position = deduced(board, position | learnt)
        rounds += 1
    return rounds
