"""The price, in bytes, of running one more instruction at each place. Sharing code must save more than that."""

from __future__ import annotations

from typing import Final

from dgz.zcode.image import Image
from dgz.zcode.instructions import Code, Instr

# For an instruction that is estimated to run once in a turn. Estimates are rough, so only a power of them counts.
ESTIMATED_PRICE: Final = 0.4
DAMPING: Final = 0.22
# Counts are exact. With them, a hundredth more instructions must save this many hundredths of the bytes.
COUNTED_PRICE: Final = 2
BYTES_PER_INSTRUCTION: Final = 5


class Prices:
    """Every instruction must have its heat."""

    def __init__(self, image: Image, counted: bool, weighs_speed: bool) -> None:
        self.are_counted = counted
        self.weighs_speed = weighs_speed
        self._price, self._power = ESTIMATED_PRICE, DAMPING
        if not weighs_speed:
            self._price = 0
        elif counted:
            heats = [i.heat for routine in image.routines.values() for i in routine.code if type(i) is Instr and i.heat]
            runs = max(1, sum([heat.runs for heat in heats]))
            self._price, self._power = COUNTED_PRICE * BYTES_PER_INSTRUCTION * len(heats) / runs, 1

    def at(self, instr: Instr) -> float:
        return self._price * instr.heat.runs**self._power if instr.heat else 0

    def of(self, code: Code) -> list[float]:
        """For each position."""
        price, power = self._price, self._power
        return [price * item.heat.runs**power if type(item) is Instr and item.heat else 0 for item in code]
