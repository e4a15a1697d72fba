"""Cycles in a directed graph."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

Vertex = TypeVar("Vertex", bound=Hashable)


def settle(
    vertices: Iterable[Vertex], successors: Callable[[Vertex], Iterable[Vertex]], update: Callable[[Vertex], bool]
) -> None:
    """Updates each vertex, and again whenever the update of one of its successors says that it changed something."""
    pending = dict.fromkeys(vertices)
    predecessors: dict[Vertex, dict[Vertex, None]] = {vertex: {} for vertex in pending}
    for vertex in pending:
        for successor in successors(vertex):
            if successor in predecessors:
                predecessors[successor][vertex] = None
    while pending:
        changed = [vertex for vertex in pending if update(vertex)]
        pending = {each: None for vertex in changed for each in predecessors[vertex]}


def components(vertices: Iterable[Vertex], successors: Callable[[Vertex], Iterable[Vertex]]) -> list[list[Vertex]]:
    """The strongly connected components, each after those that it leads to (Tarjan's algorithm)."""
    found: list[list[Vertex]] = []
    stack: list[Vertex] = []
    low: dict[Vertex, float] = {}

    def visit(vertex: Vertex) -> None:
        depth = low[vertex] = len(stack)
        stack.append(vertex)
        for successor in successors(vertex):
            if successor not in low:
                visit(successor)
            low[vertex] = min(low[vertex], low[successor])
        if low[vertex] == depth:
            found.append(stack[depth:])
            del stack[depth:]
            low.update(dict.fromkeys(found[-1], float("inf")))

    for vertex in vertices:
        if vertex not in low:
            visit(vertex)
    return found
