"""The scan that a hashed table prescribes finds every key, and stays inside the table."""

from hypothesis import given
from hypothesis import strategies as st

from dgz.codegen.plan.hashing import hash_keys


@given(st.lists(st.integers(-40, 40) | st.integers(-0x8000, 0x7FFF), min_size=1, max_size=80, unique=True))
def test_every_key_is_found(keys):
    hashed = hash_keys(keys, cycles_per_byte=1)
    table = [keys[index] for index in hashed.order]
    assert all(0 <= start <= len(keys) - hashed.span for start in hashed.starts)
    for key in keys:
        start = hashed.starts[key & hashed.mask]
        assert key in table[start : start + hashed.span]


def test_a_long_table_needs_only_a_short_scan():
    assert hash_keys(range(-17000, -16600), cycles_per_byte=20).span <= 14
