"""Spends time to save bytes in segments whose instructions are final: on long branches, and on padding."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import Final

from dgz.zcode.instructions import RETURN_FALSE, RETURN_TRUE, STACK, Code, Instr, Label
from dgz.zcode.link.assemble import assemble
from dgz.zcode.link.encode import Encoder
from dgz.zcode.link.order import Group
from dgz.zcode.link.segments import Segment
from dgz.zcode.opcodes import ENDS_FLOW, TESTS

# The most bytes that the short forms can skip.
SHORT_BRANCH_REACH: Final = 61
SHORT_JUMP_REACH: Final = 253


def tightened(group: Group, encoder: Encoder) -> Group:
    """No code is moved out of the group, so what was within reach stays so."""
    result = []
    for segment in group:
        code = _with_relays(_Measured(segment.code, encoder))
        first, *others = _loose_parts(_Measured(code, encoder))
        result.append(Segment(segment.routine, first, segment.level, segment.is_entry))
        result += [Segment(segment.routine, part, segment.level) for part in others]
    return result


class _Measured:
    """Code with the offset of each position, and one for its end."""

    def __init__(self, code: Code, encoder: Encoder) -> None:
        self.code = code
        marks = [Label() for _ in range(len(code) + 1)]
        marked: Code = [item for pair in zip(marks, code, strict=False) for item in pair]
        self._labels = assemble([*marked, marks[-1]], b"", encoder).labels
        self.offsets = [self._labels[mark] for mark in marks]

    def reaches(self, position: int, offset: int) -> bool:
        """Whether the short form of the transfer at `position` could go there."""
        instr = self.code[position]
        reach = SHORT_JUMP_REACH if type(instr) is Instr and instr.op == "jump" else SHORT_BRANCH_REACH
        return 0 <= offset - self.offsets[position + 1] <= reach

    def is_short(self, position: int, target: Label) -> bool:
        return target in self._labels and self.reaches(position, self._labels[target])

    def transfers(self) -> Iterator[tuple[int, Instr, Label]]:
        """Those that go to a label, from the last to the first."""
        for position in reversed(range(len(self.code))):
            instr = self.code[position]
            if type(instr) is Instr and instr.target is not None and instr.target not in (RETURN_FALSE, RETURN_TRUE):
                yield position, instr, instr.target


def _with_relays(measured: _Measured) -> Code:
    """Sends a long transfer to a later one that is near, and is sure to go to the same place."""
    code = measured.code.copy()
    nearest: dict[Hashable, int] = {}
    relays: dict[int, Label] = {}
    for position, instr, target in measured.transfers():
        same_test = (target, instr.op, instr.args, instr.when)
        if not measured.is_short(position, target):
            for relay in (nearest.get(target), nearest.get(same_test)):
                if relay is not None and measured.reaches(position, measured.offsets[relay]):
                    code[position] = instr.with_target(relays.setdefault(relay, Label()), instr.when)
                    break
        if instr.op == "jump":
            nearest[target] = position
        elif instr.op in TESTS and STACK not in instr.args:
            nearest[same_test] = position
    for position in sorted(relays, reverse=True):
        code.insert(position, relays[position])
    return code


def _loose_parts(measured: _Measured) -> list[Code]:
    """Cuts code wherever control neither falls nor takes a short transfer. The parts can then fill gaps."""
    code = measured.code
    positions = {label: position for position, label in enumerate(code) if type(label) is Label}
    held_until = {
        position: positions[target] for position, _, target in measured.transfers() if measured.is_short(position, target)
    }
    parts: list[Code] = [[]]
    held = 0
    for position, item in enumerate(code):
        parts[-1].append(item)
        held = max(held, held_until.get(position, 0))
        if type(item) is Instr and item.op in ENDS_FLOW and held <= position < len(code) - 1:
            parts.append([])
    return parts
