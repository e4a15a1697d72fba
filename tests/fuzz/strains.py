"""Moves the compiler's thresholds, so that small programs take the paths that otherwise only large ones do."""

from random import Random

# For each field of Tuning, the values to try.
THRESHOLDS = {
    "most_goals_repeated": [0, 4],
    "fewest_turns": [2],
    "fewest_facts_searched": [2],
    "small_predicate": [0, 3],
    "medium_predicate": [1, 8],
    "most_variants_by_type": [1],
    "most_output_patterns": [0, 1],
    "most_translations": [1, 2],
    "most_rule_copies": [1],
    "most_pairs_walked": [2],
    "most_slots_joined": [2],
    "long_body_goals": [41],
    "long_body_choices": [5],
    "section_goals": [4],
    "section_choices": [2],
    "most_open_choices": [1],
    "most_moved_in": [10],
    "largest_spill_table": [0],
    "most_spacing_sweeps": [1],
    "most_dead_code_sweeps": [1],
    "largest_only_use": [0],
    "most_in_tail_cycle": [0],
    "most_inlined_locals": [0, 40],
    "size_of_a_call": [0, 12],
    "smallest_wrapped": [0],
    "attributes": [0],
    "most_globals": [0],
    "fewest_atoms_scanned": [4],
    "fewest_keys_hashed": [2],
    "cycles_per_byte": [0.5, 5],
    "most_hot_locals": [40],
    "fewest_calls_gated": [1],
    "most_comparisons": [1],
    "shortest_recycled": [0],
    "weighs_speed": [False],
    "counts_calls_in_line": [False],
    "overlaps_tables": [True],
    "least_compressed_text": [0],
    "most_room_for_text": [300, 700],
    "least_gain_of_a_table": [-1000, 0],
    "other_memory": [65535],  # tables and constant lists move into code
}


def strain(seed):
    """Some of the thresholds, with a value for each."""
    random = Random(seed)
    return {name: random.choice(values) for name, values in THRESHOLDS.items() if random.random() < 0.4}
