"""Branch chaining: shortens a long transfer by sending it to a near one that is sure to go to the same place."""

from __future__ import annotations

from collections.abc import Hashable

from dgz.zcode.instructions import STACK, Code, Label
from dgz.zcode.link.tight.measured import Measured
from dgz.zcode.opcodes import TESTS


def chained(measured: Measured) -> Code:
    """The near one is a later jump, or a later branch on the same test."""
    code = measured.code.copy()
    nearest: dict[Hashable, int] = {}
    labels: dict[int, Label] = {}
    for position, instr, target in measured.transfers():
        same_test = (target, instr.op, instr.args, instr.when)
        if not measured.is_short(position, target):
            for later in (nearest.get(target), nearest.get(same_test)):
                if later is not None and measured.reaches(position, measured.offsets[later]):
                    code[position] = instr.with_target(labels.setdefault(later, Label()), instr.when)
                    break
        if instr.op == "jump":
            nearest[target] = position
        elif instr.op in TESTS and STACK not in instr.args:
            nearest[same_test] = position
    for position in sorted(labels, reverse=True):
        code.insert(position, labels[position])
    return code
