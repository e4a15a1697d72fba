import re
from pathlib import Path

import pytest

from dgz.workbench import workers
from dgzvm import Machine

STORY = """
(global variable (kept $))
(program entry point)
    *(repeat forever) (get input [$Most])
    (random from 1 to $Most into $N) (count $N $List) (now) (kept $List) (rounds 30 [] $Last) $List $Last
    (fail)
(error $Code entry point) Error $Code
(count 0 [])
(count $N [$N | $Rest]) ($N minus 1 into $M) (count $M $Rest)
(rounds 0 $List $List)
(rounds $N $ $Last) (count 5 $List) ($N minus 1 into $M) (rounds $M $List $Last)
"""


@pytest.fixture(autouse=True)
def story(source):
    source(STORY)
    Path("a.in").write_text("2\n300\n")


def failing_seeds(dgz, flags):
    assert dgz(f"build a.dg {flags}").status == 0
    return [seed for seed in range(1, 5) if "Error" in Machine("a.z8", seed=seed).play("2\n300\n")]


def smallest(report):
    return {flag: int(size) for flag, size in re.findall(r"(-[HAL]) (\d+)", report.split("would do:")[1])}


def spelt(sizes):
    return " ".join(f"{flag} {size}" for flag, size in sizes.items())


@pytest.mark.parametrize("level", ["-O1", "-O0 -H 4000"])
def test_the_smallest_heaps_fit_and_smaller_ones_do_not(dgz, level):
    status, report, _ = dgz(f"fit a.dg {level} --script a.in --seeds 4")
    assert status == 0 and report.startswith("4 of 4 runs fit")
    sizes = smallest(report)
    assert failing_seeds(dgz, f"{level} {spelt(sizes)}") == []
    for flag in (flag for flag, size in sizes.items() if size > 1):
        assert failing_seeds(dgz, f"{level} {spelt(sizes | {flag: sizes[flag] - (8 if flag == '-H' else 1)})}")


def test_the_peaks(dgz):
    report = dgz("fit a.dg --stack 1024 --script a.in --seeds 1 --seed 3 --no-search").out
    peaks = {name: int(n.replace(",", "")) for name, n in re.findall(r"(?m)^([a-z].*?)  +([\d,]+) ", report)}
    dgz("build a.dg --stack 1024")
    machine = Machine("a.z8", seed=3)
    longest = max(map(int, re.findall(r"\[(\d+)", machine.play("2\n300\n"))[::2]))
    assert peaks["long-term heap (-L)"] == longest + 3
    assert 2 * longest <= peaks["main heap (-H)"] <= 1000
    assert peaks["auxiliary heap (-A)"] >= 200  # the line of input
    assert peaks["call stack"] == machine.counters.peak_stack_words
    assert peaks["dynamic memory"] == machine.counters.dynamic_bytes


@pytest.mark.parametrize(("flags", "heap"), [("-H 250", "main"), ("-A 20", "auxiliary"), ("-L 120", "long-term")])
def test_a_heap_that_is_too_small(dgz, flags, heap):
    status, report, errors = dgz(f"fit a.dg {flags} --script a.in --seeds 4")
    named = re.findall(rf"seed (\d+) does not fit, .*: the {heap} heap is full", errors)
    assert status == 1 and named and list(map(int, named)) == failing_seeds(dgz, flags)
    assert failing_seeds(dgz, spelt(smallest(report))) == []


def test_a_recursion_that_never_ends(dgz, source):
    source("(program entry point) (again)\n(again) (again) x")
    status, report, _ = dgz("fit a.dg --seeds 1")
    assert status == 1 and "No heaps" in report


def test_a_loop_that_never_ends(dgz, source):
    source("(program entry point) (get input $) *(repeat forever) (fail)")
    status, _, errors = dgz("fit a.dg --script a.in --seeds 1 --turn-limit 9000")
    assert status == 1 and 'a.in:1, "2": the turn was still going after 9,000' in errors


def test_other_run_time_errors_are_warnings(dgz, source):
    source("(global variable (kept $))\n(program entry point) (now) (kept [$]) (kept $X) $X")
    status, _, errors = dgz("fit a.dg --seeds 1 --no-search")
    assert status == 0 and "warning: seed 1, before the first command: run-time error 4" in errors


def test_several_processes_report_the_same_as_one(dgz, monkeypatch):
    alone = dgz("fit a.dg --script a.in --seeds 6 --no-search -j 1")
    monkeypatch.setattr(workers, "WORTH_SPREADING_SECONDS", 0)
    assert dgz("fit a.dg --script a.in --seeds 6 --no-search -j 2") == alone


@pytest.mark.parametrize("order", [("long.in", "short.in"), ("short.in", "long.in")])
def test_every_script_is_played(dgz, source, order):
    source("""
(program entry point) (get input [$N]) (count $N $List) $List
(count 0 []) (just)
(count $N [$N | $Rest]) ($N minus 1 into $M) (count $M $Rest)
""")
    Path("long.in").write_text("900\n")
    Path("short.in").write_text("3\n")
    status, report, errors = dgz("fit a.dg --seeds 1 --script", order[0], "--script", order[1])
    assert status == 1 and report.startswith("1 of 2 runs fit") and "long.in:1" in errors and "short.in" not in errors
    assert report.split("Smallest")[1] == dgz("fit a.dg --seeds 1 --script long.in").out.split("Smallest")[1]
