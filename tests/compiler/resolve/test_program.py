"""What the back end is handed."""

from dgz.program import model
from dgz.program.model import Kind, Object, Word
from tests.compiler.resolve.sources import load, predicate

MAIN = "\n(program entry point) "


def test_the_dictionary_has_only_words_that_can_be_values():
    program, _ = load(
        "(unused) @never\n(named) Collected\n(printed) prose @Value\n(dropped) (nothing) @dead\n(interface (nothing))"
        + MAIN
        + "(printed) (collect words) (named) (into $) (log) @logged (div @class) x { (dropped) (or) } (link [to]) y"
    )
    assert sorted(program.dictionary) == ["collected", "to", "value"]


def test_a_greek_word_is_lowered_a_letter_at_a_time():
    assert load(MAIN + "@ΟΔΟΣ")[0].dictionary == ["οδοσ"]


def test_prose_is_one_run_up_to_a_value():
    program, _ = load(MAIN + '"Go", said (no space) he , 3 times $ . (space)')
    first, printed, last, space = program.entry.rules[0].body
    assert (first.text, first.words, first.space_before, first.space_after) == ('"Go", saidhe, 3 times', (), True, True)
    assert isinstance(printed, model.Print)
    assert (last.text, last.space_before, space.name) == (".", False, "space")


def test_traits_become_facts():
    program, _ = load("(t $X) *(u $X)\n(t #a)\n(u #b)\n(u #a)" + MAIN + "(t #a)")
    assert [(rule.head, rule.body) for rule in predicate(program, "t $").rules] == [
        ((Object(2),), ()),
        ((Object(1),), ()),
    ]


def test_rules_that_cannot_run_are_listed_apart():
    program, _ = load("(a) (b) x\n(interface (b))\n(interface (c))\n(c) y" + MAIN + "{ (a) (or) z }")
    assert [(name, span.line) for name, span in program.unused_rules] == [("a", 1), ("c", 4)]
    assert [each.name for each in program.predicates] == ["program entry point", "error $ entry point"]


def test_a_debug_build_keeps_rules_that_only_forward():
    source = "(a $X) (b $X)\n(b $X) $X" + MAIN + "(a 1) done"
    assert load(source)[0].entry.rules[0].body[0].predicate.name == "b $"
    assert load(source, debug=True)[0].entry.rules[0].body[0].predicate.name == "a $"


def test_initial_state():
    program, _ = load("(global variable (v [a]))\n(g)\n(#x w @b)" + MAIN + "(v $) (now) ~(g) (now) ~($ w $)")
    assert {each.kind: each.initial for each in program.predicates if each.kind is not Kind.RULES} == {
        Kind.GLOBAL_VARIABLE: [(model.List((Word("a"),), model.NIL),)],
        Kind.GLOBAL_FLAG: [()],
        Kind.OBJECT_VARIABLE: [(Object(1), Word("b"))],
    }


def word_map(rules, generator="*(object $X)"):
    program, _ = load(rules + MAIN + f"(determine object $X) {generator} (from words) *(n $X) (matching all of [])")
    return program.entry.rules[0].body[0].word_map


def test_a_word_map_follows_traits_conditions_and_other_objects():
    found = word_map(
        "(n #a) Red (n #c)\n(n #b) (just) plain\n(n #c) (if) (f) (then) lit (else) dark (endif)\n"
        "(n (big $)) big\n(big #a/#b)\n(n #d) $\n(n #e) hidden\n(out #e)\n(f) (now) (g)",
        "*(object $X) ~(out $X)",
    )
    a, c, b, d = 1, 2, 3, 4
    assert found.objects_of == {"red": (a,), "lit": (a, c), "dark": (a, c), "plain": (b,), "big": (a,)}
    assert found.always == (d,)


def test_a_word_map_leaves_out_what_is_too_common():
    assert word_map("(generate 33 (m $))\n(n (m $)) of\n(n #a) one").objects_of == {"one": (1,), "of": None}
    assert word_map("(generate 33 (m $))\n(n $X) $X").always is None


def test_an_endless_word_generator_makes_its_objects_candidates_always():
    assert word_map("(n #a) again (n #a)\n(n #b) b").always == (1,)


def test_metadata_styles_and_endings():
    program, report = load(
        "(story title) (fail)\n(story title) A/B , c\n(story blurb) One. (par) Two.\n(story release 3)\n"
        "(removable word endings) S es\n(style class @s) Margin-top: 1.5em; color: \\#fff; color: red"
        + MAIN
        + "(div @s) x"
    )
    assert not report.diagnostics
    assert program.metadata == model.Metadata(title="A/B, c", blurb="One.\nTwo.", release=3)
    assert program.endings == ["s", "es"]
    assert program.styles[0].declarations == [("margin-top", "1.5em"), ("color", "#fff"), ("color", "red")]


def test_tracing_costs_nothing_unless_it_can_be_turned_on():
    program, report = load("(interface (debug))\n(debug) (trace on)" + MAIN + "(trace off) x")
    assert [type(goal) for goal in program.entry.rules[0].body] == [model.Text]
    assert not report.diagnostics
