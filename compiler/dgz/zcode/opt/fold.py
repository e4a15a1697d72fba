"""Works out arithmetic at compile time, as the Z-machine would."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Final

from dgz.zcode.opcodes import signed


def _divide(a: int, b: int) -> int | None:
    return int(a / b) if b else None


def _remainder(a: int, b: int) -> int | None:
    return a - b * int(a / b) if b else None


def _shift(a: int, places: int) -> int | None:
    if abs(places) > 15:
        return None
    return a << places if places >= 0 else a >> -places


_OPERATIONS: Final[dict[str, Callable[..., int | None]]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": _divide,
    "mod": _remainder,
    "and": operator.and_,
    "or": operator.or_,
    "not": operator.invert,
    "art_shift": _shift,
    "log_shift": lambda a, places: _shift(a & 0xFFFF, places),
}
# The second operand that leaves the first as it is.
IDENTITIES: Final = {"add": 0, "sub": 0, "mul": 1, "div": 1, "and": -1, "or": 0, "art_shift": 0, "log_shift": 0}
COMMUTATIVE: Final = frozenset({"add", "mul", "and", "or"})


def evaluate(op: str, operands: list[int]) -> int | None:
    """Operands and result are signed. None where the Standard defines no result."""
    result = _OPERATIONS[op](*operands)
    return None if result is None else signed(result)
