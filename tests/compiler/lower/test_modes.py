"""What the analysis finds out about the ways in which predicates are called."""

import pytest

from dgz.ir.dump import signature
from tests.conformance.building import built_from_text

REVERSE = """(reverse [] $Done $Done)
(reverse [$Head | $Tail] $Done $All) (reverse $Tail [$Head | $Done] $All)
"""


def survey_of(folder, text, flags=""):
    return built_from_text(folder, text, flags).generated.routines.plan.survey


def signatures(survey, name):
    return sorted(signature(variant) for variant in survey.facts if variant.predicate.name == name)


def test_types_flow_through_recursion(tmp_path):
    survey = survey_of(tmp_path, REVERSE + "(program entry point) (reverse [1 2] [] $X) $X")
    numbers = "[] or list of number"
    assert signatures(survey, "reverse $ $ $") == [f"(reverse <{numbers}> <{numbers}> <out: {numbers}>)"]


def test_nothing_is_assumed_at_level_zero(tmp_path):
    survey = survey_of(tmp_path, REVERSE + "(program entry point) (reverse [1 2] [] $X) $X", "-O0")
    assert signatures(survey, "reverse $ $ $") == ["(reverse" + " <anything, perhaps unbound>" * 3 + ")"]


def test_variable_passed_twice_is_no_output(tmp_path):
    survey = survey_of(tmp_path, "(program entry point) (both $X $X) (both $Y $Z) $X $Y $Z\n(both 1 $A) ($A = 1)\n")
    unbound = "<anything, perhaps unbound>"
    assert signatures(survey, "both $ $") == [f"(both {unbound} {unbound})", "(both <out: number> <out: number>)"]


def test_variable_has_the_type_of_what_is_stored_in_it(tmp_path):
    text = """(global variable (held 1))
(program entry point) (held $X) (show $X) (now) (held #lamp)
(show $X) $X $X
"""
    assert signatures(survey_of(tmp_path, text), "show $") == ["(show <object or number>)"]


@pytest.mark.parametrize(
    ("rules", "is_certain"),
    [
        ("(walk $N) ($N minus 1 into $M) (walk $M) step\n(walk $)", True),
        ("(walk $N) ($N minus 1 into $M) (just) (walk $M) step\n(walk $)", True),
        ("(walk $N) (just) ($N minus 1 into $M) (walk $M) step\n(walk $)", False),
        ("(walk 0)\n(walk $N) ($N minus 1 into $M) (walk $M) step", False),
    ],
)
def test_which_recursive_predicates_cannot_fail(tmp_path, rules, is_certain):
    survey = survey_of(tmp_path, f"(program entry point) (walk 3)\n{rules}\n")
    assert any(variant.predicate.name == "walk $" and variant.never_fails for variant in survey.facts) == is_certain
