import pytest
from hypothesis import given, reject, strategies

from tests.compiler.codegen.lib import model
from tests.compiler.codegen.lib.bench import AUX, AUX_FULL, HEAP_FULL, Bench, RunTimeError
from tests.compiler.codegen.lib.model import LAMPS, NIL, UNKNOWN, Bound, Pair, Static, Variable, list_of, plain, renamed

A, B = Variable("A"), Variable("B")


@strategies.composite
def similar_terms(draw):
    """Two terms that differ in a few places, since two random ones would hardly ever unify."""

    def vary(term):
        if draw(strategies.integers(0, 7)) == 7:
            return draw(model.unbound | model.atoms)
        return Pair(vary(term.head), vary(term.tail)) if isinstance(term, Pair) else term

    first = draw(model.terms)
    return draw(strategies.permutations([first, vary(plain(first))]))


def nested(depth, core):
    return core if depth == 0 else list_of([nested(depth - 1, core), depth])


def cycle(bench, head):
    variable = Variable(object())
    pair = bench.put(Pair(head, variable))
    bench.call("bind", bench.put(variable), pair)
    return pair


@given(similar_terms())
def test_unify_binds_as_the_model_does_and_the_trail_undoes_it(terms):
    bench, bindings = Bench(), {}
    try:
        expected = model.unify(*terms, bindings)
    except model.Cyclic:
        reject()
    values = [bench.put(term) for term in terms]
    assert bench.call("unify", *values) == expected
    if expected:
        assert renamed(bench.get_all(values)) == renamed(plain(list_of(terms), bindings))
    bench.call("undo_trail", AUX)
    assert renamed(bench.get_all(values)) == renamed(list_of(terms))
    assert bench["trail"] == AUX


@given(similar_terms())
def test_would_unify_binds_nothing(terms):
    bench = Bench()
    assert bench.apply("would_unify", *terms) == model.would_unify(*terms)
    assert bench["trail"] == AUX


@given(model.terms, model.plain_atoms)
def test_unify_atom(term, atom):
    bench, bindings = Bench(), {}
    value = bench.put(term)
    assert bench.call("unify_atom", value, bench.put(atom)) == model.unify(term, atom, bindings)
    assert renamed(bench.get(value)) == renamed(plain(term, bindings))


@given(model.atoms, model.atoms)
def test_alike_compares_words_by_their_stems(first, second):
    if first != second:
        assert Bench().apply("alike", first, second) == model.unify(first, second, {})


@given(model.terms)
def test_fully_bound(term):
    assert Bench().apply("fully_bound", term) == (not model.variables(term))


@pytest.mark.parametrize("links", range(5))
def test_deref_follows_a_chain_of_any_length(links):
    for end in (1, A, list_of([1])):
        bench = Bench()
        value = last = bench.put(end)
        for _ in range(links):
            value = bench.call("new_variable"), value
            bench.call("bind", *value)
            value = value[0]
        assert bench.call("deref", value) == last


@pytest.mark.parametrize(("term", "key"), [(LAMPS, "lamp"), (Static(LAMPS), "lamp"), (7, 7), (UNKNOWN, UNKNOWN)])
def test_the_key_of_a_word_is_its_stem_if_the_dictionary_has_that(term, key):
    bench = Bench()
    assert bench.get(bench.apply("key", Bound(Bound(term)))) == key
    if not isinstance(term, int):
        assert bench.get(bench.apply("stem", term)) == key


def test_the_younger_of_two_variables_is_bound_to_the_older():
    for order in (1, -1):
        bench = Bench()
        older, younger = bench.put(A), bench.put(B)
        bench.call("unify", *(older, younger)[::order])
        assert bench.cell(younger) == bench.cell(older) == older


@pytest.mark.parametrize("depth", [0, 1, 5])
def test_only_variables_older_than_the_boundary_are_trailed(depth):
    bench = Bench()
    older = bench.put(A)
    boundary = bench["heap"]
    younger = bench.put(B)
    terms = list_of([A, B]), list_of([1, 2])
    for _ in range(depth):
        terms = tuple(list_of([term]) for term in terms)
    assert bench.call("unify", *map(bench.put, terms), boundary)
    assert bench["trail"] == AUX - 1
    bench.call("undo_trail", AUX)
    assert (bench.cell(older), bench.get(younger)) == (older, 2)


def test_as_pair_makes_a_pair_only_of_a_variable():
    bench = Bench()
    pair = bench.apply("as_pair", Bound(A))
    assert renamed(bench.get(bench.put(A))) == renamed(Pair(A, B))
    assert bench.apply("as_pair", A) == pair
    assert bench.apply("as_pair", Bound(NIL)) == bench.apply("as_pair", LAMPS) == 0


def test_bind_to_key_takes_0_for_a_pair():
    bench = Bench()
    bench.poke("VARIABLES", 0, bench.put(5))
    for turn, variable in enumerate((A, B), 1):
        bench.call("bind_to_key", bench.put(variable), bench.address("VARIABLES"), turn)
    assert renamed(bench.get(bench.put(Pair(A, B)))) == renamed(Pair(5, Pair(A, B)))


def test_deep_terms_take_no_more_stack_than_shallow_ones():
    bench = Bench()
    first, second = bench.put(nested(45, A)), bench.put(nested(45, 7))
    assert not bench.call("fully_bound", first)
    assert bench.call("would_unify", first, second)
    assert bench.call("unify", first, second)
    assert bench.get(bench.put(A)) == 7
    assert bench.call("fully_bound", first)


@pytest.mark.parametrize("routine", ["unify", "would_unify", "fully_bound"])
def test_a_cyclic_list_is_an_error_and_no_endless_loop(routine):
    bench = Bench()
    with pytest.raises(RunTimeError, match=str(HEAP_FULL)):
        bench.call(routine, *[cycle(bench, 1) for _ in range(1 if routine == "fully_bound" else 2)])


@pytest.mark.parametrize(
    ("routine", "args", "words"), [("new_variable", [], 1), ("cons", [1, 2], 2), ("as_pair", [A], 2)]
)
def test_the_last_word_of_the_heap_is_used_but_none_beyond(routine, args, words):
    for free in (words, words - 1):
        bench = Bench()
        values = [bench.put(arg) for arg in args]
        bench.leave_free(free)
        if free == words:
            bench.call(routine, *values)
            assert bench["heap"] == bench["heap_floor"]
        else:
            with pytest.raises(RunTimeError, match=str(HEAP_FULL)):
                bench.call(routine, *values)


@pytest.mark.parametrize("routine", ["bind", "unify", "unify_atom"])
def test_the_trail_stops_at_what_has_been_collected(routine):
    bench = Bench()
    bench["aux"] = AUX - 1
    assert bench.apply(routine, A, 1)
    with pytest.raises(RunTimeError, match=str(AUX_FULL)):
        bench.apply(routine, B, 1)
