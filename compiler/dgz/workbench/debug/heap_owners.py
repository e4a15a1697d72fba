"""Follows which rule made each word of the main heap, also when the collector moves it."""

from collections import Counter
from typing import Final

from dgz.workbench.debugmap import DebugMap
from dgz.workbench.target import Target
from dgzvm.probes import Call, Probes

BLOCK_WORDS: Final = 16  # codegen/lib/gc.zasm describes the marks


class HeapOwners:
    def __init__(self, target: Target, debug_map: DebugMap, probes: Probes) -> None:
        self._probes = probes
        self._top = target.heap_top
        self._in_rules = debug_map.in_rules(len(target.zcode))
        self._makers: list[int] = []  # an instruction's address for each word in use, oldest first
        probes.watch(target.variable("heap"), self._moved)
        if "place_blocks" in target.symbols:
            probes.break_at(target.entry("place_blocks"), self._sliding)

    def words_by_maker(self) -> Counter[int]:
        return Counter(self._makers)

    def latest_maker(self) -> int | None:
        return self._makers[-1] if self._makers else None

    def _moved(self, heap: int, address: int) -> None:
        used = self._top - heap
        if used <= len(self._makers):
            del self._makers[used:]
            return
        if not self._in_rules[address]:
            address = next(filter(self._in_rules.__getitem__, self._probes.addresses()), 0)
        self._makers += [address] * (used - len(self._makers))

    def _sliding(self, calls: list[Call]) -> None:
        region_top, _, marks, *_ = calls[-1].locals

        def is_marked(index: int) -> bool:
            block, bit = divmod(len(self._makers) - 1 - index, BLOCK_WORDS)
            return bool(self._probes.memory.word(marks + 2 * block) >> bit & 1)

        first = self._top - region_top
        self._makers[first:] = [maker for index, maker in enumerate(self._makers[first:], first) if is_marked(index)]
