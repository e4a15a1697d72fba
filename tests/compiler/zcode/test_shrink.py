import pytest
from hypothesis import given
from hypothesis import strategies as st

from dgz.zcode.image import Table
from dgz.zcode.link.linker import link
from dgz.zcode.shrink.outline.repeats import repeats
from dgz.zcode.shrink.passes import shrink
from dgzvm import Machine
from tests.compiler.zcode.programs import compiled, keep_temps_in_memory, random_image
from tests.compiler.zcode.stories import image_of, listing, play

SENTENCE = "The old lighthouse keeper watches you from behind a rusty gate"


def shrunk(source):
    """Checks that the story says the same and is no larger."""
    image = image_of(source.replace(" / ", "\n"))
    text, size = play(image), len(link(image).data)
    shrink(image, verify=True)
    assert play(image) == text
    assert len(link(image).data) <= size
    return image


@pytest.mark.parametrize("seed", range(100, 140))
def test_random_programs_print_the_same(seed):
    image = compiled(random_image(seed, routines=10))
    shrink(image, verify=True)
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


def test_identical_routines_that_call_each_other_merge():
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


MANY_USES = " / ".join(["routine main", *(f"print_num {n} / print_num 12345" for n in range(4)), "ret 4321"])


def test_only_much_used_constants_go_into_globals():
    assert list(shrunk(MANY_USES).globals.values()) == [12345]


def test_a_story_that_just_fits_still_does():
    lines = [f'print "{number} lantern{number}"' for number in range(40)]
    image = image_of(MANY_USES.replace("ret 4321", " / ".join([*lines, "rtrue"])).replace(" / ", "\n"))
    image.tables["HEAP"] = Table("HEAP", bytes(65452), "last dynamic")
    text = play(image)
    shrink(image, verify=True)
    assert play(image) == text


def repeated(body, callers=6, tail="rtrue"):
    """Routines that each run `body`, with N as their number, between code of their own."""
    routines = [
        f"routine r{n} a | x y / print_num {n} / {body.replace('N', str(n))} / print_num {n + 10} / {tail}"
        for n in range(callers)
    ]
    calls = [f"call r{n} {value} -> sp / print_num sp" for n in range(callers) for value in (0, 3, 1000)]
    return " / ".join([*routines, "routine main", *calls, "rtrue"])


def shared_routines(image):
    return [listing(routine) for name, routine in image.routines.items() if name.startswith("shared")]


ARITHMETIC = "mul a 301 -> x / add x N -> x / mul x 303 -> x / sub x 304 -> x / mul x 305 -> x / div x 306 -> x"


def test_a_constant_that_differs_becomes_an_argument():
    [shared] = shared_routines(shrunk(repeated(ARITHMETIC)))
    assert "add sp L3" in shared


def test_a_shared_run_may_leave_with_a_result_of_zero():
    body = f"jg a 999 ?rfalse / {ARITHMETIC} / jl x -50 ?rfalse / mul x a -> x"
    [shared] = shared_routines(shrunk(repeated(body, tail="jz a ?zero / ret 7 / zero: ret x")))
    assert "jg" in shared


def test_a_shared_run_may_have_two_results():
    body = f"sub a 999 -> y / {ARITHMETIC} / add y x -> y / mul y 307 -> y"
    [shared] = shared_routines(shrunk(repeated(body, tail="jz a ?zero / ret y / zero: ret x")))
    assert "@shared result 1" in shared


def test_a_run_in_a_tight_loop_stays():
    body = "move 9 -> y / next: mul a 301 -> a / add a 302 -> a / dec_chk y 0 ?~next"
    image = shrunk(repeated(body, tail="ret a"))
    assert not any("mul" in shared for shared in shared_routines(image))


def test_recursion_gets_no_deeper():
    bodies = [
        f"routine r{n} a b | x / dec_chk b 0 ?rtrue / {ARITHMETIC} / call r{(n + 1) % 6} x b / print_num {n} / rtrue"
        for n in range(6)
    ]
    source = " / ".join([*bodies, "routine main / call r0 1 100 / rtrue"]).replace("N", "1")
    plain, smaller = (Machine(link(image).data) for image in (image_of(source.replace(" / ", "\n")), shrunk(source)))
    assert plain.play() == smaller.play()
    assert smaller.counters.peak_stack_words <= plain.counters.peak_stack_words + 60


def test_routines_share_a_tail():
    tail = "print_num a / print_num @first / print_num @second / ret 77"
    image = shrunk(
        f"routine one a / jz a ?other / rtrue / other: {tail} / "
        f"routine two a / jl a 5 ?other / rfalse / other: {tail} / "
        "routine main / call one 0 / call two 1 / call two 9 / rtrue"
    )
    assert image.routines["two"].hosts == ["one"]
    assert len(link(image).routines["two"]) == 7


def test_a_small_case_moves_next_to_its_test():
    text = "".join(map(chr, range(40, 90)))
    image = shrunk(f'routine main / jz @flag ?small / print "{text}" / rtrue / small: print_ret "a"')
    assert listing(image.routines["main"]).index("print_ret") < listing(image.routines["main"]).index(text[:3])
