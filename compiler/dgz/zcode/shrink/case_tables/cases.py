"""Finds the switches of a routine, and what the cases of each have in common.

A *switch* is a tree of comparisons of one local with numbers. A *case* is the code that only one `je` of it leads to,
up to where other code joins it. Its *shape* is that code with the numbers left out.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Final, NamedTuple

from dgz.zcode.instructions import STACK, Code, Instr, Label, Operand, Place, Variable
from dgz.zcode.opcodes import ENDS_FLOW, RUNS_CODE, signed
from dgz.zcode.opt.jumps import label_positions

LARGEST_CASE: Final = 12  # instructions
MOST_NUMBERS: Final = 62  # `scan_table` takes rows of up to 127 bytes


class Step(NamedTuple):
    """An instruction of a shape. A number that could come from a table is None in `args`."""

    op: str
    args: tuple[Operand | None, ...]
    store: Place | None
    text: str
    then: Shape  # what follows, for a branch if its test holds
    otherwise: Shape


Shape = Step | Label | None  # a label where it joins other code, and None after the end of the flow


@dataclass(eq=False, slots=True)
class Case:
    test: int  # the position of its `je`
    keys: list[int]
    shape: Shape = None
    numbers: list[int] = field(default_factory=list)  # for the gaps in its shape: each step, `then`, `otherwise`
    code: list[Instr] = field(default_factory=list)


class Switch(NamedTuple):
    root: int
    subject: Variable
    cases: list[Case]


class Switches:
    """The code must have been straightened, and its constants folded."""

    def __init__(self, code: Code) -> None:
        self._code = code
        self._positions = label_positions(code)
        self._incoming = Counter([instr.target for instr in code if type(instr) is Instr])
        self._taken: set[int] = set()

    def __iter__(self) -> Iterator[Switch]:
        """No two have a test in common. A case of one may hold another."""
        for position, instr in enumerate(self._code):
            if position not in self._taken and type(instr) is Instr and (subject := _subject(instr)):
                yield Switch(position, subject, list(self._cases(position, subject)))

    def _cases(self, root: int, subject: Variable) -> Iterator[Case]:
        # Each test comes with the values that can reach it: those in a range, less the keys that were tested before.
        pending: list[tuple[int | Label, range]] = [(root, range(-0x8000, 0x8000))]
        tested: set[int] = set()
        while pending:
            position, values = pending.pop()
            if isinstance(position, Label) or position in self._taken:
                continue
            test = self._code[position]
            if type(test) is not Instr or _subject(test) is not subject:
                continue
            self._taken.add(position)
            holds, fails = self._successors(position)
            keys = [arg for arg in test.args if type(arg) is int]
            if test.op == "je":
                pending.append((fails, values))
                if tested.isdisjoint(keys) and all(signed(key) in values for key in keys):
                    yield from self._case(position, keys, holds)
                tested.update(keys)
            else:
                border = signed(keys[0]) + (1 if test.op == "jg" else 0)
                below, above = (
                    range(values.start, min(values.stop, border)),
                    range(max(values.start, border), values.stop),
                )
                pending += [(holds, below), (fails, above)] if test.op == "jl" else [(holds, above), (fails, below)]

    def _successors(self, position: int) -> tuple[int | Label, int | Label]:
        """If a branch's test holds, and if it does not."""
        branch = self._code[position]
        assert type(branch) is Instr and branch.target is not None
        taken, fallen = self._at(branch.target), self._after(position)
        return (taken, fallen) if branch.when else (fallen, taken)

    def _after(self, position: int) -> int | Label:
        following = self._code[position + 1]
        return following if type(following) is Label else position + 1

    def _at(self, label: Label) -> int | Label:
        """The position of the instruction there, or the label itself if there is another way to it."""
        position = self._positions.get(label)
        if position and self._incoming[label] == 1:
            before = self._code[position - 1]
            if type(before) is Instr and before.op in ENDS_FLOW:
                return self._after(position)
        return label

    def _case(self, test: int, keys: list[int], start: int | Label) -> Iterator[Case]:
        case = Case(test, list(dict.fromkeys(keys)))
        case.shape = self._shape(start, case, has_row=True)
        if len(case.code) <= LARGEST_CASE and len(case.numbers) <= MOST_NUMBERS:
            yield case

    def _shape(self, position: int | Label, case: Case, has_row: bool) -> Shape:
        """The row is in a global, so it is lost once other code has run."""
        if isinstance(position, Label):
            return position
        instr = self._code[position]
        assert type(instr) is Instr
        case.code.append(instr)
        if len(case.code) > LARGEST_CASE:
            return None
        if instr.op == "jump" and instr.target is not None:
            return self._shape(self._at(instr.target), case, has_row)
        args: tuple[Operand | None, ...] = instr.args
        if has_row and STACK not in args:
            case.numbers += [arg for arg in args if type(arg) is int]
            args = tuple([None if type(arg) is int else arg for arg in args])
        has_row = has_row and instr.op not in RUNS_CODE
        then = otherwise = None
        if instr.target is not None:
            then, otherwise = [self._shape(way, case, has_row) for way in self._successors(position)]
        elif instr.op not in ENDS_FLOW:
            then = self._shape(self._after(position), case, has_row)
        return Step(instr.op, args, instr.store, instr.text, then, otherwise)


def _subject(instr: Instr) -> Variable | None:
    """The local that an instruction compares with numbers, if it does."""
    if instr.op in ("je", "jl", "jg") and all(type(arg) is int for arg in instr.args[1:]):
        subject = instr.args[0]
        if type(subject) is Variable and subject is not STACK:
            return subject
    return None
