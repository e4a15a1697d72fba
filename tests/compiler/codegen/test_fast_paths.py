"""What the optimisations cost at run time, in exact instructions, and what --explain says of them."""

from tests.compiler.codegen.playing import each, played
from tests.conformance.building import built_from_text


def cost_of_a_round(folder, text):
    """`text` has ROUNDS in it."""
    few, many = (played(folder, text.replace("ROUNDS", str(count))).counters.instructions for count in (100, 200))
    return (many - few) / 100


def explained(folder, text, name):
    return built_from_text(folder, text).generated.explain(name, with_code=True)


def test_counting_loop(tmp_path):
    text = "(program entry point) (count ROUNDS)\n(count 0)\n(count $N) ($N minus 1 into $M) (count $M)\n"
    assert cost_of_a_round(tmp_path, text) <= 2


def test_list_built_from_the_front(tmp_path):
    text = """(program entry point) (fill ROUNDS $Long) ($Long = [$First | $]) $First (fill 1 $List) $List
(fill 0 [])
(fill $N [$N | $Rest]) ($N minus 1 into $M) (fill $M $Rest)
"""
    assert cost_of_a_round(tmp_path, text) <= 9
    assert "builds its result from the front" in explained(tmp_path, text.replace("ROUNDS", "9"), "fill $ $")


def test_generator_becomes_a_loop_in_its_caller(tmp_path):
    text = """(program entry point) (accumulate 1) *(between 1 ROUNDS $) (into $Count) $Count
(between $Low $ $Low)
(between $Low $High $N) ($Low < $High) ($Low plus 1 into $Next) *(between $Next $High $N)
"""
    assert cost_of_a_round(tmp_path, text) <= 5


def test_rules_are_indexed_on_any_argument_and_depth(tmp_path):
    rules = each("(react $ [verb {n} $X]) {n} $X", range(200))
    text = f"""{rules}
(program entry point) (get input [$Verb $N]) (react 0 [$Verb $N here]) (get input $)
"""
    first, last = (played(tmp_path, text, script=f"verb {number}\n") for number in (0, 199))
    assert last.transcript.split()[-2:] == ["199", "here"]
    assert abs(last.counters.instructions - first.counters.instructions) < 40


def test_facts_become_a_table(tmp_path):
    facts = "\n".join(f"(exit {n % 20} leads to [go $ {n}])" for n in range(60))
    text = f"""{facts}
(program entry point) (random from 7 to 7 into $From) (exhaust) {{ *(exit $From leads to $Way) $Way }}
"""
    assert played(tmp_path, text).transcript.strip() == "[go $ 7] [go $ 27] [go $ 47]"
    assert "60 of its solutions come from a table" in explained(tmp_path, text, "exit $ leads to $")


def test_explanation_names_what_keeps_a_predicate_slow(tmp_path):
    text = """(program entry point) (twice $X $X) (climb 3)
(twice 1 $)
(twice 2 $) (twice $ 1)
(climb $N) ($N minus 1 into $M) (climb $M)
(climb $N) ($N = 2)
"""
    assert "argument 1 may be unbound" in explained(tmp_path, text, "twice $ $")
    assert "a later rule or branch is left to try" in explained(tmp_path, text, "climb $")


def test_explanation_says_where_state_is_kept(tmp_path):
    text = "(program entry point) (now) (#lamp is lit) (exhaust) { *($X is lit) $X }\n"
    assert (
        explained(tmp_path, text, "$ is lit") == "($ is lit) is an attribute, with a list of the objects that have it."
    )
