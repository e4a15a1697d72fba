"""random.dg against a model in ordinary arithmetic, and the quality of that model over every seed."""

import functools
from collections import Counter
from itertools import islice, product
from math import lcm

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.stories.lib.asking import ask

WHEELS = [(341, 8191), (134, 8179), (255, 8171)]
SEEDS = range(16384)


def spin(wheels):
    return [value * factor % prime for value, (factor, prime) in zip(wheels, WHEELS, strict=True)]


@functools.cache
def seeded(seed):
    wheels = 1, seed // 128 + 1, seed % 128 + 1
    for _ in range(12):
        wheels = spin(wheels)
        wheels = wheels[1], wheels[2], sum(wheels) % 8191 % 8170 + 1
    return wheels


def draws(seed, low, high):
    wheels, choices = seeded(seed), high - low + 1
    while True:
        wheels = spin(wheels)
        if (offset := sum(wheels) % 8191 // (8191 // choices)) < choices:
            yield low + offset


def chi_squared(samples, kinds):
    counts = Counter(samples)
    expected = counts.total() / len(kinds)
    return sum((counts[kind] - expected) ** 2 / expected for kind in kinds)


@settings(max_examples=30)
@given(st.integers(0, 16383), st.integers(0, 8193), st.integers(0, 8190))
@example(0, 0, 0)
@example(16383, 8193, 8190)
def test_draws_are_those_of_the_model(seed, low, width):
    assert ask(f"draws {seed} 20 {low} {low + width}") == list(islice(draws(seed, low, low + width), 20))


@pytest.mark.parametrize("low, high", [(5, 4), (0, 8191)])
def test_an_empty_or_too_wide_range_fails(low, high):
    assert ask(f"draws 1 1 {low} {high}") == []


def test_different_items_are_not_put_back():
    items = list(range(10))
    assert items != ask("different 1 10", items) != ask("different 2 10", items)
    assert sorted(ask("different 1 10", items)) == items
    assert ask("different 1 11", items) is None


def test_chances_keep_their_odds():
    assert [ask(f"chances 1 {wins} 4") for wins in (0, 4)] == [0, 100]
    assert ask("chances 1 1 4") == list(islice(draws(1, 1, 4), 100)).count(1)


def test_every_wheel_has_its_full_period():
    for factor, prime in WHEELS:
        assert len({pow(factor, power, prime) for power in range(prime)}) == prime - 1
    assert lcm(*(prime - 1 for _, prime in WHEELS)) > 9_000_000_000


def test_every_seed_has_a_start_of_its_own():
    assert len({seeded(seed) for seed in SEEDS}) == len(SEEDS)


def test_first_draws_are_even_and_unrelated_to_those_of_nearby_seeds():
    pairs = list(product(range(4), repeat=2))
    firsts = [tuple(islice(draws(seed, 0, 3), 2)) for seed in SEEDS]
    assert chi_squared(firsts, pairs) < 37.7  # 15 degrees of freedom, 0.1%
    for gap in (1, 2, 128):
        assert chi_squared([(a[0], b[0]) for a, b in zip(firsts, firsts[gap:], strict=False)], pairs) < 37.7
