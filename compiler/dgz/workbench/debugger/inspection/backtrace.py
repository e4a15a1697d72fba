"""The rules in progress, with the values of their variables."""

from typing import Final

from dgz.evaluate.observer import Place
from dgz.evaluate.values import Variable
from dgz.workbench.debugger.inspection.goals import goal_text, head_text
from dgz.workbench.debugger.output.spelling import briefly, file_and_line

_SHOWN_AT_EACH_END: Final = 10
_LONGEST_CYCLE: Final = 6  # of rules that query each other


def backtrace_lines(place: Place) -> list[str]:
    """The innermost rule comes first. The middle of a recursion is left out."""
    places = [each for each in place.backtrace() if each.predicate]
    entries: list[Place | int] = []
    for index, each in enumerate(places):
        lengths = range(1, min(_LONGEST_CYCLE, index // 2) + 1)
        repeats = any(
            places[index - length].point is each.point is places[index - 2 * length].point for length in lengths
        )
        if repeats and entries and isinstance(entries[-1], int):
            entries[-1] += 1
        else:
            entries.append(1 if repeats else each)
    if len(entries) > 3 * _SHOWN_AT_EACH_END:
        middle = slice(_SHOWN_AT_EACH_END, -_SHOWN_AT_EACH_END)
        entries[middle] = [sum(each if isinstance(each, int) else 1 for each in entries[middle])]
    lines = [f"at {text}"] if (text := goal_text(place)) else []
    for entry in entries:
        if isinstance(entry, int):
            lines.append(f"... and {entry:,} more")
            continue
        lines.append(f"in {head_text(entry)}  {file_and_line(entry.span)}")
        if variables := entry.variables():
            values = [
                f"${name} {'is unbound' if type(value) is Variable else '= ' + briefly(value)}"
                for name, value in variables.items()
            ]
            lines.append("     " + ", ".join(values))
    return lines
