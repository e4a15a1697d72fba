"""Identical code folding: merges routines that do the same, also where they call each other or themselves."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Mapping

from dgz.zcode.heat.spread import added
from dgz.zcode.image import Image
from dgz.zcode.instructions import Instr, Label, Routine, Symbol
from dgz.zcode.shrink.rename import rename


def fold_identical_routines(image: Image) -> None:
    """Starts from the routines that differ at most in which routines they name, and splits until those agree too."""
    routines = image.routines
    opcodes = {name: tuple([i.op for i in each.code if type(i) is Instr]) for name, each in routines.items()}
    shapes, callees = {}, {}
    for name in _representatives(opcodes):
        shapes[name], callees[name] = _shape(routines[name], image)
    representatives = _representatives(shapes)
    while True:
        refined = _representatives(
            {
                name: (representative, *[representatives.get(c, c) for c in callees[name]])
                for name, representative in representatives.items()
            }
        )
        if refined == representatives:
            break
        representatives = refined
    merged = {name: representative for name, representative in representatives.items() if name != representative}
    for name, representative in merged.items():
        _add_heat(routines[representative], routines.pop(name))
    rename(image, merged)


def _add_heat(kept: Routine, dropped: Routine) -> None:
    kept.code = [
        instr.with_heat(added(instr.heat, other.heat))
        if type(instr) is Instr and type(other) is Instr and instr.heat and other.heat
        else instr
        for instr, other in zip(kept.code, dropped.code, strict=True)
    ]


def _representatives(keys: Mapping[str, Hashable]) -> dict[str, str]:
    """For each name whose key is not unique, the first name with that key."""
    first: dict[Hashable, str] = {}
    representatives = {name: first.setdefault(key, name) for name, key in keys.items()}
    sizes = Counter(representatives.values())
    return {name: representative for name, representative in representatives.items() if sizes[representative] > 1}


def _shape(routine: Routine, image: Image) -> tuple[Hashable, list[str]]:
    labels = {item: number for number, item in enumerate(routine.code) if type(item) is Label}
    shape: list[Hashable] = []
    callees = []
    for instr in routine.code:
        if type(instr) is Label:
            shape.append(None)
            continue
        shape += (
            instr.op,
            instr.store,
            instr.target and labels.get(instr.target, instr.target),
            instr.when,
            instr.text,
        )
        for arg in instr.args:
            if type(arg) is Symbol and arg.name in image.routines:
                callees.append(arg.name)
                shape.append(Symbol("", arg.offset))
            else:
                shape.append(arg)
    return tuple(shape), callees
