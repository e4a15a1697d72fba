"""Charges the cycles and page faults of one run on a Commodore 64 to the turns and the rules that caused them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from dgz.workbench.debugmap import DebugMap
from dgz.workbench.measure.c64_costs import Model
from dgz.workbench.scripts import Ending, play_script
from dgzvm import Machine
from dgzvm.formats.story import load_story


class Cost(NamedTuple):
    cycles: int
    page_faults: int


@dataclass
class MachineProfile:
    """The counters are by address."""

    cycles: Counter[int] = field(default_factory=Counter)
    page_faults: Counter[int] = field(default_factory=Counter)
    turns: list[Cost] = field(default_factory=list)
    ending: Ending = Ending(0)


def profile_on_c64(
    zcode: bytes, debug_map: DebugMap | None, script: Sequence[str], seed: int, turn_limit: int, only_turn: int | None
) -> MachineProfile:
    """With a debug map, what support code and shared code cost is charged to the rule that called them."""
    found = MachineProfile()
    in_rules = debug_map.in_rules(len(zcode)) if debug_map else b"\1" * len(zcode)
    payer = cycles_paid = faults_paid = 0

    def settle(next_address: int) -> None:
        nonlocal payer, cycles_paid, faults_paid
        found.cycles[payer] += model.cycles - cycles_paid
        cycles_paid = model.cycles
        if model.page_faults > faults_paid:
            found.page_faults[payer] += model.page_faults - faults_paid
            faults_paid = model.page_faults
        if in_rules[next_address]:
            payer = next_address

    starts = []

    def before_turn(turn: int) -> None:
        settle(payer)
        starts.append(Cost(model.cycles, model.page_faults))
        if turn == only_turn:
            found.cycles.clear()
            found.page_faults.clear()

    model = Model(load_story(zcode), before_instruction=settle)
    machine = Machine(zcode, seed=seed, probes=model.probes)
    found.ending = play_script(machine, script[:only_turn], turn_limit, before_turn)
    settle(payer)
    ends = [*starts[1:], Cost(model.cycles, model.page_faults)]
    found.turns = [
        Cost(end.cycles - start.cycles, end.page_faults - start.page_faults)
        for start, end in zip(starts, ends, strict=True)
    ]
    found.cycles = +found.cycles
    return found
