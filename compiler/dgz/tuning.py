"""The thresholds at which the compiler changes its tactics."""

from dataclasses import dataclass, replace
from math import inf
from typing import Any, Final


@dataclass(frozen=True, kw_only=True)
class Tuning:
    """No value of these changes what a story prints.

    The fuzzer moves them, so that small programs take the paths that otherwise only large ones do.
    """

    # Specialisation. The larger a predicate is, in goals, the fewer ways of calling it get code of their own.
    small_predicate: int = 8
    medium_predicate: int = 40
    most_variants_by_type: int = 3  # of a small predicate
    most_output_patterns: int = 6  # of one predicate, besides the one without outputs
    most_translations: int = 40  # of one variant, before it assumes the worst of all that it depends on

    # Lowering a rule
    most_goals_repeated: int = 2  # in each branch before them, if that keeps a variable off the heap
    most_pairs_walked: int = 48  # to find or narrow the type of a term, which may be long or share its parts
    most_slots_joined: int = 100  # where paths meet; older slots keep the types that they had at the fork
    long_body_goals: int = 400  # a body with this many goals, or this many open choices, is divided into sections
    long_body_choices: int = 24
    section_goals: int = 40
    section_choices: int = 4

    # Indexing
    most_rule_copies: int = 8  # in the cases of a variant's switches, on average; past that, rules are tried in turn
    fewest_turns: int = 4  # fewer rules than this are quicker to try on a value that may be unbound
    fewest_facts_searched: int = 4  # in a table, instead of by a switch

    # Inlining. Sizes are roughly in instructions.
    size_of_a_call: int = 2
    largest_only_use: int = 60  # in a larger routine, branches outgrow their short form
    most_in_tail_cycle: int = 8
    most_inlined_locals: int = 11  # of 15, which leaves some for marks and counters
    most_open_choices: int = 10  # around a generator that is inlined, since each keeps locals
    most_moved_in: int = 4000  # operations, from variants that one routine alone calls

    cycles_per_byte: float = 40  # what one more byte must save in a turn of the story
    most_hot_locals: int = 13  # in place of most_inlined_locals, for such a copy

    # Emission
    smallest_wrapped: int = 200  # a routine of this size is cleaned up after once, by another around it
    fewest_atoms_scanned: int = 10  # in a table, instead of compared
    fewest_keys_hashed: int = 16  # a shorter table is scanned from its start
    most_comparisons: int = 8  # in a row; beyond that the cases of a switch are halved first
    overlaps_tables: bool = False  # facts and word maps share the rows that they have in common

    # Memory
    attributes: int = 48  # for per-object flags; the Z-machine has no more
    most_globals: int = 40  # the others serve the support routines, and hold much-used constants
    largest_spill_table: int = 180  # about as many values as dialogc can keep in registers for one rule
    other_memory: int = 1800  # bytes allowed for the header, the globals, abbreviations and the support tables

    # Passes over a routine
    fewest_calls_gated: int = 4  # counted calls between two routines, which then share the code that counts them
    counts_calls_in_line: bool = True  # otherwise two routines do that, where the stack is pooled
    most_spacing_sweeps: int = 12  # after these, nothing is assumed at any label
    most_dead_code_sweeps: int = 8  # after these, whatever is read counts as needed, even by dead code
    shortest_recycled: int = 10_000  # instructions; temporaries that share names hide copies from the optimiser

    # Shrinking
    weighs_speed: bool = True  # otherwise hot code is neither spared from sharing nor set apart, nor are loops rotated
    least_compressed_text: float = inf  # characters; less does not pay for the decoder
    most_room_for_text: int = 0x10000  # bytes of addressable memory; what does not fit lies beyond it
    least_gain_of_a_table: float = inf  # bytes, from turning the cases of a switch into one

    def for_size(self) -> "Tuning":
        """What -Os changes. A threshold that has been moved already stays as it is."""
        for_size: dict[str, Any] = {
            "most_variants_by_type": 1,
            "most_goals_repeated": 0,
            "fewest_facts_searched": 3,
            "most_in_tail_cycle": 0,
            "most_inlined_locals": 10,
            "cycles_per_byte": inf,
            "fewest_keys_hashed": 200,
            "most_comparisons": 100,
            "overlaps_tables": True,
            "fewest_calls_gated": 3,
            "counts_calls_in_line": False,
            "weighs_speed": False,
            "least_compressed_text": 10_000,
            "least_gain_of_a_table": 4,
        }
        unmoved = {name: value for name, value in for_size.items() if getattr(self, name) == getattr(Tuning, name)}
        return replace(self, **unmoved)


DEFAULT_TUNING: Final = Tuning()
