"""Catches a story's run-time errors as they happen, while the rules that caused them are still in progress."""

from collections import Counter
from collections.abc import Callable
from typing import Final, NamedTuple

from dgz.codegen.abi.values import ZERO
from dgz.language.runtime_errors import HEAP_OF_ERROR, UPDATE_ERRORS
from dgz.pipeline import Build
from dgz.syntax.limits import MAX_NUMBER
from dgz.workbench.debug.call_chain import CallChain
from dgz.workbench.debug.goal_lines import narrowed
from dgz.workbench.debug.heap_owners import HeapOwners
from dgz.workbench.debugmap import DebugMap, Place
from dgz.workbench.target import Target
from dgzvm.core.memory import signed
from dgzvm.probes import Call, Probes

HIGHEST_EXIT_STATUS: Final = 255  # a system would cut 256 to 0, which means success
BLOCK_HEADER_WORDS: Final = 3  # codegen/lib/long_term.zasm describes the blocks


class Holder(NamedTuple):
    words: int
    what: str
    place: Place | None = None


class Incident(NamedTuple):
    code: int
    backtrace: list[Place]  # innermost first
    holders: list[Holder]  # of the heap that is full, largest first


class ErrorMonitor:
    """Give `probes` to one machine that plays the build, which must have been made with `Options.debug`."""

    def __init__(self, built: Build, on_incident: Callable[[Incident], None]) -> None:
        self.probes = Probes()
        self.exit_status = 0  # from (quit $)
        self._built = built
        self._target = target = Target.of(built)
        self._debug_map = debug_map = DebugMap.of(built)
        self._chain = CallChain(target, debug_map, self.probes)
        self._owners = HeapOwners(target, debug_map, self.probes)
        if "runtime_error" in target.symbols:
            self.probes.break_at(target.entry("runtime_error"), lambda calls: on_incident(self._incident(calls)))
        if "quit_with_status" in target.symbols:
            self.probes.break_at(target.entry("quit_with_status"), self._note_exit_status)

    def _note_exit_status(self, calls: list[Call]) -> None:
        number = signed(calls[-1].locals[0]) - ZERO
        if 0 <= number <= MAX_NUMBER:
            self.exit_status = min(number, HIGHEST_EXIT_STATUS)

    def backtrace(self) -> list[Place]:
        """Of the machine as it stands, such as after a fault."""
        return self._places(self._chain.addresses(self.probes.call_stack()), False)

    def _incident(self, calls: list[Call]) -> Incident:
        code, addresses = calls[-1].locals[0], self._chain.addresses(calls)
        heap, holders = HEAP_OF_ERROR.get(code), []
        if heap == "heap":
            holders = self._by_place(self._owners.words_by_maker(), "terms and choices")
            holders += self._by_place(self._chain.words_by_caller(), "queries in progress")
            # All the allocations of one routine share one call for a full heap.
            if not self._chain.is_saving(calls) and self._debug_map.places(addresses[-3]):
                addresses[-3] = self._owners.latest_maker() or addresses[-3]
        elif heap == "aux":
            holders = self._aux_holders()
        elif heap == "long_term":
            holders = self._long_term_holders()
        holders.sort(key=lambda holder: -holder.words)
        backtrace = self._places(addresses, code in UPDATE_ERRORS)
        return Incident(code, backtrace, [holder for holder in holders if holder.words > 0])

    def _places(self, addresses: list[int], in_update: bool) -> list[Place]:
        places = [place for address in reversed(addresses) for place in self._debug_map.places(address)]
        return narrowed(places, self._built.program, in_update)

    def _by_place(self, words_by_address: Counter[int], what: str) -> list[Holder]:
        words: Counter[Place | None] = Counter()
        for address, count in words_by_address.items():
            words[next(iter(self._debug_map.places(address)), None)] += count
        return [Holder(count, what, place) for place, count in words.items()]

    def _global(self, name: str) -> int:
        return self.probes.memory.word(self._target.globals[name])

    def _aux_holders(self) -> list[Holder]:
        # The end that found no room has already stepped past the other, even to -1.
        trail = max(0, signed(self._global("trail")))
        values = min(self._global("aux"), trail)
        return [
            Holder(values, "values being collected"),
            Holder(self._target.symbols["AUX_SIZE"] - trail, "bindings that may be undone"),
            Holder(trail - values, "free, which is too few for the operation in hand"),
        ]

    def _long_term_holders(self) -> list[Holder]:
        word, table = self.probes.memory.word, self._target.symbols["LONG_TERM"]
        words: Counter[str] = Counter()
        block = 0
        while block < self._global("long_term_used"):
            size = word(table + 2 * block + 2) + BLOCK_HEADER_WORDS
            words[self._variable_at(word(table + 2 * block))] += size
            block += size
        words["free, which is too few for the value being stored"] = self._target.symbols["LONG_TERM_SIZE"] - block
        return [Holder(count, name) for name, count in words.items()]

    def _variable_at(self, address: int) -> str:
        """The back end names a variable's global or table after its predicate, in parentheses."""
        names = {at: name for name, at in self._target.globals.items()} | self._debug_map.tables
        name = names[max(at for at in names if at <= address)]
        return name[name.find("(") : name.rfind(")") + 1] or name
