"""Gives every instruction its heat, from the counts where there are any and otherwise from estimates."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import Final

from dgz.counts import Counts
from dgz.zcode.calls import CallGraph
from dgz.zcode.heat.blocks import fingerprint
from dgz.zcode.heat.estimate import Estimate
from dgz.zcode.heat.flow import Block, FlowGraph
from dgz.zcode.image import Image
from dgz.zcode.instructions import Code, Heat, Label, Routine, Symbol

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


def assign_heat(image: Image, counts: Counts | None) -> None:
    """The image must be allocated, with its constants folded, and no routine may yet branch into another."""
    callees_first = CallGraph(image).callees_first
    graphs = {name: FlowGraph(image.routines[name].code) for name in callees_first}
    shares: dict[str, dict[Block, float]] = {}
    successes: dict[str, float] = {}
    for name in callees_first:
        estimate = Estimate(graphs[name], successes, image.rare)
        shares[name], successes[name] = estimate.shares, estimate.success

    entries = _entry_heats(image, graphs, shares)
    for name, graph in graphs.items():
        heats = [_estimated(block, entries[name], shares[name].get(block, 0)) for block in graph.blocks]
        routine = image.routines[name]
        if counts is not None and (counted := counts.of_routine(fingerprint(routine), len(heats))):
            turns = counts.turns + TURNS_OF_ESTIMATE
            heats = [
                Heat(count.runs / turns, min(1, (count.turns + TURNS_OF_ESTIMATE * heat.share) / turns))
                for count, heat in zip(counted, heats, strict=True)
            ]
        _give(routine, graph, heats)


def _entry_heats(image: Image, graphs: dict[str, FlowGraph], shares: dict[str, dict[Block, float]]) -> dict[str, Heat]:
    """Goes from callers to callees, and then once more for the calls that close a recursion."""
    calls = {name: list(_calls(shares[name], image)) for name in graphs}
    callers: dict[str, dict[str, list[Heat]]] = defaultdict(dict)
    entries = {}
    for _ in range(2):
        for name in reversed(graphs):
            entry = entries[name] = Heat(1, 1) if name == image.main else _combined(callers[name], name in image.rare)
            made: dict[str, list[Heat]] = defaultdict(list)
            for called, heat in calls[name]:
                made[called].append(Heat(entry.runs * heat.runs, entry.share * heat.share))
            for called, heats in made.items():
                if called != name:
                    callers[called][name] = heats
    return entries


def _calls(shares: dict[Block, float], image: Image) -> Iterator[tuple[str, Heat]]:
    """With their heat for one call of the routine. To pass on a routine's address counts as calling it."""
    for block, share in shares.items():
        for instr in block.code:
            for arg in instr.args:
                if type(arg) is Symbol and arg.name in image.routines:
                    yield arg.name, Heat(share * ROUNDS_OF_A_LOOP if block.in_loop else share, share)


def _combined(callers: dict[str, list[Heat]], is_rare: bool) -> Heat:
    heats = [heat for of_caller in callers.values() for heat in of_caller]
    if is_rare or not heats:
        return Heat(0, 0)
    shares = [heat.share for heat in heats]
    share = max(shares) + INDEPENDENCE * (sum(shares) - max(shares))
    share = min(1, max(share, LEAST_SHARE * len(callers)))
    return Heat(min(MOST_RUNS, max(share, sum([heat.runs for heat in heats]))), share)


def _estimated(block: Block, entry: Heat, share: float) -> Heat:
    if sum([len(instr.text) for instr in block.code]) > PROSE_LENGTH:
        share *= PROSE
    rounds = ROUNDS_OF_A_LOOP if block.in_loop else 1
    return Heat(entry.runs * share * rounds, entry.share * share)


def _give(routine: Routine, graph: FlowGraph, heats: list[Heat]) -> None:
    instrs = iter([i.with_heat(heat) for block, heat in zip(graph.blocks, heats, strict=True) for i in block.code])
    code: Code = [item if type(item) is Label else next(instrs) for item in routine.code]
    routine.code = code
