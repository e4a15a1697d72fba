import pytest
from hypothesis import example, given, reject, strategies

from tests.compiler.codegen.lib import model
from tests.compiler.codegen.lib.bench import HEAP_FULL, Bench, RunTimeError
from tests.compiler.codegen.lib.model import (
    LAMPS,
    NIL,
    Bound,
    Pair,
    Static,
    Variable,
    list_of,
    lists_of,
    plain,
    renamed,
)

A, B = Variable("A"), Variable("B")
WITH_LONG_WORD = Static(list_of([1, LAMPS]))
static_lists = strategies.sampled_from([Static(term) for term in model.STATIC_TERMS if isinstance(term, Pair)])
items = model.atoms | model.unbound | model.atoms.map(Bound) | lists_of(model.plain_atoms | model.unbound)
complete_lists = lists_of(items, strategies.just(NIL) | static_lists | model.plain_atoms)


def parts(term):
    """The elements of a list, and its last tail."""
    term, elements = plain(term), []
    while isinstance(term, Pair):
        elements.append(term.head)
        term = term.tail
    return elements, term


def first_match(item, among):
    for element in parts(among)[0]:
        try:
            if model.unify(item, element, bindings := {}):
                return bindings
        except model.Cyclic:
            reject()
    return None


@given(items, complete_lists)
@example("lamp", WITH_LONG_WORD)
def test_member_keeps_the_bindings_of_the_first_match_alone(item, among):
    bench, bindings = Bench(), first_match(item, among)
    values = [bench.put(item), bench.put(among)]
    assert bench.call("member", *values) == (bindings is not None)
    if bindings is not None:
        assert renamed(bench.get_all(values)) == renamed(plain(list_of([item, among]), bindings))


@given(model.plain_atoms, strategies.lists(model.plain_atoms, max_size=5))
def test_member_plain(atom, atoms):
    assert Bench().apply("member_plain", atom, list_of(atoms)) == (atom in atoms)


@pytest.mark.parametrize("item", [2, list_of([2])])
def test_a_search_extends_a_partial_list_but_not_a_variable(item):
    bench = Bench()
    assert not bench.apply("member", item, Bound(A))
    assert bench.apply("member", item, Pair(1, A))
    assert renamed(bench.get(bench.put(A))) == renamed(Pair(item, B))


@given(lists_of(items, strategies.just(NIL) | static_lists | model.unbound | model.plain_atoms), model.terms)
def test_append_copy_needs_a_complete_list(front, back):
    bench = Bench()
    values = [bench.put(front), bench.put(back)]
    before, whole = bench.used, bench.call("append_copy", *values)
    elements, tail = parts(bench.get(values[0]))
    if tail == NIL:
        assert bench.get(whole) == list_of(elements, bench.get(values[1]))
    assert (bool(whole), bench.used - before) == ((True, 2 * len(elements)) if tail == NIL else (False, 0))


@given(model.atoms.filter(lambda atom: atom != NIL) | lists_of(model.atoms) | static_lists, lists_of(items))
@example(WITH_LONG_WORD, list_of(["rope", "lamp"]))
def test_split_at_finds_the_first_keyword_and_copy_until_what_is_before_it(keywords, whole):
    choices, end = parts(keywords)
    if choices and end != NIL:
        reject()
    bench = Bench()
    value = bench.put(whole)
    pair = bench.call("split_at", bench.put(keywords), value)
    elements = parts(bench.get(value))[0]
    hits = [any(model.would_unify(element, each) for each in choices or [keywords]) for element in elements]
    assert bool(pair) == any(hits)
    if pair:
        assert bench.get(pair) == list_of(elements[hits.index(True) :])
        assert bench.get(bench.call("copy_until", value, pair)) == list_of(elements[: hits.index(True)])


def test_fill_blanks_puts_a_variable_for_each_0():
    bench = Bench()
    pattern = bench.allocate(0, bench.allocate(bench.put(1), bench.allocate(0, bench.put(NIL))))
    assert renamed(bench.get(bench.call("fill_blanks", pattern))) == renamed(list_of([A, 1, B]))
    assert bench.get(bench.apply("fill_blanks", 5)) == 5


@pytest.mark.parametrize(
    ("routine", "sought"), [("member", 2), ("member", LAMPS), ("split_at", 2), ("find_match", 2), ("append_copy", None)]
)
def test_a_cyclic_list_is_an_error_and_no_endless_loop(routine, sought):
    bench = Bench()
    cycle = bench.put(Pair(1, A))
    bench.call("bind", bench.put(A), cycle)
    with pytest.raises(RunTimeError, match=str(HEAP_FULL)):
        bench.call(routine, *([cycle, cycle] if sought is None else [bench.put(sought), cycle]))
