"""What code generation decided, kept for `dgz build --explain`. No code depends on it."""

from dataclasses import dataclass, field

from dgz.ir.nodes import Variant


@dataclass(eq=False, slots=True)
class Remarks:
    recursive: set[str] = field(default_factory=set)  # routines whose frames may move to the heap
    missed_loops: set[Variant] = field(default_factory=set)  # a choice is open at their last query to themselves
    inlined: dict[Variant, set[str]] = field(default_factory=dict)  # into which predicates
    sentences: dict[Variant, set[str]] = field(default_factory=dict)

    def add(self, variant: Variant, sentence: str) -> None:
        self.sentences.setdefault(variant, set()).add(sentence)
