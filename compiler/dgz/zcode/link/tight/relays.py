"""Shortens a long transfer by sending it to a later one that is near, and is sure to go to the same place."""

from __future__ import annotations

from collections.abc import Hashable

from dgz.zcode.instructions import STACK, Code, Label
from dgz.zcode.link.tight.measured import Measured
from dgz.zcode.opcodes import TESTS


def with_relays(measured: Measured) -> Code:
    """The relay is a jump, or a branch on the same test."""
    code = measured.code.copy()
    nearest: dict[Hashable, int] = {}
    relays: dict[int, Label] = {}
    for position, instr, target in measured.transfers():
        same_test = (target, instr.op, instr.args, instr.when)
        if not measured.is_short(position, target):
            for relay in (nearest.get(target), nearest.get(same_test)):
                if relay is not None and measured.reaches(position, measured.offsets[relay]):
                    code[position] = instr.with_target(relays.setdefault(relay, Label()), instr.when)
                    break
        if instr.op == "jump":
            nearest[target] = position
        elif instr.op in TESTS and STACK not in instr.args:
            nearest[same_test] = position
    for position in sorted(relays, reverse=True):
        code.insert(position, relays[position])
    return code
