"""Drops code whose whole future is the same as that of other code, in its own routine or in one shortly before it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from typing import Final, NamedTuple

from dgz.zcode.image import Image
from dgz.zcode.instructions import Code, Instr, Label, Routine
from dgz.zcode.link.memory import MOST_LOOSE_BYTES
from dgz.zcode.opcodes import ENDS_FLOW
from dgz.zcode.shrink.heat import Heat
from dgz.zcode.shrink.measure import JUMP_BYTES, Measure

# In estimated bytes, of which none stands for more than two real ones. A jump reaches 32,768, and a branch 8,192.
# The linker may put its loose tables in between.
JUMP_REACH: Final = (0x8000 - MOST_LOOSE_BYTES) // 2
BRANCH_REACH: Final = 7000
HEADER_AND_PADDING: Final = 4


class _Tail(NamedTuple):
    owner: _Body
    position: int
    address: int


def merge_tails(image: Image, heat: Heat, measure: Measure) -> None:
    """Afterwards a routine may use the labels of its `hosts`, so the routines must stay in their order."""
    futures: dict[Hashable, int] = {}
    latest: dict[int, _Tail] = {}
    bodies = []
    address = 0
    for name, routine in image.routines.items():
        body = _Body(routine, heat.of(name, routine.code), futures, measure)
        bodies.append(body)
        body.merge(latest, address)
        address += HEADER_AND_PADDING
        for position, size in enumerate(body.sizes):
            if body.is_kept(position):
                if position in body.futures:
                    latest[body.futures[position]] = _Tail(body, position, address)
                address += size
            elif position in body.replaced:
                address += JUMP_BYTES
    for body in bodies:
        body.routine.code, body.routine.hosts = body.rewritten(), list(body.hosts)


class _Body:
    """One routine as a list of instructions, in which a position stands for the labels before it too."""

    def __init__(self, routine: Routine, heat: list[float], futures: dict[Hashable, int], measure: Measure) -> None:
        self.routine = routine
        self.code: list[Instr] = []
        self.heat: list[float] = []
        self.positions: dict[Label | None, int] = {}
        for item, price in zip(routine.code, heat, strict=True):
            if isinstance(item, Label):
                self.positions[item] = len(self.code)
            else:
                self.code.append(item)
                self.heat.append(price)
        self.sizes = list(map(measure.size, self.code))
        self.arrivals = Counter([self.positions[i.target] for i in self.code if i.target in self.positions])
        self.labels: dict[int, Label] = {}
        self.hosts: dict[str, None] = {}
        self.dead: set[int] = set()
        self.replaced: dict[int, Label] = {}
        self.futures: dict[int, int] = {}  # equal numbers mean equal behaviour; jumps have none
        self.jumps = [0] * (len(self.code) + 1)  # how many are executed from here on, if no branch is taken
        self._number(futures)

    def _number(self, numbers: dict[Hashable, int]) -> None:
        code, jumps = self.code, self.jumps
        futures: list[Hashable] = [None] * (len(code) + 1)
        for position in reversed(range(len(code))):
            instr = code[position]
            there = self.positions.get(instr.target, position)
            taken = futures[there] if there > position else instr.target
            if instr.op == "jump":
                futures[position], jumps[position] = taken, 1 + jumps[there]
                continue
            onward = None
            if instr.op not in ENDS_FLOW:
                onward, jumps[position] = futures[position + 1], jumps[position + 1]
            outcomes = (taken, onward) if instr.when else (onward, taken)
            key = (instr.op, instr.args, instr.store, instr.text, outcomes)
            futures[position] = self.futures[position] = numbers.setdefault(key, len(numbers))
        self.futures = dict(reversed(self.futures.items()))

    def is_kept(self, position: int) -> bool:
        return position not in self.dead

    def label_at(self, position: int) -> Label:
        return self.labels.get(position) or self.labels.setdefault(position, Label())

    def merge(self, elsewhere: dict[int, _Tail], address: int) -> None:
        end = address + sum(self.sizes)
        places: dict[int, list[int]] = {}
        for position, future in self.futures.items():
            places[future] = places.pop(future, [])
            places[future].append(position)
        # In the order of their last places, so that each future comes before those that it leads to.
        for future, positions in places.items():
            tail = elsewhere.get(future)
            if tail is not None and end - tail.address < JUMP_REACH:
                far = (address + end) // 2 - tail.address > BRANCH_REACH
                for position in positions:
                    if self._replace(position, tail.owner, tail.position, 3 if far else 1):
                        self.hosts[tail.owner.routine.name] = None
            if len(positions) > 1 and (positions := list(filter(self.is_kept, positions))):
                best = min(reversed(positions), key=lambda at: (self.jumps[at], not self._is_fallen_into(at)))
                self.arrivals[best] += 1  # so that it stays
                for position in positions:
                    if position != best:
                        self._replace(position, self, best, int(best < position))

    def _is_fallen_into(self, position: int) -> bool:
        return not position or (self.is_kept(position - 1) and self.code[position - 1].op not in ENDS_FLOW)

    def _replace(self, position: int, owner: _Body, other: int, branch_growth: int) -> bool:
        """Sends control from `position` to the `other` copy, if that is worth it."""
        if position in self.dead:
            return False
        extra_jumps = owner.jumps[other] - self.jumps[position]
        cost = branch_growth * self.arrivals[position]
        falls = self._is_fallen_into(position)
        skipped_to = self.positions.get(self.code[position - 1].target) if falls and position else None
        end, released = self._run_from(position)
        if skipped_to == end:
            cost += branch_growth
        elif falls:
            cost += JUMP_BYTES
            extra_jumps += 1
        if sum(self.sizes[position:end]) <= cost + extra_jumps * self.heat[position]:
            return False
        self.dead.update(range(position, end))
        self.arrivals.subtract(released)
        self.replaced[position] = owner.label_at(other)
        return True

    def _run_from(self, start: int) -> tuple[int, Counter[int]]:
        """The end of the code that only `start` leads to, and where that code branches."""
        released: Counter[int] = Counter()
        end = start
        while end < len(self.code) and (end == start or self.arrivals[end] == released[end]) and end not in self.dead:
            if (there := self.positions.get(self.code[end].target)) is not None:
                released[there] += 1
            end += 1
        return end, released

    def rewritten(self) -> Code:
        if not self.dead and not self.labels:
            return self.routine.code
        targets = {
            label: self.replaced.get(position) or self.label_at(position)
            for label, position in self.positions.items()
            if self.arrivals[position] and (position in self.replaced or position not in self.dead)
        }
        result: Code = []
        for position, instr in enumerate(self.code):
            if position in self.replaced and self._is_fallen_into(position):
                result.append(Instr("jump", target=self.replaced[position], origin=instr.origin))
            if position not in self.dead:
                if position in self.labels:
                    _append_label(result, self.labels[position])
                result.append(
                    instr.with_target(targets[instr.target], instr.when) if instr.target in targets else instr
                )
        return result


def _append_label(code: Code, label: Label) -> None:
    """Drops a jump to the label, or inverts a branch to it over a jump."""
    match code[-2:]:
        case [*_, Instr(op="jump") as jump] if jump.target is label:
            code.pop()
        case [Instr() as branch, Instr(op="jump", target=Label() as onward)] if branch.target is label:
            if branch.op != "jump":
                code[-2:] = [branch.with_target(onward, not branch.when)]
    code.append(label)
