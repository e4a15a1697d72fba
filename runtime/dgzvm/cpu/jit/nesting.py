"""Arranges a region's trees in `while` loops, which stand in for the jump that Python lacks.

Tree n runs `while L==n`, and a jump is `L=m;break`. Control then falls past the trees in between. A run of trees
is wrapped in `while first<=L<=last` to let a jump backwards come round again, or in `if L<=last` to be skipped.
"""

from collections.abc import Iterator

MAX_SIBLINGS = 8
MAX_NESTING = 12  # Python allows 20 loops within each other


def arrange(last_sources: list[int]) -> Iterator[tuple[int, str, int | None]]:
    """Yields the indentation and text of each loop's head, with the tree that is its body, if one is.

    `last_sources[n]` is the last tree that jumps to tree n, or n if no later one does.
    """
    runs = _loops(last_sources, range(len(last_sources)))
    # Nothing can pass over the first run or the last, so a lone tree there needs no test.
    if len(runs[0]) == 1:
        yield 1, "while 1:", runs.pop(0).start
    else:
        yield 1, "L=0", None
    last = runs.pop() if runs and len(runs[-1]) == 1 else None
    yield from _arrange(last_sources, runs, 1)
    if last:
        yield 1, "while 1:", last.start


def _loops(last_sources: list[int], trees: range) -> list[range]:
    """Cuts the trees into the shortest runs that no backward jump leaves."""
    runs: list[range] = []
    for tree in trees:
        stop = min(last_sources[tree] + 1, trees.stop)
        if runs and tree < runs[-1].stop:
            runs[-1] = range(runs[-1].start, max(runs[-1].stop, stop))
        else:
            runs.append(range(tree, stop))
    return runs


def _arrange(last_sources: list[int], runs: list[range], indent: int) -> Iterator[tuple[int, str, int | None]]:
    size = -(-len(runs) // MAX_SIBLINGS) or 1
    for at in range(0, len(runs), size):
        group = runs[at : at + size]
        first, last = group[0].start, group[-1].stop - 1
        if first == last:
            yield indent, f"while L=={first}:", first
            continue
        skips_only = len(group) > 1 and indent < MAX_NESTING
        yield indent, f"if L<={last}:" if skips_only else f"while {first}<=L<={last}:", None
        if indent >= MAX_NESTING:
            yield from ((indent + 1, f"while L=={tree}:", tree) for tree in range(first, last + 1))
        elif len(group) > 1:
            yield from _arrange(last_sources, group, indent + 1)
        else:
            inner = [range(first, first + 1), *_loops(last_sources, range(first + 1, last + 1))]
            yield from _arrange(last_sources, inner, indent + 1)
