"""Cuts code into the fragments that shared runs are made of: single instructions, and tests that skip one or two."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Final

from dgz.zcode.calls import CallGraph
from dgz.zcode.image import Image
from dgz.zcode.instructions import STACK, Code, Instr, Label, Operand, Symbol, Variable
from dgz.zcode.liveness import liveness, written
from dgz.zcode.opcodes import BY_REFERENCE, ENDS_FLOW
from dgz.zcode.shrink.estimate import SizeEstimator
from dgz.zcode.shrink.prices import Prices

MOST_SKIPPED: Final = 2
# A constant that has the same role this often is part of the pattern. Any other could be passed as an argument.
COMMON: Final = 60
PASSED: Final = "#"
_TIED_TO_FRAME: Final = ENDS_FLOW | {"catch", "check_arg_count", "save", "restore", "save_undo", "restore_undo"}


@dataclass(eq=False, slots=True)
class Fragment:
    """Fragments with one `pattern` differ only in their locals, their uncommon constants and their exit."""

    code: list[Instr]  # of the first fragment that was found like this
    pattern: int
    reads: tuple[Operand, ...]  # those locals and constants, in order; a local that it may change counts too
    letters: str  # one for each of those
    write: Variable | None  # the local that it always writes
    spelling: str  # all of the above but the constants
    size: int  # with each of `reads` as one byte


def letter(operand: object) -> str:
    return chr(ord("@") + operand.number) if type(operand) is Variable else PASSED


class Fragments:
    """Parallel lists over the whole image. `fragments` has None for what cannot move, and ends with one."""

    def __init__(self, image: Image, prices: Prices, estimator: SizeEstimator, graph: CallGraph) -> None:
        self.pieces: list[Code] = []
        self.fragments: list[Fragment | None] = []
        self.exits: list[Label | None] = []
        self.prices: list[float] = []
        self.live: list[int] = []  # after each
        self.live_at: dict[Label, int] = {}
        self.extents: dict[str, range] = {}
        self._estimator = estimator
        self._patterns: dict[Hashable, int] = {}
        self._known: dict[Hashable, Fragment] = {}
        everything = [instr for routine in image.routines.values() for instr in routine.code if type(instr) is Instr]
        self._incoming = Counter([instr.target for instr in everything])
        roles: dict[Hashable, int] = defaultdict(int)
        for (op, args), count in Counter([(instr.op, instr.args) for instr in everything]).items():
            for index, arg in enumerate(args):
                roles[op, index, arg] += count
        self._common = {role for role, count in roles.items() if count >= COMMON}
        for name, routine in image.routines.items():
            start = len(self.pieces)
            self._add(name, routine.code, prices.of(routine.code), graph)
            self.extents[name] = range(start, len(self.pieces))
        self.fragments.append(None)

    def is_passed(self, instr: Instr, index: int) -> bool:
        arg = instr.args[index]
        if type(arg) is Variable:
            return arg is not STACK
        is_constant = type(arg) is int or type(arg) is Symbol
        return is_constant and (index > 0 or instr.op != "call") and (instr.op, index, arg) not in self._common

    def _add(self, name: str, code: Code, prices: list[float], graph: CallGraph) -> None:
        live = liveness(code, self.live_at)
        movable = [
            type(instr) is Instr
            and instr.op not in _TIED_TO_FRAME
            and not (instr.op in BY_REFERENCE and instr.args[0] is STACK)
            and (instr.op != "call" or graph.has_room_between(name, instr.args[0]))
            for instr in code
        ]
        start = 0
        while start < len(code):
            first = code[start]
            end, fragment, exit = start + 1, None, None
            if movable[start] and type(first) is Instr:
                exit = first.target
                if exit is not None and (skipped := _skipped(code, start, movable)):
                    end += len(skipped)
                    fragment, exit = self._skipping([first, *skipped], exit), skipped[-1].target
                    if self._incoming[first.target] == 1:
                        end += 1  # The label goes with it.
                else:
                    key = first.op, first.args, first.store, first.when, first.text
                    fragment = self._known.get(key) or self._known.setdefault(key, self._new_fragment([first], None))
            self.pieces.append(code[start:end])
            self.fragments.append(fragment)
            self.exits.append(exit)
            self.prices.append(prices[start])
            self.live.append(live[end - 1])
            start = end

    def _skipping(self, code: list[Instr], skip: Label) -> Fragment:
        key = tuple([(i.op, i.args, i.store, i.when, i.text) for i in code])
        fragment = self._known.get(key)
        if fragment is None:
            fragment = self._known[key] = self._new_fragment(code, skip)
        return fragment

    def _new_fragment(self, code: list[Instr], skip: Label | None) -> Fragment:
        reads: list[Operand] = []
        write = None
        shape: list[Hashable] = []
        size = 0
        for instr in code:
            shape += (instr.op, instr.when, instr.text)
            size += self._estimator.size(instr)
            for index, arg in enumerate(instr.args):
                if self.is_passed(instr, index):
                    reads.append(arg)
                    if self._estimator.is_wide(arg):
                        size -= 1
                    shape.append(PASSED)
                else:
                    shape.append(arg)
            store = instr.store
            if type(store) is not Variable or store is STACK:
                shape.append(store)
                continue
            shape.append(PASSED)
            if skip is None:
                write = store
            else:
                reads.append(store)
        pattern = self._patterns.setdefault(tuple(shape), len(self._patterns))
        letters = "".join(map(letter, reads))
        return Fragment(code, pattern, tuple(reads), letters, write, f"{pattern}{letters}>{letter(write)}", size)


def _skipped(code: Code, start: int, movable: list[bool]) -> list[Instr]:
    """The few instructions over which a test branches, if only the last of them can leave."""
    test = code[start]
    assert type(test) is Instr
    skipped: list[Instr] = []
    for position in range(start + 1, min(len(code), start + MOST_SKIPPED + 2)):
        instr = code[position]
        if instr is test.target and written(test) is None and STACK not in test.args:
            return skipped
        if type(instr) is not Instr or not movable[position] or (skipped and skipped[-1].target is not None):
            break
        if instr.text or instr.target is test.target or instr.store is STACK or STACK in instr.args:
            break
        skipped.append(instr)
    return []
