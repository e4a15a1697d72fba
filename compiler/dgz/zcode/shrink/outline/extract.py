"""Makes the routine for a shared run, and the calls that replace the run.

What the run reads is passed as arguments. Its first result is returned, and further ones go through globals.
If the run can leave by a branch, the routine then returns 0 and the caller branches on that; where a result could
be 0 too, a global tells the two apart.
"""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import Final, NamedTuple

from dgz.zcode.instructions import (
    LOCALS,
    RETURN_FALSE,
    STACK,
    Code,
    Global,
    Instr,
    Label,
    Operand,
    Place,
    Routine,
    Symbol,
    Temp,
    Variable,
)
from dgz.zcode.regalloc.allocate import allocate
from dgz.zcode.shrink.outline import runs
from dgz.zcode.shrink.outline.fragments import Fragments, letter

CARRIES_ON: Final = Global("shared code carries on")
FURTHER_RESULTS: Final = (Global("shared result 1"), Global("shared result 2"))
GLOBALS: Final = (CARRIES_ON, *FURTHER_RESULTS)
MOVE_BYTES: Final = 3
MANY_CALLS: Final = 8  # enough for the routine's address to earn a global
_LOCAL_OF: Final = {letter(local): local for local in LOCALS}


class Site(NamedTuple):
    start: int
    holders: str
    exit: Label | None
    inputs: tuple[Operand, ...]
    results: tuple[int, ...]  # the slots that are read later

    @classmethod
    def at(cls, occurrence: runs.Occurrence, run: runs.Run, code: Fragments) -> Site | None:
        """None if the run changes a local that is needed at its exit."""
        start, holders, exit = occurrence
        live = code.live[start + run.length - 1]
        at_exit = code.live_at.get(exit, 0) if exit else 0
        results = []
        for slot in runs.slots_in(run.changed):
            index = len(holders) - 1 - slot
            bit = _LOCAL_OF[holders[index]].bit
            if bit & at_exit:
                return None
            if bit & live and holders.index(holders[index]) == index:
                results.append(slot)
        fragments = code.fragments
        inputs = [fragment.reads[index] for offset, index in run.inputs if (fragment := fragments[start + offset])]
        if len(results) > 1:
            results.sort(key=lambda slot: (run.may_be_zero(slot), slot))
        return cls(start, holders, exit, tuple(inputs), tuple(results))

    def holder(self, slot: int) -> Variable:
        return _LOCAL_OF[self.holders[-1 - slot]]


class Extract(NamedTuple):
    run: runs.Run
    results: tuple[int, ...]
    fixed: Mapping[int, Operand] = MappingProxyType({})  # the inputs that are one constant at every site

    def specialised(self, sites: list[Site]) -> Extract:
        columns = enumerate(zip(*[site.inputs for site in sites], strict=True))
        fixed = {at: each[0] for at, each in columns if type(each[0]) is not Variable and len(set(each)) == 1}
        return Extract(self.run, self.results, fixed)

    @property
    def further_results(self) -> tuple[int, ...]:
        return self.results if self.run.stacked else self.results[1:]

    @property
    def needs_flag(self) -> bool:
        return bool(self.run.branches and self.results and self.run.may_be_zero(self.results[0]))

    def call_bytes(self, sites: int) -> int:
        run = self.run
        arguments = len(run.inputs) - len(self.fixed)
        has_wide_address = sites < MANY_CALLS
        size = (3 if has_wide_address else 2) + arguments
        if arguments > 1 or (arguments == 1 and has_wide_address):
            size += 1  # a byte of operand types
        if arguments > 3:
            size += 1  # and a second
        if self.results or run.stacked or run.branches:
            size += 1  # the store byte
        if run.branches:
            # A branch out of a run often takes a byte more than was counted, and all but one of them go.
            size += 4 - run.branches
        return size + MOVE_BYTES * len(self.further_results)

    def extra_bytes(self) -> int:
        """What the routine has beside the run: a move for each further result, and two for the flag."""
        moves = len(self.further_results)
        if self.needs_flag:
            moves += 2
        return MOVE_BYTES * moves

    def extra_instructions(self) -> int:
        count = 2 + 2 * len(self.further_results)  # the call and the return, and two moves for each further result
        if self.run.branches:
            count += 1
        if self.needs_flag:
            count += 1
        return count

    def call(self, name: str, site: Site, code: Fragments) -> Code:
        run = self.run
        first = code.pieces[site.start][0]
        assert type(first) is Instr
        store = None
        if self.results and not run.stacked:
            store = site.holder(self.results[0])
        elif run.stacked or run.branches:
            store = STACK
        arguments = (operand for at, operand in enumerate(site.inputs) if at not in self.fixed)
        result = [Instr("call", (Symbol(name), *arguments), store)]
        if site.exit is not None and store is not None:
            result.append(Instr("jz", (CARRIES_ON if self.needs_flag else store,), target=site.exit))
        for slot, carrier in zip(self.further_results, FURTHER_RESULTS, strict=False):
            result.append(Instr("move", (carrier,), site.holder(slot)))
        for instr in result:
            instr.origin, instr.heat = first.origin, first.heat
        return list(result)

    def routine(self, name: str, site: Site, code: Fragments) -> Routine:
        run = self.run
        values: list[Operand] = [Temp() for _ in site.holders]
        failed = Label() if self.needs_flag else RETURN_FALSE
        params, body = self._body(site, code, values, failed)
        for slot, carrier in zip(self.further_results, FURTHER_RESULTS, strict=False):
            body.append(Instr("move", (values[slot],), carrier))
        if self.needs_flag:
            body.append(Instr("move", (1,), CARRIES_ON))
        if run.stacked:
            body.append(Instr("ret", (STACK,)))
        elif self.results:
            body.append(Instr("ret", (values[self.results[0]],)))
        else:
            body.append(Instr("ret", (1,)))
        if self.needs_flag:
            body += [failed, Instr("move", (0,), CARRIES_ON), Instr("rfalse")]
        routine = Routine(name, body, params)
        allocate(routine, quick=True)
        return routine

    def _body(self, site: Site, code: Fragments, values: list[Operand], failed: Label) -> tuple[list[Temp], Code]:
        params = []
        body: Code = []
        holders = ""
        for offset, fragment in enumerate(code.fragments[site.start : site.start + self.run.length]):
            assert fragment is not None
            slots, holders = runs.slots_of(fragment, holders)
            for at, (reader, index) in enumerate(self.run.inputs):
                if reader == offset:
                    value = values[slots[index]] = self.fixed.get(at, values[slots[index]])
                    if isinstance(value, Temp):
                        params.append(value)
            if fragment.write is not None:
                slots.append(len(holders) - 1)
            operands = iter([values[slot] for slot in slots])
            skip = Label()
            for instr in fragment.code:
                args = tuple(next(operands) if code.is_passed(instr, at) else a for at, a in enumerate(instr.args))
                store: Place | None = instr.store
                if store in LOCALS and isinstance(temp := next(operands), Temp):
                    store = temp
                target = instr.target and (failed if instr is fragment.code[-1] else skip)
                body.append(Instr(instr.op, args, store, target, instr.when, instr.text))
            if len(fragment.code) > 1:
                body.append(skip)
        return params, body
