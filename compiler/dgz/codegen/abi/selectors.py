"""Code that goes back to one of several places, by the number that a path left in a variable."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Final

from dgz.zcode.instructions import Code, Instr, Label, Operand

_MOST_COMPARISONS: Final = 4  # in a row, among places that are about equally likely
_DOMINANT_SHARE: Final = 0.25  # of the weight; a place that has it is tested for at once
_DOUBT: Final = 0.2  # this share of the mean weight is added to each, since weights are guesses


def go_by_selector(selector: Operand, targets: Sequence[Label], weights: Sequence[float]) -> Code:
    """The selector is an index into `targets`, of which the heavier should come first."""
    margin = _DOUBT * sum(weights) / len(weights) or 1
    return _search(selector, targets, [weight + margin for weight in weights], first=0)


def _search(selector: Operand, targets: Sequence[Label], weights: Sequence[float], first: int) -> Code:
    if len(targets) == 1:
        return [Instr("jump", target=targets[0])]
    total = sum(weights)
    if len(targets) <= _MOST_COMPARISONS or weights[0] >= _DOMINANT_SHARE * total:
        test = Instr("je", (selector, first), target=targets[0])
        return [test, *_search(selector, targets[1:], weights[1:], first + 1)]
    middle = sum(so_far <= total / 2 for so_far in accumulate(weights))
    upper = Label()
    return [
        Instr("jl", (selector, first + middle), target=upper, when=False),
        *_search(selector, targets[:middle], weights[:middle], first),
        upper,
        *_search(selector, targets[middle:], weights[middle:], first + middle),
    ]
