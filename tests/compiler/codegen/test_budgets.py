"""Programs that press on the compiler's budgets build, stay small, and print the right text."""

import threading
from itertools import count

import pytest

from dgz.tuning import Tuning
from tests.benchmarks.shapes import SHAPES, main
from tests.compiler.codegen.playing import each, output
from tests.conformance.building import built_from_text


def source_of(name, scale=1):
    write, size = SHAPES[name]
    return write(int(size * scale))[0]


def calls_to_build(folder, source):
    """A measure of work that is the same on every machine."""
    events = count()
    threading.setprofile(lambda *_: next(events))
    try:
        built_from_text(folder, source, "")
    finally:
        threading.setprofile(None)
    return next(events)


@pytest.mark.parametrize("name", SHAPES)
def test_each_shape_prints_the_right_text(tmp_path, name):
    write, size = SHAPES[name]
    source, expected = write(size)
    assert output(tmp_path, source) == expected


@pytest.mark.parametrize(
    "name, scale",
    [
        ("generators", 1),
        ("disjunctions", 0.15),
        ("cutting_disjunctions", 0.5),
        ("nested_searches", 1),
        ("relay_through_rules", 0.5),
        ("failing_ring", 0.4),
        ("same_key", 0.3),
        ("shared_from_the_top", 1),
        ("shared_pattern", 1),
    ],
)
def test_work_grows_in_proportion(tmp_path, monkeypatch, name, scale):
    monkeypatch.setenv("DGZ_VERIFY", "0")  # the work of an author's build is what counts
    built_from_text(tmp_path, source_of(name, scale), "")  # loads whatever the compiler loads once
    small, large = (calls_to_build(tmp_path, source_of(name, each)) for each in (scale, 3 * scale))
    assert large < 4.5 * small


@pytest.mark.parametrize("name", ["generators", "modes", "nested_searches", "shared_pattern"])
def test_short_programs_make_small_stories(tmp_path, name):
    assert len(built_from_text(tmp_path, source_of(name), "").file) < 10_000


def test_a_long_conjunction_takes_memory_only_for_open_choices(tmp_path):
    source = main(each("{{ (g {n}) a (or) b }}", range(400), "\n ") + " (g 1)")
    assert output(tmp_path, source, "-H 100") == "b a" + " b" * 398


def test_a_failure_goes_back_through_the_sections_of_a_long_conjunction(tmp_path):
    goals = each("{{ (open {n}) ($X{m} = $X{n}) (or) ($X{n} plus 1 into $X{m}) }}", range(60), "\n ")
    source = "(open 3)\n(open 30)\n(open 58)\n" + main(f"(exhaust) {{ ($X0 = 0) {goals} $X60 }}")
    assert output(tmp_path, source) == "57 58 58 59 58 59 59 60"


def test_just_in_a_long_conjunction_cuts_the_whole_predicate(tmp_path):
    half = each("{{ (g {n}) (or) }}", range(30), "\n ")
    source = f"(p) {half} {{ (g 0) (or) (just) }} a {half} b\n(p) c\n" + main("(exhaust) *(p)")
    assert output(tmp_path, source) == "a b b"


def test_words_are_collected_from_the_sections_of_a_long_conjunction(tmp_path):
    goals = each("{{ (g {n}) one (or) }}", range(30), "\n ")
    assert output(tmp_path, main(f"(collect words) {goals} last (into $Words) $Words")) == "[one last last]"


@pytest.mark.parametrize("name", ["call_ring", "long_list", "nested_loops", "binding_conditions", "facts"])
def test_the_general_code_prints_the_same(tmp_path, name):
    general = Tuning(most_translations=0, most_output_patterns=0, long_body_goals=2, long_body_choices=1)
    source, expected = SHAPES[name][0](10)
    assert output(tmp_path, source, tuning=general) == expected
