"""The rules in progress, with the values of their variables."""

from collections.abc import Callable
from typing import Final

from dgz.diagnostics import Span
from dgz.evaluate.observer import Place
from dgz.evaluate.values import Value, Variable
from dgz.workbench.debugger.inspection.goals import goal_text, head_text
from dgz.workbench.debugger.output.spelling import briefly, file_and_line

_SHOWN_AT_EACH_END: Final = 10
_LONGEST_CYCLE: Final = 6  # of rules that query each other


def backtrace_lines(place: Place, has_variables: Callable[[Span], bool]) -> list[str]:
    """The innermost rule comes first, and always with its variables. The middle of a recursion is left out."""
    lines = [f"at {text}"] if (text := goal_text(place)) else []
    for index, entry in enumerate(_abridged([each for each in place.backtrace() if each.predicate])):
        if isinstance(entry, int):
            lines.append(f"... and {entry:,} more")
            continue
        lines.append(f"in {head_text(entry)}  {file_and_line(entry.span)}")
        if (index == 0 or has_variables(entry.span)) and (variables := entry.variables()):
            lines.append("     " + ", ".join(_describe(name, value) for name, value in variables.items()))
    return lines


def _abridged(places: list[Place]) -> list[Place | int]:
    """A number stands for so many places."""
    entries: list[Place | int] = []
    for index, place in enumerate(places):
        lengths = range(1, min(_LONGEST_CYCLE, index // 2) + 1)
        if not any(
            places[index - length].point is place.point is places[index - 2 * length].point for length in lengths
        ):
            entries.append(place)
        elif isinstance(entries[-1], int):
            entries[-1] += 1
        else:
            entries.append(1)
    if len(entries) > 3 * _SHOWN_AT_EACH_END:
        middle = slice(_SHOWN_AT_EACH_END, -_SHOWN_AT_EACH_END)
        entries[middle] = [sum(each if isinstance(each, int) else 1 for each in entries[middle])]
    return entries


def _describe(name: str, value: Value) -> str:
    return f"${name} is unbound" if type(value) is Variable else f"${name} = {briefly(value)}"
