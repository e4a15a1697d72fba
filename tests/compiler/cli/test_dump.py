from pathlib import Path

import pytest

STAGES = ["tree", "program", "ir", "zcode"]
STORY = """
(library version)
(program entry point) (get input $Words) (count $Words $N) $N (count [a | $Words] $M) $M (farewell)
(count [] 0)
(count [$ | $Rest] $N) (count $Rest $M) ($M plus 1 into $N)
(farewell) Goodbye (now) (gone) (if) (gone) (then) for good (endif)
(never used) Nothing.
(interface (never used))
"""


@pytest.fixture(autouse=True)
def story(source):
    source(STORY)


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_is_printed_in_place_of_a_story(dgz, stage):
    run = dgz(f"build a.dg --dump {stage}")
    assert run.status == 0 and "(count" in run.out and "oodbye" in run.out
    assert not Path("a.z8").exists()


@pytest.mark.parametrize("stage", STAGES)
def test_only_one_predicate(dgz, stage):
    run = dgz(f"build a.dg --dump {stage} --only", "count _ _")
    assert run.status == 0 and "(count" in run.out and "oodbye" not in run.out


def test_z_code_has_the_routine_and_what_it_calls(dgz):
    assert dgz("build a.dg --dump zcode --only", "count _ _").out.startswith("routine (count $ $) L1")
    assert "\nroutine get_input " in dgz("build a.dg --dump zcode").out


@pytest.mark.parametrize("stage", STAGES)
def test_an_unknown_predicate_is_an_error(dgz, stage):
    run = dgz(f"build a.dg --dump {stage} --only", "cuont _ _")
    assert (run.status, run.out) == (1, "")
    assert "--only: the program has no predicate (cuont $ $); did you mean (count $ $)?" in run.err


@pytest.mark.parametrize(
    ("stage", "name", "reason"),
    [
        ("ir", "never used", "nothing that can run queries it"),
        ("tree", "gone", "has no rules in the source"),
        ("ir", "gone", "it is stored"),
        ("zcode", "gone", "is kept in a Z-machine global"),
        ("zcode", "farewell", "compiled in line in (program entry point)"),
    ],
)
def test_a_predicate_without_code_is_explained(dgz, stage, name, reason):
    run = dgz(f"build a.dg --dump {stage} --only", name)
    assert run.status == 0 and reason in run.out


def test_the_tree_is_printed_though_a_later_stage_fails(dgz, source):
    source("(program entry point) (now) (repeat forever)")
    assert dgz("build a.dg --dump program").status == 1
    assert "(program entry point)" in dgz("build a.dg --dump tree").out


def test_a_syntax_error_is_reported(dgz, source):
    source("(program entry point) (oops")
    run = dgz("build a.dg --dump tree")
    assert (run.status, run.out) == (1, "") and "a.dg:" in run.err


@pytest.mark.parametrize(("flags", "message"), [("--only x", "needs --dump"), ("--dump ir -o b.z8", "builds no story")])
def test_flags_that_do_not_go_together(dgz, flags, message):
    run = dgz(f"build a.dg {flags}")
    assert run.status != 0 and message in run.err


def test_the_shortest_form_of_debug_map_still_works(dgz):
    assert dgz("build a.dg --d").status == 0 and list(Path().glob("*.dgmap"))


def test_each_stage_is_timed(dgz):
    timed = [line.partition(":")[0] for line in dgz("build a.dg -vv").err.splitlines() if line.endswith(" s")]
    assert timed == ["parse", "resolve", "lower", "optimise", "generate", "link", "package"]
