"""What `dgz play` prints when the story goes wrong."""

import sys
from collections.abc import Sequence
from typing import Final

from dgz.cli.console import columns, counted, paint, printable
from dgz.language.runtime_errors import ADVICE, HEAP_FLAGS, HEAP_OF_ERROR, describe_error
from dgz.options import Options
from dgz.workbench.debug.incidents import Incident
from dgz.workbench.debugmap import Place

MOST_LINES: Final = 40
MOST_HOLDERS: Final = 8
LONGEST_CYCLE: Final = 12


def incident_report(incident: Incident, options: Options) -> str:
    message = describe_error(incident.code)
    if heap := HEAP_OF_ERROR.get(incident.code):
        message += f" ({HEAP_FLAGS[heap]} {getattr(options, heap)})"
    parts = [fault_report(message, incident.backtrace)]
    if incident.holders:
        rows: list[list[str | int]] = [
            ["", words, "words", what, str(place or "")] for words, what, place in incident.holders[:MOST_HOLDERS]
        ]
        if rest := incident.holders[MOST_HOLDERS:]:
            rows.append(["", sum(holder.words for holder in rest), "words", counted(len(rest), "other"), ""])
        parts.append(f"What holds the memory:\n{columns(rows, '<><<<')}")
    if incident.code in ADVICE:
        parts.append(f"{paint('help:', 'green', sys.stderr)} {ADVICE[incident.code]}")
    return "\n".join(parts)


def fault_report(message: str, backtrace: Sequence[Place]) -> str:
    lines = _folded(backtrace)
    if len(lines) > MOST_LINES:
        half = MOST_LINES // 2
        lines[half:-half] = [f"... {counted(len(lines) - MOST_LINES, 'more line')} ..."]
    heading = ["Backtrace, innermost first:"] if lines else []
    body = printable("\n".join([message, *heading, *(f"  {line}" for line in lines)]))
    return f"{paint('error:', 'red', sys.stderr)} {body}"


def _folded(places: Sequence[Place]) -> list[str]:
    """Shows the rounds of a recursion once."""
    lines: list[str] = []
    start = 0
    while start < len(places):
        cycles = ((length, _rounds(places, start, length)) for length in range(1, LONGEST_CYCLE + 1))
        length, rounds = next(((length, rounds) for length, rounds in cycles if rounds > 2), (1, 1))
        lines += map(str, places[start : start + length])
        if rounds > 1:
            which = "this rule" if length == 1 else f"these {length} rules"
            lines.append(f"... {which} {counted(rounds - 1, 'more time')}")
        start += length * rounds
    return lines


def _rounds(places: Sequence[Place], start: int, length: int) -> int:
    end = start + length
    while end < len(places) and places[end] == places[end - length]:
        end += 1
    return (end - start) // length
