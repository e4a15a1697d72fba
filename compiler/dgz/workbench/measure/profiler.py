"""Counts every instruction and every heap word of one run, and charges each to the rule that caused it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from dgz.workbench.debugmap import DebugMap
from dgz.workbench.scripts import Ending, play_script
from dgz.workbench.target import Target
from dgzvm import Machine
from dgzvm.probes import Probes


@dataclass
class Profile:
    """The counters are by address. What support code does is charged to the instruction that called it."""

    executions: Counter[int] = field(default_factory=Counter)
    support: Counter[int] = field(default_factory=Counter)
    heap_words: Counter[int] = field(default_factory=Counter)
    turns: list[int] = field(default_factory=list)  # the instructions of each
    ending: Ending = Ending(0)


class _Meter(defaultdict[int, int]):
    """Stands in for the interpreter's table of counts, to see the instructions in the order in which they run."""

    def __init__(self, in_rules: bytearray) -> None:
        super().__init__(int, dict.fromkeys(range(len(in_rules)), 0))
        self.in_rules = in_rules
        self.payer = 0  # the latest instruction of a rule
        self.clear_counts()

    def clear_counts(self) -> None:
        self.executions, self.support, self.heap_words = ([0] * len(self.in_rules) for _ in range(3))

    def __setitem__(self, address: int, count: int) -> None:
        self.executions[address] += count
        if self.in_rules[address]:
            self.payer = address
        else:
            self.support[self.payer] += count


def profile(
    target: Target, debug_map: DebugMap, script: Sequence[str], seed: int, turn_limit: int, only_turn: int | None
) -> Profile:
    probes = Probes(count_executions=True)
    probes.executions = meter = _Meter(debug_map.in_rules(len(target.zcode)))
    _charge_growth(probes, meter, target.variable("heap"), target.heap_top, -1)
    _charge_growth(probes, meter, target.variable("heap_floor"), target.heap_bottom, 1)
    machine = Machine(target.zcode, seed=seed, probes=probes)
    starts: list[int] = []

    def before_turn(turn: int) -> None:
        starts.append(machine.counters.instructions)
        if turn == only_turn:
            meter.clear_counts()

    ending = play_script(machine, script[:only_turn], turn_limit, before_turn)
    turns = [end - start for start, end in zip(starts, [*starts[1:], machine.counters.instructions], strict=True)]
    return Profile(_counter(meter.executions), _counter(meter.support), _counter(meter.heap_words), turns, ending)


def _charge_growth(probes: Probes, meter: _Meter, variable: int, level: int, direction: int) -> None:
    def moved(value: int, address: int) -> None:
        nonlocal level
        meter.heap_words[meter.payer] += max(0, (value - level) * direction)
        level = value

    probes.watch(variable, moved)


def _counter(counts: list[int]) -> Counter[int]:
    return Counter({address: count for address, count in enumerate(counts) if count})
