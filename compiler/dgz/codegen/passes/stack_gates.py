"""Lets many counted calls from one routine to another share the code that counts them.

A gate is a routine that only passes its arguments on. The calls go to the gate, and its one call is counted instead.
Its frame lengthens the chains of calls, which may make others counted, so a few plans are made and the smallest kept.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Final

from dgz.codegen.passes.stack_bound import Graph, RecursionGroup, plan_recursion_groups
from dgz.codegen.passes.stack_counting import Counting

_ROUNDS: Final = 3
_RESUMABLE_CALL_BYTES: Final = 11
_RESUMABLE_ROUTINE_BYTES: Final = 25
_GATE_BYTES: Final = 10

Edge = tuple[str, str]


@dataclass(frozen=True, slots=True, kw_only=True)
class Calls:
    """What a plan is made from."""

    by_name: Graph
    indirect: Graph  # these resume a query, and cannot go through a gate
    frame_words: dict[str, int]
    gate_words: dict[str, int]  # the frame that a gate to each routine would have
    counting: Counting


@dataclass(frozen=True, slots=True)
class StackPlan:
    groups: list[RecursionGroup]
    gated: frozenset[Edge]
    bytes: int  # roughly, of the code that it adds


def gate_name(caller: str, callee: str) -> str:
    return f"gate from {caller} to {callee}"


def plan_stack(calls: Calls, budget: int, fewest_gated: int | None) -> StackPlan:
    """Only a pooled stack gets gates. A small story has few counted calls, and they are often its inner loops."""
    plans = [_plan(calls, budget, frozenset())]
    if fewest_gated is not None and any(group.charges for group in plans[0].groups):
        for _ in range(_ROUNDS):
            latest = plans[-1]
            more = _worth_a_gate(calls, latest, fewest_gated)
            if not more:
                break
            plans.append(_plan(calls, budget, latest.gated | more))
    return min(plans, key=lambda plan: plan.bytes)


def _worth_a_gate(calls: Calls, plan: StackPlan, fewest: int) -> set[Edge]:
    counted = {edge for group in plan.groups for edge in group.counted if edge[0] in calls.by_name} - plan.gated
    return {(caller, callee) for caller, callee in counted if calls.by_name[caller][callee] >= fewest}


def _plan(calls: Calls, budget: int, gated: frozenset[Edge]) -> StackPlan:
    graph: Graph = {caller: each.copy() for caller, each in calls.indirect.items()}
    frame_words = calls.frame_words.copy()
    for caller, callees in calls.by_name.items():
        for callee, count in callees.items():
            target = gate_name(caller, callee) if (caller, callee) in gated else callee
            graph[caller][target] += count
            if target != callee:
                graph[target] = Counter([callee])
                frame_words[target] = calls.gate_words[callee]
    gates = graph.keys() - calls.by_name.keys()
    groups = plan_recursion_groups(graph, frame_words, budget, gates, calls.counting.driver_words)
    size = _GATE_BYTES * len(gates)
    for group in groups:
        members = set(group.members)
        size += calls.counting.call_bytes * sum(graph[caller][callee] for caller, callee in group.counted)
        for caller in members - gates:
            inside = sum(count for callee, count in graph[caller].items() if callee in members)
            size += _RESUMABLE_ROUTINE_BYTES + _RESUMABLE_CALL_BYTES * inside
    return StackPlan(groups, gated, size)
