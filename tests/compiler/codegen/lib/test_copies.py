"""Terms that leave the main heap and come back: collections and the long-term heap."""

import pytest
from hypothesis import given, strategies

from tests.compiler.codegen.lib import model
from tests.compiler.codegen.lib.bench import (
    AUX_FULL,
    HEAP_FULL,
    LONG_TERM,
    LONG_TERM_FULL,
    NOT_BOUND,
    SPACE,
    Bench,
    RunTimeError,
)
from tests.compiler.codegen.lib.model import (
    LAMPS,
    NIL,
    OBJECTS,
    Bound,
    Pair,
    Variable,
    list_of,
    lists_of,
    plain,
    renamed,
)

A = Variable("A")
some_terms = strategies.lists(model.terms, max_size=3)


def discard_heap(bench):
    for place in range(bench["heap"], SPACE.first_static):
        bench.poke("HEAD", place, 0)
    bench["heap"] = SPACE.first_static


def push(bench, terms):
    mark = bench["aux"]
    for term in terms:
        bench.apply("collect_push", term)
    return mark


@given(some_terms, some_terms)
def test_collections_nest_and_give_copies_with_variables_of_their_own(outer, inner):
    bench = Bench()
    marks = push(bench, outer), push(bench, inner)
    discard_heap(bench)
    for mark, terms in zip(marks[::-1], (inner, outer), strict=True):
        assert renamed(bench.get(bench.call("collect_list", mark))) == renamed(list_of(terms), shared=False)
        assert bench["aux"] == mark


@pytest.mark.parametrize(
    ("term", "words"),
    [(Pair(1, 2), 2), (Pair(A, A), 2), (A, 0), (LAMPS, 4), (Pair(Pair(1, LAMPS), list_of([Pair(2, A)])), 12)],
)
def test_a_copy_takes_two_words_for_each_pair_and_extended_word(term, words):
    bench = Bench()
    mark = push(bench, [term])
    discard_heap(bench)
    bench.leave_free(words + 2)
    assert renamed(bench.get(bench.call("collect_list", mark))) == renamed(list_of([term]), shared=False)

    bench = Bench()
    mark = push(bench, [term])
    bench.leave_free(words + 1)
    with pytest.raises(RunTimeError, match=str(HEAP_FULL)):
        bench.call("collect_list", mark)


@given(strategies.lists(model.plain_atoms, max_size=6))
def test_a_collection_of_atoms_takes_one_pair_for_each(atoms):
    bench = Bench()
    for atom in atoms:
        bench.apply("collect_atom", atom)
    assert bench.get(bench.call("collect_atoms", 0)) == list_of(atoms)
    assert (bench.used, bench["aux"]) == (2 * len(atoms), 0)


words = strategies.sampled_from([1, *model.WORDS, *model.EXTENDED_WORDS[:4]])


@given(
    strategies.lists(words, max_size=4) | strategies.lists(strategies.sampled_from(model.WORDS), max_size=3),
    lists_of(words | words.map(Bound) | model.unbound, strategies.sampled_from([NIL, NIL, NIL, A, 1])),
)
def test_words_match_if_each_typed_word_was_collected(collected, typed):
    bench, rest, expected = Bench(), plain(typed), True
    while isinstance(rest, Pair):
        expected &= any(model.would_unify(rest.head, word) for word in collected)
        rest = rest.tail
    mark, value = push(bench, collected), bench.put(typed)
    before = bench.used
    assert bench.call("words_match", mark, value) == (expected and rest == NIL)
    assert (bench["aux"], bench.used) == (mark, before)


@pytest.mark.parametrize("term", [1, list_of([1, 2]), Pair(LAMPS, A)])
def test_collecting_never_overwrites_the_trail(term):
    for room in range(12):
        bench = Bench()
        bench["trail"] = room
        bench.poke("AUX", room, 1234)
        with pytest.raises(RunTimeError, match=str(AUX_FULL)):
            push(bench, [term] * 13)
        assert bench.peek("AUX", room) == 1234


@pytest.mark.parametrize("terms", [[1, 2, 3], [list_of([1, 2]), 3]])
def test_a_collection_too_large_for_the_heap_is_an_error(terms):
    bench = Bench()
    push(bench, terms)
    bench.leave_free(5)
    with pytest.raises(RunTimeError, match=str(HEAP_FULL)):
        bench.call("collect_list", 0)


def store(bench, index, term):
    bench.call("store_term_of", bench.address("VARIABLES"), index, 0 if term is None else bench.put(term))


def load(bench, index):
    value = bench.call("load_term", bench.peek("VARIABLES", index))
    return bench.get(value) if value else None


small_terms = strategies.none() | model.atoms | lists_of(model.atoms) | lists_of(lists_of(model.plain_atoms)).map(Bound)


@given(strategies.lists(strategies.tuples(strategies.integers(0, 2), small_terms), max_size=8))
def test_variables_keep_their_values_while_others_change(changes):
    bench, expected = Bench(), {}
    for index, term in changes:
        store(bench, index, term)
        expected[index] = plain(term)
        discard_heap(bench)
        assert {index: load(bench, index) for index in expected} == expected
    store(bench, 0, None)
    bench.call("unset_all_terms", bench.address("VARIABLES"))
    assert [load(bench, index) for index in range(len(OBJECTS) + 1)] == [None] * 3
    assert bench["long_term_used"] == 0


@given(model.ground_terms)
def test_a_loaded_term_has_no_references_and_outlives_its_variable(term):
    bench = Bench()
    store(bench, 0, term)
    value = bench.call("load_term", bench.peek("VARIABLES", 0))
    store(bench, 0, list_of([1, 1, 1]))
    assert bench.get(value) == plain(term)
    assert not bench.has_references(value)


@pytest.mark.parametrize(
    ("term", "error"), [(A, NOT_BOUND), (Pair(1, A), NOT_BOUND), (list_of([1] * (LONG_TERM - 7)), LONG_TERM_FULL)]
)
def test_a_store_that_fails_leaves_the_other_variables_whole(term, error):
    bench = Bench()
    store(bench, 0, list_of([1, 2, 3]))
    store(bench, 1, list_of([4, 5]))
    with pytest.raises(RunTimeError, match=str(error)):
        store(bench, 0, term)
    assert [load(bench, 0), load(bench, 1)] == [None, list_of([4, 5])]
    store(bench, 0, list_of([1] * (LONG_TERM - 8)))
    assert bench["long_term_used"] == LONG_TERM
