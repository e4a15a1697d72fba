"""The call graph, as far as calls name their routine."""

from __future__ import annotations

from typing import Final

from dgz.zcode.image import Image
from dgz.zcode.instructions import Instr, Operand, Symbol, callee

UNBOUNDED: Final = 1000
# A routine's height is the most calls that can be open below it. A new frame may come only between two routines whose
# heights lie on either side of one of these, so no chain of calls gets more than one for each, and one at its end.
BORDERS: Final = (2, UNBOUNDED)


class CallGraph:
    def __init__(self, image: Image) -> None:
        self._called = {
            name: [callee(instr) for instr in routine.code if type(instr) is Instr and instr.op == "call"]
            for name, routine in image.routines.items()
        }
        self.callees_first = self._order()
        self._layers: dict[str | None, int] = {}
        heights: dict[str | None, int] = {}
        for name in self.callees_first:
            height = max((1 + heights.get(other, UNBOUNDED) for other in self._called[name]), default=0)
            heights[name] = min(height, UNBOUNDED)
            self._layers[name] = sum(height >= border for border in BORDERS)

    def has_room_between(self, caller: str, routine: Operand) -> bool:
        """Whether a call may go through one more frame."""
        return type(routine) is Symbol and self._layers.get(routine.name, len(BORDERS)) < self._layers[caller]

    def _order(self) -> list[str]:
        order: dict[str, None] = {}
        seen = set()
        pending = [(name, False) for name in self._called]
        while pending:
            name, finished = pending.pop()
            if finished:
                order[name] = None
            elif name not in seen and name in self._called:
                seen.add(name)
                pending.append((name, True))
                pending += [(other, False) for other in self._called[name] if other]
        return list(order)
