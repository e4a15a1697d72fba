"""Shares out the bytes of a story's routines among predicates and source files."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

from dgz.pipeline import Build
from dgz.workbench.debugmap import DebugMap

SUPPORT = "support and shared routines"


@dataclass
class CodeSizes:
    """Bytes of code and of the text in it. An inlined rule counts wherever it is copied."""

    by_predicate: Counter[str] = field(default_factory=Counter)
    by_file: Counter[str] = field(default_factory=Counter)


def code_sizes(build: Build) -> CodeSizes:
    origins = DebugMap.of(build).origins
    padding = {extent.stop for extent in build.story.segments} - origins.keys()
    homes = {predicate.name: predicate.rules[0].span.path for predicate in build.program.predicates if predicate.rules}
    sizes = CodeSizes()
    for start, end in pairwise(sorted(origins.keys() | padding)):
        if start in padding:
            continue
        if places := origins[start]:
            sizes.by_predicate[places[0].predicate] += end - start
            sizes.by_file[places[0].file or homes.get(places[0].predicate, SUPPORT)] += end - start
        else:
            sizes.by_file[SUPPORT] += end - start
    return sizes
