"""Estimates how many slots are live, taking each to live from its first mention to its last."""

from dataclasses import dataclass
from itertools import accumulate

from dgz.ir import nodes
from dgz.ir.operands import Slot


@dataclass(slots=True)
class Liveness:
    """Each list has a count for each operation: of the slots that are written before it and read after it."""

    slots: list[int]
    heap_slots: list[int]  # only those that may point into the heap


def find_liveness(params: list[Slot], operations: list[nodes.Node]) -> Liveness:
    starts = dict.fromkeys(params, 0)
    ends = starts.copy()
    for position, node in enumerate(operations):
        for slot in nodes.slots(node):
            starts.setdefault(slot, position + 1)
            ends[slot] = position
    changes = [0] * (len(operations) + 1)
    heap_changes = changes.copy()
    for slot, start in starts.items():
        end = max(start, ends[slot])
        changes[start] += 1
        changes[end] -= 1
        if slot.on_heap:
            heap_changes[start] += 1
            heap_changes[end] -= 1
    return Liveness(slots=list(accumulate(changes)), heap_slots=list(accumulate(heap_changes)))
