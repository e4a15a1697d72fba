"""Finds room for the values of a routine that has too few locals."""

from typing import Final

from dgz.codegen.abi import support
from dgz.codegen.emit.routine import Routines
from dgz.ir.nodes import Demand
from dgz.zcode.image import Image, Table
from dgz.zcode.instructions import Code, Instr, Routine, Symbol, Temp

# Dynamic memory is scarce, so the tables are limited.
MOST_TABLE_WORDS: Final = 512


class Spills:
    """A routine that never has two activations gets a table, so that it needs no more heap than under dialogc."""

    def __init__(self, image: Image, routines: Routines) -> None:
        self._image = image
        self._largest_table = routines.plan.options.tuning.largest_spill_table
        self._regions = routines.regions
        self._table_words: dict[Routine, int] = {}
        self._never_reentered = {
            routine
            for variant, routine in routines.routines.items()
            if variant.demand is not Demand.EACH and not routines.plan.survey.facts[variant].recursive
        }

    def place(self, routine: Routine, base: Temp, words: int) -> tuple[Code, Code]:
        """A `Spiller` for that routine. It may be asked again, for more words."""
        self._table_words.pop(routine, None)
        room = min(self._largest_table, MOST_TABLE_WORDS - sum(self._table_words.values()))
        if routine in self._never_reentered and words <= room:
            name = f"locals of {routine.name}"
            self._table_words[routine] = words
            self._image.tables[name] = Table(name, bytes(2 * words), "dynamic")
            return [Instr("move", (Symbol(name),), base)], []
        # The collector must not move words on the heap, so such a routine refuses a region from its caller.
        region = self._regions.get(routine)
        refusal = [] if region is None else [Instr("move", (0,), region)]
        return [*refusal, support.RESERVE_LOCALS.call(words, store=base)], [support.RELEASE_LOCALS.call(base, words)]
