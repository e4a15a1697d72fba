"""lists.dg against Python's lists."""

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.stories.lib.asking import ask, machine

small = st.integers(0, 12)


@settings(max_examples=40)
@given(st.lists(small | st.just(16383), max_size=12), small)
def test_list_predicates_agree_with_python(items, n):
    assert ask("length", items) == len(items)
    assert ask("reverse", items) == items[::-1]
    assert ask(f"take {n}", items) == items[:n]
    assert ask(f"drop {n}", items) == items[n:]
    assert ask(f"entry {n}", items) == (items[n - 1] if 1 <= n <= len(items) else None)
    index = items.index(n) if n in items else None
    assert ask(f"position {n}", items) == (None if index is None else index + 1)
    assert ask(f"delete {n}", items) == (None if index is None else items[:index] + items[index + 1 :])


@settings(max_examples=30)
@given(st.sampled_from([0, 16371]), small, small)
def test_ranges_agree_with_python(base, low, high):
    low, high = base + low, base + high
    assert ask(f"numbers {low} {high}") == ask(f"count {low} {high}") == list(range(low, high + 1))


def test_a_long_list_needs_no_deep_stack():
    assert ask("long 1500") == [1499, 2, 1499]
    assert machine().counters.peak_stack_words < 400
