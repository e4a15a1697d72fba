"""Where an instruction came from, for profiles, backtraces and coverage."""

from __future__ import annotations

from dataclasses import dataclass

from dgz.diagnostics import Span


@dataclass(frozen=True, slots=True)
class Origin:
    predicate: str
    rule: Span | None  # None for code that chooses between the rules
    caller: Origin | None  # the rule into which this one was inlined
