"""Code with its exact offsets."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

from dgz.zcode.instructions import RETURN_FALSE, RETURN_TRUE, Code, Instr, Label
from dgz.zcode.link.assemble import assemble
from dgz.zcode.link.encode import Encoder

# The most bytes that the short forms can skip.
SHORT_BRANCH_REACH: Final = 61
SHORT_JUMP_REACH: Final = 253


class Measured:
    """`offsets` has that of each position, and one for the end."""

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
