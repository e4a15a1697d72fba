"""Cross-jumping: replaces code by a jump to a copy of it, in its own routine or in one shortly before it.

A position's continuation is all that may run from there to a return. Two positions with equal ones are copies.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable
from typing import Final

from dgz.zcode.heat.levels import level_of
from dgz.zcode.image import Image
from dgz.zcode.instructions import Code, Instr, Label, Routine
from dgz.zcode.link.memory import MOST_FILLER_BYTES
from dgz.zcode.opcodes import ENDS_FLOW
from dgz.zcode.shrink.estimate import JUMP_BYTES, SizeEstimator
from dgz.zcode.shrink.prices import Prices

# In estimated bytes, of which none stands for more than two real ones. A jump reaches 32,768, and a branch 8,192.
# The linker may put its filler tables in between.
JUMP_REACH: Final = (0x8000 - MOST_FILLER_BYTES) // 2
BRANCH_REACH: Final = 7000
HEADER_AND_PADDING: Final = 4

_Copy = tuple["_Body", int, int]  # a position in a body, and its address


def cross_jump(image: Image, prices: Prices, estimator: SizeEstimator) -> None:
    """Afterwards a routine may use the labels of its `hosts`, so the routines must stay in their order."""
    continuations: dict[Hashable, int] = {}
    latest: dict[int, _Copy] = {}
    bodies = []
    address = 0
    for routine in image.routines.values():
        body = _Body(routine, prices, continuations, estimator)
        bodies.append(body)
        body.merge(latest, address)
        address += HEADER_AND_PADDING
        for position, size in enumerate(body.sizes):
            if position not in body.dead:
                if position in body.continuations:
                    latest[body.continuations[position]] = body, position, address
                address += size
            elif position in body.replaced:
                address += JUMP_BYTES
    for body in bodies:
        body.routine.code, body.routine.hosts = body.rewritten(), list(body.hosts)


class _Body:
    """One routine as a list of instructions, in which a position stands for the labels before it too."""

    def __init__(
        self, routine: Routine, prices: Prices, continuations: dict[Hashable, int], estimator: SizeEstimator
    ) -> None:
        self.routine = routine
        self.code: list[Instr] = []
        self.prices = prices
        self.positions: dict[Label | None, int] = {}
        for item in routine.code:
            if type(item) is Label:
                self.positions[item] = len(self.code)
            else:
                self.code.append(item)
        self.sizes = estimator.sizes(self.code)
        self.incoming = Counter([self.positions[i.target] for i in self.code if i.target in self.positions])
        self.labels: dict[int, Label] = {}
        self.hosts: dict[str, None] = {}
        self.dead: set[int] = set()
        self.replaced: dict[int, Label] = {}
        self.continuations: dict[int, int] = {}  # last first. Equal numbers mean equal behaviour; jumps have none.
        self.jumps = [0] * (len(self.code) + 1)  # how many are executed from here on, if no branch is taken
        self._number(continuations)

    def _number(self, numbers: dict[Hashable, int]) -> None:
        code, jumps = self.code, self.jumps
        continuations: list[Hashable] = [None] * (len(code) + 1)
        for position in reversed(range(len(code))):
            instr = code[position]
            there = self.positions.get(instr.target, position)
            taken = continuations[there] if there > position else instr.target
            if instr.op == "jump":
                continuations[position], jumps[position] = taken, 1 + jumps[there]
                continue
            onward = None
            if instr.op not in ENDS_FLOW:
                onward, jumps[position] = continuations[position + 1], jumps[position + 1]
            if not instr.when:
                taken, onward = onward, taken
            key = (instr.op, instr.args, instr.store, instr.text, taken, onward)
            continuations[position] = self.continuations[position] = numbers.setdefault(key, len(numbers))

    def is_kept(self, position: int) -> bool:
        return position not in self.dead

    def label_at(self, position: int) -> Label:
        return self.labels.get(position) or self.labels.setdefault(position, Label())

    def merge(self, elsewhere: dict[int, _Copy], address: int) -> None:
        end = address + sum(self.sizes)
        places: dict[int, list[int]] = {}
        counts = Counter(self.continuations.values())
        for position, continuation in reversed(self.continuations.items()):
            if counts[continuation] > 1 or continuation in elsewhere:
                places[continuation] = places.pop(continuation, [])  # moves it to the end
                places[continuation].append(position)
        # In the order of their last places, so that each comes before those that it leads to.
        for continuation, positions in places.items():
            if continuation in elsewhere:
                owner, other, other_address = elsewhere[continuation]
                if end - other_address < JUMP_REACH:
                    far = (address + end) // 2 - other_address > BRANCH_REACH
                    for position in positions:
                        if self._replace(position, owner, other, branch_growth=3 if far else 1):
                            self.hosts[owner.routine.name] = None
            if len(positions) > 1 and (positions := list(filter(self.is_kept, positions))):
                best = min(reversed(positions), key=self._drawbacks)
                self.incoming[best] += 1  # so that it stays
                for position in positions:
                    if position != best:
                        self._replace(position, self, best, branch_growth=1 if best < position else 0)

    def _drawbacks(self, position: int) -> tuple[int, int, bool]:
        """Of keeping this copy rather than another."""
        return level_of(self.code[position].heat), self.jumps[position], not self._is_fallen_into(position)

    def _is_fallen_into(self, position: int) -> bool:
        return position == 0 or (self.is_kept(position - 1) and self.code[position - 1].op not in ENDS_FLOW)

    def _replace(self, position: int, owner: _Body, other: int, branch_growth: int) -> bool:
        """Sends control from `position` to the `other` copy, if that is worth it."""
        if position in self.dead or level_of(owner.code[other].heat) > level_of(self.code[position].heat):
            return False
        extra_jumps = owner.jumps[other] - self.jumps[position]
        cost = branch_growth * self.incoming[position]
        falls = self._is_fallen_into(position)
        skipped_to = self.positions.get(self.code[position - 1].target) if falls and position else None
        end, released = self._run_from(position)
        if skipped_to == end:
            cost += branch_growth
        elif falls:
            cost += JUMP_BYTES
            extra_jumps += 1
        if sum(self.sizes[position:end]) <= cost + extra_jumps * self.prices.at(self.code[position]):
            return False
        self.dead.update(range(position, end))
        self.incoming.subtract(released)
        self.replaced[position] = owner.label_at(other)
        return True

    def _run_from(self, start: int) -> tuple[int, dict[int, int]]:
        """The end of the code that only `start` leads to, and where that code branches."""
        released: dict[int, int] = defaultdict(int)
        end = start
        while (
            end < len(self.code)
            and (end == start or self.incoming.get(end, 0) == released[end])
            and end not in self.dead
        ):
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
            if self.incoming[position] and (position in self.replaced or position not in self.dead)
        }
        result: Code = []
        for position, instr in enumerate(self.code):
            if position in self.replaced and self._is_fallen_into(position):
                result.append(Instr("jump", target=self.replaced[position], origin=instr.origin, heat=instr.heat))
            if position not in self.dead:
                if position in self.labels:
                    _append_label(result, self.labels[position])
                result.append(
                    instr.with_target(targets[instr.target], instr.when) if instr.target in targets else instr
                )
        return result


def _append_label(code: Code, label: Label) -> None:
    """Drops a jump to the label, or inverts a branch to it over a jump."""
    jump = code[-1] if code else None
    if type(jump) is Instr and jump.op == "jump" and jump.target is not None:
        branch = code[-2] if len(code) > 1 else None
        if jump.target is label:
            code.pop()
        elif type(branch) is Instr and branch.target is label and branch.op != "jump":
            code[-2:] = [branch.with_target(jump.target, not branch.when)]
    code.append(label)
