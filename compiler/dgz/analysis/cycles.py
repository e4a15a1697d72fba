"""Cycles in a directed graph."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

Vertex = TypeVar("Vertex", bound=Hashable)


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
