"""Says how a predicate was compiled, and what kept it off the fast path."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

from dgz.codegen.emit.routine import Routines
from dgz.ir import nodes, types
from dgz.ir.dump import signature, variant_lines
from dgz.ir.nodes import Demand, Variant
from dgz.program.model import Kind, Predicate

MOST_NAMES: Final = 4


def explain(name: str, routines: Routines, with_code: bool = False) -> str:
    variants = [variant for variant in routines.plan.survey.facts if variant.predicate.name == name]
    stored = [predicate for predicate in routines.plan.survey.uses if predicate.name == name]
    lines = [f"({name}) {_storage(predicate, routines)}." for predicate in stored]
    for variant in variants:
        lines.append(f"{signature(variant)}, for {variant.demand.value}:")
        lines += (f"  - {fact}" for fact in _form(variant, routines))
        lines += (f"  ! {cost}" for cost in _costs(variant, routines))
        if with_code:
            lines += ("    " + line for line in variant_lines(variant, routines.plan.module.object_names)[1:])
    return (
        "\n".join(lines) or f"({name}) needs no code of its own: nothing reaches it, or its queries were folded away."
    )


def _storage(predicate: Predicate, routines: Routines) -> str:
    storage = routines.plan.storage
    if predicate.kind is Kind.PARENT:
        return "is the Z-machine's object tree"
    if flag := storage.flags.get(predicate):
        place = "a bit in a table" if flag.table else "an attribute"
        if predicate in storage.links:
            return f"is {place}, with a list of the objects that have it"
        return f"is {place}"
    if location := storage.locations.get(predicate):
        if location.register:
            place = "a Z-machine global"
        else:
            place = "a table of bytes" if location.is_byte else "a table of words"
        if storage.holds_terms(predicate):
            return f"is kept in {place}, and its lists on the long-term heap"
        return f"is kept in {place}"
    return "is tested by comparing with its few objects"


def _form(variant: Variant, routines: Routines) -> Iterator[str]:
    if hosts := routines.remarks.inlined.get(variant):
        yield f"it is compiled in line in {_some(hosts)}"
    if routine := routines.routines.get(variant):
        summary = routines.summaries[variant]
        certainty = "" if summary.fails else ", and never fails"
        yield f"it is a routine with {routine.locals} locals{certainty}"
    operations = nodes.walk(variant.body)
    if switches := [node for node in operations if isinstance(node, nodes.Switch)]:
        cases = sum(len(switch.blocks()) for switch in switches)
        noun = "switch" if len(switches) == 1 else "switches"
        yield f"its rules are indexed, with {cases} cases in {len(switches)} {noun}"
    if rows := sum(len(node.rows) for node in operations if isinstance(node, nodes.EachRow | nodes.EachMatch)):
        yield f"{rows} of its solutions come from a table"
    yield from sorted(routines.remarks.sentences.get(variant, ()))


def _costs(variant: Variant, routines: Routines) -> Iterator[str]:
    positions = [number for number, is_output in enumerate(variant.is_output, 1) if not is_output]
    for position, type in zip(positions, variant.input_types, strict=True):
        if type & types.UNBOUND:
            what = "may be unbound" if type & types.FREE else "may have unbound parts"
            callers = {
                caller.predicate.name
                for caller, facts in routines.plan.survey.facts.items()
                if caller is not variant and any(call.variant is variant for call in facts.calls)
            }
            yield f"argument {position} {what}, so it is dereferenced and trailed; see {_some(callers)}"
    if made := sum(isinstance(node, nodes.MakeVariable) for node in nodes.walk(variant.body)):
        noun = "place" if made == 1 else "places"
        yield f"it puts variables on the heap in {made} {noun}, as they are shared while unbound"
    summary = routines.summaries.get(variant)
    if summary and summary.suspends and variant.demand is Demand.EACH:
        yield "it keeps a frame on the heap between solutions"
    if summary and summary.name in routines.remarks.recursive:
        yield "it is recursive, so its calls are counted and deep ones move to the heap"
    if variant in routines.remarks.missed_loops:
        yield "its last query is no loop, since a later rule or branch is left to try"


def _some(names: set[str]) -> str:
    listed = ", ".join(f"({name})" for name in sorted(names)[:MOST_NAMES]) or "its own queries"
    if len(names) > MOST_NAMES:
        return f"{listed} and {len(names) - MOST_NAMES} more"
    return listed
