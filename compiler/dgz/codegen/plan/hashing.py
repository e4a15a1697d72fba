"""Arranges the keys of a long table so that `scan_table` need only look at a few.

The keys are sorted into buckets by their lowest bits. A second table says where the scan for each bucket starts, and
every scan has the same length. What it sees of other buckets cannot match.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Final, NamedTuple

from dgz.optimise.costs import CYCLES_PER_BYTE, SCANNED_ENTRY_CYCLES

_BYTES_PER_BUCKET: Final = 2


class HashedKeys(NamedTuple):
    order: list[int]  # the index of the given key that goes in each place; equal keys adjoin, in their old order
    starts: list[int]  # by bucket, the place where its scan starts
    span: int  # how many places a scan covers. It reaches the first of each key in the bucket, and stays in the table.

    @property
    def mask(self) -> int:
        return len(self.starts) - 1


def hash_keys(keys: Sequence[int]) -> HashedKeys:
    """Doubles the buckets for as long as the shorter scan is worth their bytes."""
    best = _arranged(keys, 1)
    buckets = 2
    while buckets <= len(keys):
        best = min(best, _arranged(keys, buckets), key=_cost)
        buckets *= 2
    return best


def _cost(hashed: HashedKeys) -> float:
    return hashed.span * SCANNED_ENTRY_CYCLES + len(hashed.starts) * _BYTES_PER_BUCKET * CYCLES_PER_BYTE


def _arranged(keys: Sequence[int], buckets: int) -> HashedKeys:
    copies = Counter(keys)
    # A scan need not pass the copies of a bucket's last key, so that is the one with the most.
    order = sorted(range(len(keys)), key=lambda index: (keys[index] % buckets, copies[keys[index]], keys[index]))
    place_of_key: dict[int, int] = {}
    place_of_bucket: dict[int, int] = {}
    for place, index in enumerate(order):
        place_of_key.setdefault(keys[index], place)
        place_of_bucket.setdefault(keys[index] % buckets, place)
    span = 1 + max(place - place_of_bucket[key % buckets] for key, place in place_of_key.items())
    starts = [min(place_of_bucket.get(bucket, 0), len(keys) - span) for bucket in range(buckets)]
    return HashedKeys(order, starts, span)
