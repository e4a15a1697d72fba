from dataclasses import replace

import pytest

from dgz.options import Options
from dgz.tuning import Tuning
from tests.fuzz.builds import dgz, outcomes
from tests.fuzz.counts import RandomCounts
from tests.fuzz.edits import without_edits
from tests.fuzz.judging import EVALUATOR, SAME_FLAGS, SUBJECT, Trial, extent, failure, try_programs
from tests.fuzz.playing import Outcome
from tests.fuzz.programs import generate
from tests.fuzz.reach import SupportReach
from tests.fuzz.reading import read_rule
from tests.fuzz.settings import LARGEST_HEAP, Setting, stories
from tests.fuzz.strains import THRESHOLDS, strain
from tests.fuzz.tree import Program, shrink

SETTINGS = {
    "default": Setting(),
    "tiny": Setting(Options(heap=60, aux=100, long_term=50, share_code=False)),
    "largest": Setting(Options(heap=LARGEST_HEAP, share_code=False), frozenset({"collect words"})),
    "strained": Setting(Options(collect_always=True, share_code=False), thresholds=strain(1)),
    "tuned": Setting(Options(counts=RandomCounts(1))),
}


@pytest.fixture(autouse=True)
def without_dialogc(monkeypatch):
    monkeypatch.delenv("DIALOG_HOME", raising=False)


def shown(*bodies, setting=SETTINGS["default"], compiler=dgz):
    programs = [Program((f"(run %) {body}",), number, ("red lamp",)) for number, body in enumerate(bodies)]
    return outcomes(compiler, programs, setting, 100_000)


@pytest.mark.parametrize(("index", "name"), list(enumerate(SETTINGS)))
def test_generated_programs_print_what_the_evaluator_does(index, name):
    setting = SETTINGS[name]
    trials = try_programs([generate(20 * index + offset, setting) for offset in range(20)], setting)
    assert [(str(trial.program), trial.results) for trial in trials if failure(trial)] == []
    assert sum(extent(trial) == "agree with the evaluator" for trial in trials) >= 8


def test_a_story_runs_the_program_that_is_asked_for_and_records_styles_input_and_full_heaps():
    assert shown("first", "(bold) second", "(get input $Words) $Words", "(collect 1) *(repeat forever) (into $)") == [
        Outcome("first"),
        Outcome("<2 None None>second"),
        Outcome("red lamp\n[red lamp]"),
        Outcome("", "out of auxiliary heap"),
    ]


def test_every_threshold_is_moved():
    usual = vars(Tuning())
    assert THRESHOLDS.keys() == usual.keys()
    assert [name for name, values in THRESHOLDS.items() if usual[name] in values] == []


def test_a_seed_has_the_same_setting_in_any_range():
    [(setting, seeds)] = stories(range(140, 141))
    assert seeds == range(140, 141)
    assert [each for each, seeds in stories(range(1000)) if 140 in seeds] == [setting]


def test_a_build_that_is_cut_short_must_agree_as_far_as_it_got():
    def judged(subject):
        return failure(Trial(Program(()), {SUBJECT: subject, EVALUATOR: Outcome("1 2 3")}))

    assert judged(Outcome("1 2", "out of main heap")) is None
    assert judged(Outcome("1 3", "out of main heap")) == "differs from the evaluator"
    assert judged(Outcome("1 2")) == "differs from the evaluator"
    assert judged(Outcome("1 2", "out of time")) == "only one of them ends"
    assert judged(Outcome("1 2 3", "crashed")) == "subject crashed"


@pytest.mark.parametrize("heap", ["main", "auxiliary", "long-term"])
def test_what_fits_under_dialogc_must_fit(heap):
    results = {SUBJECT: Outcome("1", f"out of {heap} heap"), EVALUATOR: Outcome("1 2"), SAME_FLAGS: Outcome("1 2")}
    assert failure(Trial(Program(()), results)) == f"out of {heap} heap, unlike dialogc"
    assert failure(Trial(Program(()), results | {SAME_FLAGS: Outcome("1", "out of main heap")})) is None


def test_edits_can_be_taken_out_again():
    programs = [generate(seed, Setting()) for seed in range(30)]
    assert any(" dead" in str(each) for each in programs)
    assert not any(" dead" in str(without_edits(each)) for each in programs)


def test_a_rule_that_is_read_prints_as_it_was_written():
    text = "(p [ 1 | $T ] $) (if) *(q $T) (then) { a (or) (now) ~(r) } (endif) (collect $X) (s $X) (into [$Y]) $Y"
    assert str(read_rule(text)) == text


def test_the_shrinker_keeps_only_what_matters():
    program = next(each for seed in range(100) if " times " in str(each := generate(seed, Setting())))
    small = str(shrink(program, lambda candidate: " times " in str(candidate)))
    assert small.count("\n") == small.count(" times ") == 1


def test_the_reach_of_support_routines_grows_with_the_program():
    setting = replace(Setting(), options=Options(share_code=False))
    reach = SupportReach()
    with reach.marking_lines():
        shown("plain", setting=setting, compiler=reach.compile)
        before = set(reach.executed)
        shown("(get input $Words) $Words", setting=setting, compiler=reach.compile)
    assert before < reach.executed
    assert reach.taken & reach.passed
    assert reach.taken - reach.passed
