import pytest
from hypothesis import given
from hypothesis import strategies as st

from dgz.zcode.image import Table
from dgz.zcode.link import link
from dgz.zcode.shrink import shrink
from dgz.zcode.whole.repeats import repeats
from tests.zcode.programs import compiled, keep_temps_in_memory, random_image
from tests.zcode.stories import image_of, play

SENTENCE = "The old lighthouse keeper watches you from behind a rusty gate"


def shrunk(source):
    """Checks that the story says the same and is no larger."""
    image = image_of(source.replace(" / ", "\n"))
    text, size = play(image), len(link(image).data)
    shrink(image)
    assert play(image) == text
    assert len(link(image).data) <= size
    return image


@pytest.mark.parametrize("seed", range(100, 140))
def test_random_programs_print_the_same(seed):
    image = compiled(random_image(seed, routines=10))
    shrink(image)
    assert play(image) == play(keep_temps_in_memory(random_image(seed, routines=10)))


@given(st.text("abc", max_size=30))
def test_repeats_are_exactly_the_maximal_ones(text):
    items = [None, *text, None]
    expected = set()
    for length in range(1, len(text)):
        for run in {text[at : at + length] for at in range(len(text) - length + 1)}:
            starts = [at + 1 for at in range(len(text)) if text.startswith(run, at)]
            if all(len({items[start + side] for start in starts}) > 1 for side in (-1, length)):
                expected.add((length, *starts))
    assert {(length, *starts) for length, starts in repeats(items, 99)} == expected


def countdown(name, other, last="rtrue"):
    return f"routine {name} n / print_num n / dec_chk n 0 ?done / call {other} n / print_num n / done: {last} / "


def test_twins_that_call_each_other_merge():
    source = countdown("a", "b") + countdown("b", "a") + countdown("c", "c")
    assert len(shrunk(source + "routine main / call a 3 / call b 3 / call c 3 / rtrue").routines) == 2


def test_routines_that_call_different_routines_stay_apart():
    source = countdown("a", "b") + countdown("b", "a") + countdown("c", "d") + countdown("d", "c", 'print_ret "!"')
    assert len(shrunk(source + "routine main / call a 3 / call b 3 / call c 3 / call d 3 / rtrue").routines) == 4


def test_a_long_phrase_is_stored_once():
    lines = [f'print "{number}. {SENTENCE}, {number} times."' for number in range(5)]
    image = shrunk(" / ".join(["routine main", *lines, f'print_ret "{SENTENCE}"']))
    assert link(image).sizes["text"] < len(SENTENCE) * 2


def test_common_words_become_abbreviations():
    lines = [f'print "{number} lantern{number}"' for number in range(40)]
    assert " lantern" in shrunk(" / ".join(["routine main", *lines, "rtrue"])).abbreviations


MANY_USES = " / ".join(["routine main", *(f"add {n} 12345 -> sp / print_num sp" for n in range(8)), "ret 4321"])


def test_only_much_used_constants_go_into_globals():
    assert list(shrunk(MANY_USES).globals.values()) == [12345]


def test_a_story_that_just_fits_still_does():
    lines = [f'print "{number} lantern{number}"' for number in range(40)]
    image = image_of(MANY_USES.replace("ret 4321", " / ".join([*lines, "rtrue"])).replace(" / ", "\n"))
    image.tables["HEAP"] = Table("HEAP", bytes(65460), "last dynamic")
    text = play(image)
    shrink(image)
    assert play(image) == text
