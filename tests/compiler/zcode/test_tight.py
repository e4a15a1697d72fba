"""What the linker does to save bytes in a tight image."""

import pytest

from dgz.zcode.link.linker import link
from tests.compiler.zcode.stories import image_of, play

FAR_AWAY = " / ".join(["print_char '.'"] * 100)


def sizes(source):
    """Without tightening and with it. It checks that the story says the same."""
    loose, tight = (image_of(source.replace(" / ", "\n"), is_tight=each) for each in (False, True))
    assert play(tight) == play(loose)
    return link(loose).sizes, link(tight).sizes


@pytest.mark.parametrize(
    ("second", "saved"),
    [("jz a ?out", 1), ("jz b ?out", 0), ("jz a ?~out", 0), ("jz b ?on / jump out / on:", 1)],
)
def test_a_long_branch_goes_by_way_of_one_that_is_sure_to_be_taken(second, saved):
    calls = " / ".join(f"call test {a} {b}" for a in (0, 1) for b in (0, 1))
    test = f"routine test a b / jz a ?out / print_num a / {second} / {FAR_AWAY} / out: / print_num b / rtrue"
    loose, tight = sizes(f"routine main / {calls} / rtrue / {test}")
    assert loose["code"] - tight["code"] == saved


def test_a_test_that_changes_its_operand_is_not_chained_to():
    test = f"inc_chk a 0 ?out / inc_chk a 0 ?out / {FAR_AWAY} / out: / print_num a / rtrue"
    loose, tight = sizes(f"routine main | a / {test}")
    assert loose["code"] == tight["code"]


def test_islands_fill_the_gaps_after_small_routines():
    small = " / ".join(f"routine small{number} / rtrue" for number in range(10))
    tests = " / ".join(f"call small{number} / je a {number} ?case{number}" for number in range(10))
    islands = " / ".join(f"case{number}: / print_num {number} / jump next" for number in range(10))
    loose, tight = sizes(
        f"routine main | a / again: / {tests} / rtrue / next: / inc a / {FAR_AWAY} / jump again / {islands} / {small}"
    )
    assert loose["padding"] - tight["padding"] >= 9 * 6 - 7
    assert tight["code"] == loose["code"]
