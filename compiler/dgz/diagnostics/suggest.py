"""The name that the author probably meant."""

from collections.abc import Iterable
from typing import Final

_LONGEST: Final = 200
MAX_SEARCHES: Final = 200  # of one kind in a build, since each goes through every name


def nearest(name: str, candidates: Iterable[str], most_slips: int = 3) -> str | None:
    """The first of the candidates that the fewest slips turn into `name`, if it is near enough to be likely."""
    if len(name) > _LONGEST:
        return None
    wanted = name.casefold()
    letters, words = set(wanted), sorted(wanted.split())
    best = None
    # About one slip in four letters, so that short names do not match everything.
    limit = min(most_slips, (len(wanted.replace("$", "").replace(" ", "")) + 1) // 4)
    for candidate in candidates:
        if candidate == name or abs(len(candidate) - len(name)) > limit:
            continue
        other = candidate.casefold()
        if len(letters.symmetric_difference(other)) > 2 * limit:
            continue
        slips = (
            min(1, _distance(wanted, other, 1)) if sorted(other.split()) == words else _distance(wanted, other, limit)
        )
        if slips <= limit:
            best, limit = candidate, slips - 1
    return best


def _distance(a: str, b: str, limit: int) -> int:
    """Counts letters added, dropped, changed or swapped with a neighbour; any count above `limit` means too many."""
    same = next((index for index, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
    a, b = a[same:], b[same:]
    if not a or not b:
        return len(a) + len(b)
    if limit <= 0 or abs(len(a) - len(b)) > limit:
        return limit + 1
    rests = [(a[1:], b[1:]), (a[1:], b), (a, b[1:])]
    if a[1::-1] == b[:2]:
        rests.append((a[2:], b[2:]))
    return 1 + min(_distance(x, y, limit - 1) for x, y in rests)
