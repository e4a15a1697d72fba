"""What ran, and how often, while a story was played. `--tune` gives it to the optimiser as `Options.counts`.

Counts are advice. A story prints the same whatever they say, even if they are of another program.
"""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Final, NamedTuple, Protocol

SUFFIX: Final = ".dgcounts"
FORMAT: Final = "dgz counts"
VERSION: Final = 1
_COUNTS: Final = range(1 << 62)


class CountsError(Exception):
    """A file of counts is damaged, or is of another version."""


class Span(Protocol):
    """Where a rule begins."""

    @property
    def path(self) -> str: ...

    @property
    def line(self) -> int: ...


class BlockCount(NamedTuple):
    """Of one basic block of Z-code."""

    runs: int
    turns: int  # in how many it ran
    first_turn: int


@dataclass(frozen=True, eq=False, repr=False)
class Counts:
    """Each method gives an average for one turn, which is 0 for what never ran. Predicates go by their signatures.

    The counts of rules are taken from code that was compiled without counts, with all of a predicate's variants added.
    """

    turns: int  # with the opening of each script
    events: Mapping[str, int]  # by the keys that the functions below make
    blocks: Mapping[str, Sequence[BlockCount]]  # by the fingerprint of a routine: see zcode/heat/blocks.py

    def queries(self, predicate: str) -> float:
        """How often a predicate's routines were called. Where it was inlined, it is not counted."""
        return self._per_turn(query_key(predicate))

    def instructions(self, predicate: str) -> float:
        """The instructions of a predicate's own rules, inlined or not, without those of the routines they call."""
        return self._per_turn(instruction_key(predicate))

    def tries(self, predicate: str, rule: Span) -> float:
        """How often the code of a rule was begun. A rule that was left without any code has no count."""
        return self._per_turn(rule_key(predicate, rule))

    def calls(self, predicate: str, rule: Span, callee: str) -> float:
        """How often one rule called the routines of another predicate."""
        return self._per_turn(call_key(predicate, rule, callee))

    def of_routine(self, fingerprint: str, block_count: int) -> Sequence[BlockCount] | None:
        """None if the story that was played had no such routine."""
        found = self.blocks.get(fingerprint)
        if found is not None and not found:
            return [BlockCount(0, 0, 0)] * block_count
        return found if found is not None and len(found) == block_count else None

    def _per_turn(self, key: str) -> float:
        return self.events.get(key, 0) / self.turns

    def to_json(self) -> bytes:
        """With a line for each count, so that two versions can be compared."""
        events = [f"{json.dumps(key)}:{count}" for key, count in sorted(self.events.items())]
        blocks = [
            f"{json.dumps(fingerprint)}:{json.dumps([n for block in counts for n in block], separators=(',', ':'))}"
            for fingerprint, counts in sorted(self.blocks.items())
        ]
        lines = [
            f'{{"format":"{FORMAT}","version":{VERSION},"turns":{self.turns},"events":{{',
            ",\n".join(events),
            '},"blocks":{',
            ",\n".join(blocks),
            "}}\n",
        ]
        return "\n".join(lines).encode()

    @classmethod
    def from_json(cls, text: str) -> Counts:
        try:
            document = json.loads(text)
            if document["format"] != FORMAT:
                raise CountsError("is not a file of counts")
            if document["version"] != VERSION:
                raise CountsError(f"has version {document['version']!r}, and this dgz reads version {VERSION}")
            blocks = {}
            for fingerprint, numbers in document["blocks"].items():
                each = map(_checked, numbers)
                blocks[fingerprint] = [BlockCount(*three) for three in zip(each, each, each, strict=True)]
            events = {key: _checked(count) for key, count in document["events"].items()}
            return cls(max(1, _checked(document["turns"])), events, blocks)
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
            raise CountsError("is damaged") from None


def _checked(count: object) -> int:
    if type(count) is not int or count not in _COUNTS:
        raise ValueError(count)
    return count


def query_key(predicate: str) -> str:
    return f"({predicate}) queries"


def instruction_key(predicate: str) -> str:
    return f"({predicate}) instructions"


def rule_key(predicate: str, rule: Span) -> str:
    """Without the folder, so that the counts hold wherever the sources are."""
    return f"({predicate}) {PurePath(rule.path).name}:{rule.line}"


def call_key(predicate: str, rule: Span, callee: str) -> str:
    return f"{rule_key(predicate, rule)} calls ({callee})"
