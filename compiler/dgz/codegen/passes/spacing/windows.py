"""Finds the code that may run inside a status bar, where a line cannot be ended by printing a line break."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Final

from dgz.codegen.abi.callees import StatusBar
from dgz.codegen.abi.support import ROUTINES
from dgz.codegen.passes.spacing.states import called_or_resumed
from dgz.zcode.instructions import Code, Instr, Label, Routine
from dgz.zcode.opcodes import ENDS_FLOW

_OPENINGS: Final = frozenset(name for name, each in ROUTINES.items() if each.status_bar is StatusBar.OPENS)
_CLOSINGS: Final = frozenset(name for name, each in ROUTINES.items() if each.status_bar is StatusBar.CLOSES)


class StatusBarCode:
    """`callees` covers every routine that `routines` can reach. A bar is closed by the routine that opened it."""

    def __init__(self, routines: Iterable[Routine], callees: Mapping[str, list[str]]) -> None:
        own = {routine.name: routine.code for routine in routines}
        wrappers = callees.keys() - own.keys()
        self._openings = {name for name in wrappers if not _OPENINGS.isdisjoint(callees[name])}
        self._closings = _CLOSINGS | {name for name in wrappers if not _CLOSINGS.isdisjoint(callees[name])}
        self._positions = {
            name: self._inside(code) for name, code in own.items() if not self._openings.isdisjoint(callees[name])
        }
        inside = [own[name][at] for name, positions in self._positions.items() for at in positions]
        work = [called for instr in inside if type(instr) is Instr and (called := called_or_resumed(instr))]
        self._routines = set(work)
        while work:
            fresh = set(callees[work.pop()]) - self._routines
            self._routines |= fresh
            work += fresh

    def includes(self, routine: Routine, position: int) -> bool:
        return routine.name in self._routines or position in self._positions.get(routine.name, ())

    def _inside(self, code: Code) -> set[int]:
        places = {item: at for at, item in enumerate(code) if type(item) is Label}
        called = [called_or_resumed(item) if type(item) is Instr else None for item in code]
        work = [at + 1 for at, name in enumerate(called) if name in self._openings]
        found: set[int] = set()
        while work:
            at = work.pop()
            if at in found or at == len(code) or called[at] in self._closings:
                continue
            found.add(at)
            item = code[at]
            if type(item) is Instr and item.target in places:
                work.append(places[item.target])
            if type(item) is Label or item.op not in ENDS_FLOW:
                work.append(at + 1)
        return found
