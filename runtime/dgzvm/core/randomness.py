"""The random number generator. A seed must give the same numbers in every release, so it is SplitMix64 for good."""

import os

from dgzvm.core.memory import signed

MASK = (1 << 64) - 1


class Generator:
    def __init__(self, seed: int | None) -> None:
        self._seed = seed
        self.state = self._first_state()

    def _first_state(self) -> int:
        return int.from_bytes(os.urandom(8)) if self._seed is None else self._seed & MASK

    def random(self, operand: int) -> int:
        bound = signed(operand)
        if bound <= 0:
            self.state = -bound or self._first_state()
            return 0
        mixed = self.state = (self.state + 0x9E3779B97F4A7C15) & MASK
        mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9 & MASK
        mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB & MASK
        return 1 + (mixed ^ mixed >> 31) % bound


class FrotzGenerator(Generator):
    """The numbers of `dfrotz -s SEED`, for replaying what was recorded there. Dialog never seeds the generator."""

    def random(self, operand: int) -> int:
        bound = signed(operand)
        if bound <= 0:
            return super().random(operand)
        self.state = (self.state * 22695477 + 1) & 0xFFFFFFFF
        return 1 + (self.state >> 16 & 0x7FFF) % bound
