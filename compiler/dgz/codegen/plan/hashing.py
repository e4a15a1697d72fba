"""Arranges the keys of a long table so that `scan_table` need only look at a few.

The keys are sorted into buckets by their lowest bits. A second table says where the scan for each bucket starts, and
every scan has the same length. What it sees of other buckets cannot match.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import Final, NamedTuple

from dgz.optimise.costs import SCANNED_ENTRY_CYCLES

_BYTES_PER_BUCKET: Final = 2


class HashedKeys(NamedTuple):
    order: list[int]  # the index of the given key that goes in each place
    starts: list[int]  # by bucket, the place where its scan starts
    span: int  # how many places a scan covers. It stays inside the table.

    @property
    def mask(self) -> int:
        return len(self.starts) - 1


def hash_keys(keys: Sequence[int], cycles_per_byte: float) -> HashedKeys:
    """Takes as many buckets as the shorter scan is worth, if the table is searched once in a turn."""

    def cost(buckets: int) -> float:
        span = max(Counter([key % buckets for key in keys]).values())
        return span * SCANNED_ENTRY_CYCLES + buckets * _BYTES_PER_BUCKET * cycles_per_byte

    return _arranged(keys, min((1 << power for power in range(len(keys).bit_length())), key=cost))


def _arranged(keys: Sequence[int], buckets: int) -> HashedKeys:
    order = sorted(range(len(keys)), key=lambda index: keys[index] % buckets)
    sizes = Counter(key % buckets for key in keys)
    span = max(sizes.values())
    places = accumulate((sizes[bucket] for bucket in range(buckets - 1)), initial=0)
    return HashedKeys(order, [min(place, len(keys) - span) for place in places], span)
