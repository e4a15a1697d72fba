"""The name that the author probably meant."""

from collections.abc import Iterable
from typing import Final

_LONGEST_NAME: Final = 200
MAX_SEARCHES: Final = 200  # of one kind in a build, since each goes through every name


def nearest(name: str, candidates: Iterable[str], most_slips: int = 3) -> str | None:
    """The first of the candidates that the fewest slips turn into `name`, if it is near enough to be likely.

    A slip is a letter added, dropped, changed or swapped with its neighbour, or else any other order of the words.
    """
    from rapidfuzz.distance import OSA  # it is slow to import, and a program without slips does not need it

    if len(name) > _LONGEST_NAME:
        return None
    wanted = name.casefold()
    words = sorted(wanted.split())
    # About one slip in four letters, so that short names do not match everything.
    letters = len(wanted.replace("$", "").replace(" ", ""))
    limit = min(most_slips, (letters + 1) // 4)
    best = None
    for candidate in candidates:
        if candidate == name or abs(len(candidate) - len(name)) > limit:
            continue
        other = candidate.casefold()
        slips = OSA.distance(wanted, other, score_cutoff=limit)
        if sorted(other.split()) == words:
            slips = min(slips, 1)
        if slips <= limit:
            best, limit = candidate, slips - 1
    return best
