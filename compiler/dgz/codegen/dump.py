"""Prints the Z-code of a story, or of one predicate, in the notation of .zasm files."""

from dgz.codegen.emit.routine import Routines
from dgz.codegen.explain import explain
from dgz.zcode.dump import show


def dump(emitted: Routines, only: str | None = None) -> str:
    """A predicate without a routine of its own is explained instead."""
    if only is None:
        return "\n\n".join(map(show, emitted.plan.image.routines.values()))
    chosen = [routine for variant, routine in emitted.routines.items() if variant.predicate.name == only]
    return "\n\n".join(map(show, chosen)) or explain(only, emitted)
