"""Gives every instruction its heat, from the counts where there are any and otherwise from estimates."""

from __future__ import annotations

from collections import defaultdict
from itertools import chain
from typing import Final

from dgz.counts import Counts
from dgz.zcode.calls import CallGraph
from dgz.zcode.heat.blocks import fingerprint
from dgz.zcode.heat.estimate import Estimate
from dgz.zcode.heat.flow import Block, FlowGraph
from dgz.zcode.image import Image
from dgz.zcode.instructions import Heat, Instr, Routine, Symbol

ROUNDS_OF_A_LOOP: Final = 6
MOST_RUNS: Final = 1000  # in a turn; guesses that are multiplied along chains of calls are wild
# The calls of one routine tend to come in the same turns, so the lesser ones add only this part of their shares.
INDEPENDENCE: Final = 0.3
LEAST_SHARE: Final = 0.001  # of a routine, for each that calls it
# A block with this much text counts as this much colder than it seems: a player would not want to read it every turn.
PROSE_LENGTH: Final = 20
PROSE: Final = 0.2
# Counts leave out what the scripts happened not to do. So the estimate is added to them, as this many more turns.
TURNS_OF_ESTIMATE: Final = 0.5

# The runs and the share of a `Heat`. There are too many of these to make each a named tuple.
_Figures = tuple[float, float]


class _Shape:
    """What the estimate for one routine says of one call of it."""

    def __init__(self, graph: FlowGraph, shares: dict[Block, float], image: Image) -> None:
        self.extents = graph.extents
        self.blocks: list[tuple[float, int]] = []  # the share of each, and its rounds
        for block in graph.blocks:
            share = shares.get(block, 0)
            if block.characters > PROSE_LENGTH:
                share *= PROSE
            self.blocks.append((share, ROUNDS_OF_A_LOOP if block.in_loop else 1))
        # To pass on a routine's address counts as calling it.
        self.calls: dict[str, list[_Figures]] = defaultdict(list)
        for block, share in shares.items():
            for instr in block.code:
                for arg in instr.args:
                    if type(arg) is Symbol and arg.name in image.routines:
                        self.calls[arg.name].append((share * ROUNDS_OF_A_LOOP if block.in_loop else share, share))


def assign_heat(image: Image, counts: Counts | None) -> None:
    """The image must be allocated, with its constants folded, and no routine may yet branch into another."""
    shapes: dict[str, _Shape] = {}
    successes: dict[str, float] = {}
    for name in CallGraph(image).callees_first:
        graph = FlowGraph(image.routines[name].code)
        estimate = Estimate(graph, successes, image.rare)
        shapes[name], successes[name] = _Shape(graph, estimate.shares, image), estimate.success
        graph.discard()

    entries = _entry_heats(image, shapes)
    for name, shape in shapes.items():
        runs, share = entries[name]
        heats = [Heat(runs * own_share * rounds, share * own_share) for own_share, rounds in shape.blocks]
        routine = image.routines[name]
        if counts is not None and (counted := counts.of_routine(fingerprint(routine), len(heats))):
            turns = counts.turns + TURNS_OF_ESTIMATE
            heats = [
                Heat(count.runs / turns, min(1, (count.turns + TURNS_OF_ESTIMATE * heat.share) / turns))
                for count, heat in zip(counted, heats, strict=True)
            ]
        _give(routine, shape.extents, heats)


def _entry_heats(image: Image, shapes: dict[str, _Shape]) -> dict[str, _Figures]:
    """Goes from callers to callees, and then once more for the calls that close a recursion."""
    callers: dict[str, dict[str, list[_Figures]]] = defaultdict(dict)
    entries: dict[str, _Figures] = {}
    for _ in range(2):
        for name in reversed(shapes):
            runs, share = entries[name] = (1, 1) if name == image.main else _combined(callers[name], name in image.rare)
            for called, calls in shapes[name].calls.items():
                if called != name:
                    callers[called][name] = [(runs * own_runs, share * own_share) for own_runs, own_share in calls]
    return entries


def _combined(callers: dict[str, list[_Figures]], is_rare: bool) -> _Figures:
    if is_rare or not callers:
        return 0, 0
    runs, shares = zip(*chain.from_iterable(callers.values()), strict=True)
    share = max(shares) + INDEPENDENCE * (sum(shares) - max(shares))
    share = min(1, max(share, LEAST_SHARE * len(callers)))
    return min(MOST_RUNS, max(share, sum(runs))), share


def _give(routine: Routine, extents: list[range], heats: list[Heat]) -> None:
    code = routine.code = routine.code.copy()
    for positions, heat in zip(extents, heats, strict=True):
        for position in positions:
            instr = code[position]
            assert type(instr) is Instr
            code[position] = instr.with_heat(heat)
