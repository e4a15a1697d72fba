"""Cases that become the rows of a table do what they did before, for every value."""

import pytest

from dgz.tuning import Tuning
from dgz.zcode.link.linker import link
from dgz.zcode.shrink.passes import shrink
from tests.compiler.zcode.programs import compiled, keep_temps_in_memory, random_image
from tests.compiler.zcode.stories import image_of, play

AROUND = """
routine main | value
    move -300 -> value
  next:
    call switch value -> sp
    print_num sp
    print_char ' '
    inc_chk value 600 ?~next
    rtrue
routine show a b
    print_num a
    print_char ':'
    print_num b
    rtrue
routine switch value | other
"""


def tables_of(lines, least_gain=0):
    """The size of each table. It checks that the story says the same."""
    image = image_of(AROUND + "\n".join(lines).replace(" / ", "\n"))
    text = play(image)
    shrink(image, verify=True, tuning=Tuning(least_gain_of_a_table=least_gain))
    assert play(image) == text
    linked = link(image).symbols
    return sorted(len(table.data) for name, table in image.tables.items() if name in linked)


def cases(keys, body, name="case"):
    return [f"je value {key} ?~{name}{key} / {body(key)} / {name}{key}:" for key in keys]


def test_a_row_has_bytes_where_they_will_do_and_leaves_out_what_all_cases_share():
    """The values 256 apart from a key must not find it."""
    assert tables_of([*cases(range(20), lambda key: f"call show {3 * key} 999 / rtrue"), "rfalse"]) == [20 * 2]
    assert tables_of([*cases(range(20), lambda key: f"call show {key % 2} {key * 99} / ret 5"), "rfalse"]) == [20 * 4]
    assert tables_of([*cases(range(250, 270), lambda key: f"ret {key // 2}"), "rfalse"]) == [20 * 3]


def test_a_case_may_branch_and_join_other_code():
    def body(key):
        return (
            f"test value 1 ?odd{key} / call show {key} 1 / jump done / odd{key}: / move {key + 2} -> other / jump done"
        )

    assert tables_of([*cases(range(30), body), "done: / ret other"]) == [30 * 3]


def test_numbers_after_a_call_stay_in_the_code():
    """The callee may have searched a table too."""
    assert tables_of([*cases(range(1, 30), lambda key: f"call switch {key - 1} / ret {key + 1}"), "rfalse"]) == []


def test_a_test_that_no_value_can_pass_gets_no_row():
    lines = [
        "jl value 10 ?small",
        *cases(range(5, 30), lambda key: f"ret {key + 100}"),
        *cases(range(20, 40), lambda key: f"ret {key + 200}", name="again"),
        "small: / rfalse",
    ]
    assert tables_of(lines) == [30 * 2]


def test_a_test_that_other_code_leads_to_begins_another_switch():
    lines = [
        *cases(range(15), lambda key: f"ret {key + 100}"),
        "je value 500 ?~joined / move 3 -> value / joined:",
        *cases(range(15), lambda key: f"ret {key + 200}", name="again"),
        "rfalse",
    ]
    assert tables_of(lines) == [15 * 2, 15 * 2]


@pytest.mark.parametrize("seed", range(200, 215))
def test_random_programs_print_the_same_with_every_case_in_a_table(seed):
    image = compiled(random_image(seed, routines=10))
    shrink(image, verify=True, tuning=Tuning(least_gain_of_a_table=-1000, weighs_speed=False))
    assert play(image) == play(keep_temps_in_memory(random_image(seed, routines=10)))
