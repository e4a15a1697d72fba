"""Puts a search of a table, and one copy of a shape, in front of a switch, in place of the cases with that shape.

A row has its key, then the numbers that need a word, and then those that fit in a byte.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final

from dgz.zcode.image import Image, Table
from dgz.zcode.instructions import STACK, Code, Global, Instr, Label, Operand, Routine, Symbol
from dgz.zcode.opt.jumps import go_to, straighten
from dgz.zcode.shrink.case_tables.cases import Case, Shape, Switch, Switches
from dgz.zcode.shrink.estimate import SizeEstimator

ROW: Final = Global("row of the case")
BYTE_VALUES: Final = 256
WORD_KEYS: Final = 0x80  # in the form of `scan_table`
FEWEST_BYTE_KEYS: Final = 12  # fewer do not pay for the test that the subject is a byte
# Other passes would have shared some of the cases' code, so only this much of it counts as saved.
UNSHARED: Final = 0.85


@dataclass(eq=False, slots=True)
class _CaseTable:
    routine: Routine
    switch: Switch
    cases: list[Case]
    code: Code
    table: Table
    gain: float


def make_case_tables(image: Image, room: int, least_gain: float) -> None:
    """The tables take at most `room` bytes. Constants must have been folded, and no routine may have hosts."""
    estimator = SizeEstimator(image.charset, ())
    candidates: list[_CaseTable] = []
    for routine in image.routines.values():
        routine.code = straighten(routine.code)
        for switch in Switches(routine.code):
            for cases in _alike(switch.cases):
                code, table = _Writer(f"CASES_{len(candidates)}", switch, cases).written()
                gain = UNSHARED * _size_of_cases(routine, cases, estimator) - _size(code, estimator) - len(table.data)
                if gain > least_gain:
                    candidates.append(_CaseTable(routine, switch, cases, code, table, gain))

    chosen: dict[Routine, list[_CaseTable]] = defaultdict(list)
    for each in sorted(candidates, key=lambda each: len(each.table.data) / (each.gain - least_gain)):
        if len(each.table.data) <= room:
            room -= len(each.table.data)
            image.tables[each.table.name] = each.table
            chosen[each.routine].append(each)
    for routine, tables in chosen.items():
        routine.code = straighten(_with_tables(routine.code, tables))


def _alike(cases: list[Case]) -> Iterator[list[Case]]:
    by_shape: dict[Shape, list[Case]] = defaultdict(list)
    for case in cases:
        by_shape[case.shape].append(case)
    for alike in by_shape.values():
        narrow = [case for case in alike if max(case.keys) < BYTE_VALUES]
        wide = [case for case in alike if max(case.keys) >= BYTE_VALUES]
        yield from filter(None, (narrow, wide) if len(narrow) >= 3 * FEWEST_BYTE_KEYS else (alike,))


def _size(code: Code, estimator: SizeEstimator) -> int:
    return sum(estimator.size(instr) for instr in code if type(instr) is Instr)


def _size_of_cases(routine: Routine, cases: list[Case], estimator: SizeEstimator) -> int:
    return sum(_size([routine.code[case.test], *case.code], estimator) for case in cases)


def _with_tables(code: Code, tables: list[_CaseTable]) -> Code:
    """The cases are left behind, where nothing leads."""
    searches: dict[int, Code] = defaultdict(list)
    for table in tables:
        searches[table.switch.root] += table.code
    never_hold = {case.test for table in tables for case in table.cases}
    result: Code = []
    for position, item in enumerate(code):
        if type(item) is Label:
            result.append(item)
            continue
        for added in searches.get(position, ()):
            if type(added) is Instr:
                added.origin, added.heat = item.origin, item.heat
            result.append(added)
        if position not in never_hold:
            result.append(item)
        elif not item.when and item.target is not None:
            result.append(go_to(item.target, item.origin))
    return result


class _Writer:
    def __init__(self, name: str, switch: Switch, cases: list[Case]) -> None:
        self._name = name
        self._subject = switch.subject
        self._shape = cases[0].shape
        self._rows = [(key, case.numbers) for case in cases for key in case.keys]
        self._has_byte_keys = len(self._rows) >= FEWEST_BYTE_KEYS and all(key < BYTE_VALUES for key, _ in self._rows)
        columns = list(zip(*[numbers for _, numbers in self._rows], strict=True))
        varying = [column for column in dict.fromkeys(columns) if len(set(column)) > 1]
        self._words = [column for column in varying if max(column) >= BYTE_VALUES]
        self._bytes = [column for column in varying if max(column) < BYTE_VALUES]
        # Where the first of those is, from ROW. Words must be a whole number of words from it.
        self._moves_row = self._has_byte_keys and bool(self._words)
        self._key_bytes = 1 if self._has_byte_keys else 2
        self._first = 0 if self._moves_row else self._key_bytes
        self._columns = iter(columns)

    def written(self) -> tuple[Code, Table]:
        """The code goes on at its end if the subject is not among the keys."""
        data = bytearray()
        for index, (key, _) in enumerate(self._rows):
            data += key.to_bytes(self._key_bytes)
            data += b"".join([column[index].to_bytes(2) for column in self._words])
            data += bytes([column[index] for column in self._bytes])
        form = len(data) // len(self._rows)
        missing = Label()
        code: Code = []
        if self._has_byte_keys:
            # Some interpreters compare only the low byte.
            code += [Instr("jl", (self._subject, 0), target=missing), Instr("jg", (self._subject, 255), target=missing)]
        else:
            form += WORD_KEYS
        search = (self._subject, Symbol(self._name), len(self._rows), form)
        code.append(Instr("scan_table", search, ROW, target=missing, when=False))
        if self._moves_row:
            code.append(Instr("inc", (ROW,)))
        return [*code, *self._code(self._shape), missing], Table(self._name, bytes(data), purpose="case tables")

    def _code(self, shape: Shape) -> Code:
        if shape is None:
            return []
        if isinstance(shape, Label):
            return [Instr("jump", target=shape)]
        args: list[Operand] = []
        loads: list[Instr] = []
        for arg in shape.args:
            if arg is not None:
                args.append(arg)
            elif len(set(column := next(self._columns))) == 1:
                args.append(column[0])
            else:
                args.append(STACK)
                loads.insert(0, self._load(column))  # operands are popped from first to last
        if shape.op == "move" and loads:
            return [loads[0].with_operands(loads[0].args, shape.store), *self._code(shape.then)]
        if shape.otherwise is None:
            return [*loads, Instr(shape.op, tuple(args), shape.store, text=shape.text), *self._code(shape.then)]
        fails = Label()
        branch = Instr(shape.op, tuple(args), shape.store, target=fails, when=False)
        return [*loads, branch, *self._code(shape.then), fails, *self._code(shape.otherwise)]

    def _load(self, column: tuple[int, ...]) -> Instr:
        if column in self._words:
            return Instr("loadw", (ROW, self._first // 2 + self._words.index(column)), STACK)
        return Instr("loadb", (ROW, self._first + 2 * len(self._words) + self._bytes.index(column)), STACK)
