"""A type must allow everything that its value can really be."""

from hypothesis import given
from hypothesis import strategies as st

from dgz.ir import types

atoms = st.sampled_from([types.OBJECT, types.NUMBER, types.WORD, types.EXTENDED, types.NIL])
terms = st.recursive(atoms, lambda inner: st.tuples(inner, inner), max_leaves=12)


def type_of(term):
    return types.pair(*map(type_of, term)) if isinstance(term, tuple) else term


def allows(type, term):
    if not isinstance(term, tuple):
        return bool(type & term)
    return bool(type & types.PAIR) and allows(types.element(type), term[0]) and allows(types.tail(type), term[1])


@given(terms)
def test_type_allows_its_own_term(term):
    assert allows(type_of(term), term)


@given(terms, terms)
def test_join_and_coarsening_lose_nothing(first, second):
    joined = type_of(first) | type_of(second)
    assert allows(joined, first)
    assert allows(types.coarse(joined), second)


@given(terms, terms, terms)
def test_meet_keeps_what_both_allow(shared, first, second):
    assert allows(types.meet(type_of(shared) | type_of(first), type_of(shared) | type_of(second)), shared)


def test_lists_of_different_things_meet_in_the_empty_list():
    assert types.meet(types.list_of(types.NUMBER), types.list_of(types.OBJECT)) == types.NIL


def test_descriptions():
    assert types.describe(types.list_of(types.NUMBER | types.WORD)) == "[] or list of number/word"
    assert types.describe(types.pair(types.ANY, types.NIL)) == "list with unbound parts"
