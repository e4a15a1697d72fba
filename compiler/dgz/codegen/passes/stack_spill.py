"""Adds to allocated routines the code that moves their frames to the heap when calls nest too deeply.

A counted call that is one too many is not made, but noted. With `unwinding` set, each routine of the region then
saves its locals and returns, up to the outermost counted call. There `drive` makes the noted call on the short
stack, and afterwards enters each saved routine again, with its locals, at the place where it was.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Final

from dgz.codegen.abi import support
from dgz.codegen.abi.callees import define
from dgz.codegen.abi.convention import KEEPS_FRAME, MOST_ARGUMENTS, Summary
from dgz.codegen.abi.symbols import RESUMED_SITE, RESUMED_WITH, SAVED_SITE, UNWINDING
from dgz.codegen.passes.stack_bound import DRIVER_WORDS, Graph, Region, budget_for_rules, frame_overhead, plan_regions
from dgz.zcode.image import Image
from dgz.zcode.instructions import LOCALS, RETURN_FALSE, STACK, Code, Global, Instr, Label, Place, Routine, Symbol
from dgz.zcode.liveness import liveness

CHARGED: Final = Global("stack_charged")


@dataclass(eq=False, slots=True)
class Site:
    result: Place | None
    save: Label
    resume: Label


def bound_the_stack(image: Image, summaries: Mapping[str, Summary], stack_words: int) -> list[Region]:
    """`summaries` names the routines that were generated from rules."""
    callees = _Callees(summaries)
    graph: Graph = {
        name: Counter(callee for _, instr in _calls(image.routines[name].code) for callee in callees.of(instr))
        for name in summaries
    }
    frame_words = {name: frame_overhead(stack_words) + image.routines[name].locals for name in summaries}
    for name in summaries:
        # A call is counted if any of its callees needs that, so the driver may come before the others too.
        if any(len(callees.of(instr)) > 1 for _, instr in _calls(image.routines[name].code)):
            frame_words[name] += DRIVER_WORDS
    regions = plan_regions(graph, frame_words, budget_for_rules(stack_words))
    levels = sorted({region.level for region in regions})
    for region in regions:
        members = set(region.members)
        for name in region.members:
            _Rewriter(image.routines[name], region, members, region.level == levels[-1], callees, summaries).rewrite()
    counters = [*map(_counter, levels), *[CHARGED] * any(region.charges for region in regions)]
    define(image, "reset_depths", [Instr("move", (0,), counter) for counter in counters])
    return regions


def _calls(code: Code) -> list[tuple[int, Instr]]:
    return [(position, instr) for position, instr in enumerate(code) if type(instr) is Instr and instr.op == "call"]


def _counter(level: int) -> Global:
    return Global(f"depth_{level}")


class _Callees:
    def __init__(self, summaries: Mapping[str, Summary]) -> None:
        self._summaries = summaries

    def of(self, instr: Instr) -> list[str]:
        if isinstance(instr.note, Symbol):  # it resumes that routine, or one to which that one passed on
            found = [instr.note.name]
            for name in found:
                found += sorted((self._summaries[name].resumes_as or set()).difference(found))
            return found
        routine = instr.args[0]
        return [routine.name] if isinstance(routine, Symbol) and routine.name in self._summaries else []


class _Rewriter:
    def __init__(
        self,
        routine: Routine,
        region: Region,
        members: set[str],
        is_outermost: bool,
        callees: _Callees,
        summaries: Mapping[str, Summary],
    ) -> None:
        self._routine = routine
        self._region = region
        self._members = members
        self._is_outermost = is_outermost
        self._callees = callees
        self._summaries = summaries
        self._sites: list[Site] = []
        self._cold: Code = []

    def rewrite(self) -> None:
        old = self._routine.code
        live_after = liveness(old)
        code: Code = []
        live = copied = 0
        for position, instr in _calls(old):
            callees = [callee for callee in self._callees.of(instr) if callee in self._members]
            if not callees:
                continue
            save, resume = RETURN_FALSE, Label()
            if not self._is_last(old, position, callees):
                save = Label()
                self._sites.append(Site(instr.store, save, resume))
                live |= live_after[position] & ~getattr(instr.store, "bit", 0)
            calls = [(self._routine.name, callee) for callee in callees]
            if not self._region.counted.isdisjoint(calls):
                added = self._counted(instr, save, calls)
            else:
                added = [instr] if save is RETURN_FALSE else [instr, _if_unwinding(save)]
            code += [*old[copied:position], *_from(instr, added), resume]
            copied = position + 1
        code += old[copied:]
        if self._sites:
            reentry = Label()
            results = [site.result for site in self._sites]
            self._sites.sort(key=lambda site: results.index(site.result))
            code.insert(0, _if_unwinding(reentry))
            self._cold += [*self._saving(live.bit_length()), reentry, *self._resuming(live.bit_length())]
        self._routine.code = code + self._cold

    def _is_last(self, code: Code, position: int, callees: list[str]) -> bool:
        """Whether the routine would only pass on the callee's result, and so need not be entered again."""
        instr = code[position]
        following = next(code[at] for at in range(position + 1, len(code)) if isinstance(code[at], Instr))
        assert isinstance(instr, Instr) and isinstance(following, Instr)
        if instr.note is KEEPS_FRAME:
            return False
        summaries = [self._summaries[callee] for callee in callees]
        fails = (following.op, following.args) in (("rfalse", ()), ("ret", (0,)), ("unreachable", ()))
        if fails and not any(summary.succeeds for summary in summaries):
            return True
        if instr.store is not None:
            return (following.op, following.args) in (("ret", (instr.store,)), ("ret_popped", ()))
        if following.op == "rtrue" and not self._summaries[self._routine.name].has_outputs:
            return not any(summary.fails or summary.stops for summary in summaries)
        return False

    def _counted(self, instr: Instr, save: Label, calls: list[tuple[str, str]]) -> Code:
        region, too_deep, returned, unwound = self._region, Label(), Label(), Label()
        depth = _counter(region.level)
        drive: Code = [support.DRIVE.call(*((STACK,) if instr.store is STACK else ()), store=instr.store)]
        opening: Code = [Instr("inc", (depth,))]
        closing: Code = [Instr("dec", (depth,))]
        if region.charges:
            charges = [region.charges[each] for each in calls if each in region.counted]
            words, ceiling = charges[0].words, min(charge.ceiling for charge in charges)
            if self._is_outermost:  # the total itself then shows whether one of its calls is open
                depth, opening, closing = CHARGED, [], []
            check = [*opening, _charge("add", words), Instr("jg", (CHARGED, ceiling), target=too_deep)]
            closing.append(_charge("sub", words))
            drive = [_charge("add", words + DRIVER_WORDS), *drive, _charge("sub", DRIVER_WORDS)]
        else:
            check = [Instr("inc_chk", (depth, region.limit), target=too_deep)]
        rare: Code = [
            too_deep,
            support.DEFER.call(*instr.args, store=instr.store),
            Instr("jump", target=returned),
            unwound,
            Instr("jz", (depth,), target=save, when=False),
            *opening,
            *drive,
            Instr("jump", target=returned),
        ]
        self._cold += _from(instr, rare)
        return [*check, instr, returned, *closing, _if_unwinding(unwound)]

    def _saving(self, count: int) -> Code:
        code: Code = []
        for site in reversed(self._sites[1:]):
            code += [site.save, Instr("inc", (SAVED_SITE,))]
        code += [
            self._sites[0].save,
            support.SAVE_FRAME.call(Symbol(self._routine.name), *LOCALS[:count][:MOST_ARGUMENTS]),
        ]
        for start in range(MOST_ARGUMENTS, count, MOST_ARGUMENTS):
            code.append(support.SAVE_LOCALS.call(*LOCALS[:count][start : start + MOST_ARGUMENTS]))
        return [*code, Instr("rfalse")]

    def _resuming(self, count: int) -> Code:
        code: Code = [Instr("move", (0,), UNWINDING)]
        code += [support.POP_SAVED.call(store=local) for local in LOCALS[MOST_ARGUMENTS:count]]
        start = 0
        while start < len(self._sites):
            result = self._sites[start].result
            end = start + sum(site.result is result or site.result == result for site in self._sites)
            others = Label()
            if end < len(self._sites):
                code.append(Instr("jl", (RESUMED_SITE, end), target=others, when=False))
            if result is not None:
                code.append(Instr("move", (RESUMED_WITH,), result))
            for number in range(start, end - 1):
                code.append(Instr("je", (RESUMED_SITE, number), target=self._sites[number].resume))
            code += [Instr("jump", target=self._sites[end - 1].resume), others]
            start = end
        return code[:-1]


def _charge(op: str, words: int) -> Instr:
    return Instr(op, (CHARGED, words), CHARGED)


def _if_unwinding(target: Label) -> Instr:
    return Instr("jz", (UNWINDING,), target=target, when=False)


def _from(original: Instr, code: Code) -> Code:
    for instr in code:
        if isinstance(instr, Instr):
            instr.origin = original.origin
    return code
