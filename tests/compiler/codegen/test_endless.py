"""A recursion that never ends fills the heap, unless it is a loop as written."""

import pytest

from dgzvm import LimitReached, Machine
from tests.conformance.building import built_from_text


def play(folder, rules):
    text = f"(program entry point) (a)\n(error $Code entry point) Error $Code\n{rules}\n"
    return Machine(built_from_text(folder, text).file, limit=300_000, stack_limit=1024).play()


@pytest.mark.parametrize(
    "rules",
    [
        "(a) (a) x",
        "(a) (b) x\n(b) (a)",
        "(a) (length $N) $N\n(length $N) (length $M) ($M plus 1 into $N)",
        "(a) (if) (a) (then) x (endif)",
        "(a) *(a) x",
    ],
)
def test_with_work_left_to_do_it_is_an_error(tmp_path, rules):
    assert play(tmp_path, rules) == "Error 1\n"


@pytest.mark.parametrize(
    "rules", ["(a) (a)", "(a) (b)\n(b) (a)", "(a) (if) (random from 1 to 1 into 2) (then) (a) x (endif) (a)"]
)
def test_a_loop_goes_on(tmp_path, rules):
    with pytest.raises(LimitReached):
        play(tmp_path, rules)
