"""Adds to allocated routines the code that moves their frames to the heap when calls nest too deeply.

A counted call that is one too many is not made, but noted. With `unwinding` set, each routine of the group then
saves its locals and returns, up to the outermost counted call. There `drive` makes the noted call on the short
stack, and afterwards enters each saved routine again, with its locals, at the place where it was.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace

from dgz.codegen.abi import support
from dgz.codegen.abi.callees import define
from dgz.codegen.abi.convention import KEEPS_FRAME, MOST_ARGUMENTS, Summary
from dgz.codegen.abi.symbols import CHARGED, RESUMED_SITE, RESUMED_WITH, SAVED_SITE, UNWINDING
from dgz.codegen.passes.stack_bound import (
    Charge,
    RecursionGroup,
    budget_for_rules,
    frame_overhead,
)
from dgz.codegen.passes.stack_counting import (
    BY_ROUTINES,
    IN_LINE,
    Counting,
    Level,
    counted_by_routines,
    counted_in_line,
    if_unwinding,
)
from dgz.codegen.passes.stack_gates import Calls, Edge, gate_name, plan_stack
from dgz.zcode.image import Image
from dgz.zcode.instructions import (
    LOCALS,
    RETURN_FALSE,
    STACK,
    Code,
    Instr,
    Label,
    Place,
    Routine,
    Symbol,
    Variable,
)
from dgz.zcode.liveness import liveness


@dataclass(eq=False, slots=True)
class Site:
    """A call at which a routine may have to save its frame, and later go on."""

    result: Place | None
    save: Label
    resume: Label


def bound_the_stack(
    image: Image, summaries: Mapping[str, Summary], stack_words: int, fewest_gated: int | None, counts_in_line: bool
) -> list[RecursionGroup]:
    """`summaries` names the routines that were generated from rules. Without `fewest_gated` there are no gates."""
    calls = _find_calls(image, summaries, stack_words, IN_LINE if counts_in_line else BY_ROUTINES)
    plan = plan_stack(calls, budget_for_rules(stack_words), fewest_gated)
    _rewrite(image, {**summaries, **_add_gates(image, summaries, plan.gated)}, plan.groups, counts_in_line)
    return plan.groups


def _find_calls(image: Image, summaries: Mapping[str, Summary], stack_words: int, counting: Counting) -> Calls:
    callees, overhead = _Callees(summaries), frame_overhead(stack_words)
    calls = Calls(by_name={}, indirect={}, frame_words={}, gate_words={}, counting=counting)
    for name in summaries:
        by_name = calls.by_name[name] = Counter()
        indirect = calls.indirect[name] = Counter()
        has_several_callees = False
        for _, instr in _calls(image.routines[name].code):
            found = callees.of(instr)
            has_several_callees |= len(found) > 1
            if isinstance(instr.note, Symbol):
                indirect.update(found)
            elif found:
                [callee] = found
                by_name[callee] += 1
                calls.gate_words[callee] = max(calls.gate_words.get(callee, 0), overhead + len(instr.args) - 1)
        calls.frame_words[name] = overhead + image.routines[name].locals
        # A call is counted if any of its callees needs that, so the driver may come before the others too.
        if has_several_callees:
            calls.frame_words[name] += counting.driver_words
    return calls


def _add_gates(image: Image, summaries: Mapping[str, Summary], gated: Set[Edge]) -> dict[str, Summary]:
    """Sends the calls through their gates, and describes those."""
    gates = {}
    for caller, callee in sorted(gated):
        name, code, count = gate_name(caller, callee), image.routines[caller].code, 0
        for position, instr in _calls(code):
            routine, *args = instr.args
            if routine == Symbol(callee):
                code[position] = instr.with_operands((Symbol(name), *args), instr.store)
                count = max(count, len(args))
        body: Code = [Instr("call", (Symbol(callee), *LOCALS[:count]), STACK), Instr("ret", (STACK,))]
        image.routines[name] = Routine(name, body, locals=count)
        gates[name] = replace(summaries[callee], name=name)
    return gates


def _rewrite(
    image: Image, summaries: Mapping[str, Summary], groups: list[RecursionGroup], counts_in_line: bool
) -> None:
    callees = _Callees(summaries)
    levels = sorted({group.level for group in groups})
    for group in groups:
        members = set(group.members)
        for name in group.members:
            rewriter = _Rewriter(
                image.routines[name],
                group,
                members=members,
                is_outermost=group.level == levels[-1],
                callees=callees,
                summaries=summaries,
                counting_routines_in=None if counts_in_line else image,
            )
            rewriter.rewrite()
    counters = [Level(level).counter for level in levels]
    if any(group.charges for group in groups):
        counters.append(CHARGED)
    define(image, "reset_depths", [Instr("move", (0,), counter) for counter in counters])


def _calls(code: Code) -> list[tuple[int, Instr]]:
    return [(position, instr) for position, instr in enumerate(code) if type(instr) is Instr and instr.op == "call"]


def _following(code: Code, position: int) -> Instr:
    return next(instr for at in range(position + 1, len(code)) if type(instr := code[at]) is Instr)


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
        group: RecursionGroup,
        *,
        members: set[str],
        is_outermost: bool,
        callees: _Callees,
        summaries: Mapping[str, Summary],
        counting_routines_in: Image | None,
    ) -> None:
        self._counting_routines_in = counting_routines_in
        self._routine = routine
        self._group = group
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
                overwritten = instr.store.bit if isinstance(instr.store, Variable) else 0
                live |= live_after[position] & ~overwritten
            calls = [(self._routine.name, callee) for callee in callees]
            if not self._group.counted.isdisjoint(calls):
                added = self._counted(instr, save, calls)
            elif save is RETURN_FALSE:
                added = [instr]
            else:
                added = [instr, if_unwinding(save)]
            if save is RETURN_FALSE and _following(old, position).op == "unreachable":
                added.append(Instr("rfalse"))  # while the stack unwinds, the callee does return
            code += [*old[copied:position], *_with_origin_of(instr, added), resume]
            copied = position + 1
        code += old[copied:]
        if self._sites:
            reentry = Label()
            results = [site.result for site in self._sites]
            self._sites.sort(key=lambda site: results.index(site.result))
            code.insert(0, if_unwinding(reentry))
            saved = LOCALS[: live.bit_length()]  # up to the last that is live
            self._cold += [*self._saving(saved), reentry, *self._resuming(saved)]
        self._routine.code = code + self._cold

    def _is_last(self, code: Code, position: int, callees: list[str]) -> bool:
        """Whether the routine would only pass on the callee's result, if any, and so need not be entered again."""
        instr, following = code[position], _following(code, position)
        assert isinstance(instr, Instr)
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
        group = self._group
        if not group.charges:
            code, cold = counted_in_line(instr, save, Level(group.level), group.limit)
        else:
            charges = [group.charges[each] for each in calls if each in group.counted]
            charge = Charge(charges[0].words, min(each.ceiling for each in charges))
            level = Level(group.level, needs_counter=not self._is_outermost)
            if self._counting_routines_in is not None:
                code = counted_by_routines(instr, level, charge, self._counting_routines_in)
                return code if save is RETURN_FALSE else [*code, if_unwinding(save)]
            code, cold = counted_in_line(instr, save, level, charge)
        self._cold += _with_origin_of(instr, cold)
        return code

    def _saving(self, saved: Sequence[Variable]) -> Code:
        code: Code = []
        for site in reversed(self._sites[1:]):
            code += [site.save, Instr("inc", (SAVED_SITE,))]
        code += [
            self._sites[0].save,
            support.SAVE_FRAME.call(Symbol(self._routine.name), *saved[:MOST_ARGUMENTS]),
        ]
        for start in range(MOST_ARGUMENTS, len(saved), MOST_ARGUMENTS):
            code.append(support.SAVE_LOCALS.call(*saved[start : start + MOST_ARGUMENTS]))
        return [*code, Instr("rfalse")]

    def _resuming(self, saved: Sequence[Variable]) -> Code:
        code: Code = [Instr("move", (0,), UNWINDING)]
        code += [support.POP_SAVED.call(store=local) for local in saved[MOST_ARGUMENTS:]]
        start = 0
        while start < len(self._sites):
            result = self._sites[start].result
            end = start + sum(site.result == result for site in self._sites)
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


def _with_origin_of(original: Instr, code: Code) -> Code:
    for instr in code:
        if isinstance(instr, Instr):
            instr.origin = original.origin
    return code
