"""The pocket edition: its budget, its heaps, and that it is the same game. proof.py plays every seed."""

import re
from dataclasses import replace

import pytest

from dgz.cli.main import main
from dgz.diagnostics import Report
from dgz.pipeline import rebuild
from dgzvm import Machine
from tests.stories.knaves2 import frotz, proof
from tests.stories.knaves2.player import POCKET_ARGUMENTS, game, pocket
from tests.stories.knaves2.reading import read_puzzle, read_solution
from tests.stories.knaves2.solving import GRADES, check_recipe
from tests.stories.knaves2.test_links import check_links

HELP = ["hint", "hint", "explain", "links"]
# A line may have 253 characters and 48 words, and each letter of an unknown word takes two words of heap.
LONGEST_LINES = [
    "x" * 253,
    "accuse #" + "1" * 245,
    *(start + " zzzz" * 47 for start in ["zzzz", "new", "easy", "about", "accuse"]),
    "all " + "isab " * 46 + "guilty",
]
# Frotz takes no lines so long, so dgzvm plays these.
HUNGRIEST = ["new hard 27 seed 299", "explain", "new 27 13 702 seed 1", *LONGEST_LINES]


def three_quarters_of(heap):
    options = pocket().options
    return rebuild(pocket(), replace(options, **{heap: getattr(options, heap) * 3 // 4}), Report())


def errors_in(built):
    transcript = Machine(built.file, seed=1, limit=50_000_000).play(HUNGRIEST)
    return {int(code) for code in re.findall(r"more memory .* \(error (\d)\)", transcript)}


def play_and_check(recipe, seeds):
    script = [command for seed in seeds for command in [f"new {recipe} seed {seed}", *HELP]]
    answers = frotz.answers(pocket().file, script)
    for text, pointer, reason, explanation, links in zip(*[iter(answers)] * (1 + len(HELP)), strict=True):
        puzzle = read_puzzle(text)
        check_recipe(puzzle, read_solution(explanation), recipe)
        check_links(puzzle, links)
        assert pointer.endswith("Type HINT again for more.")
        assert reason.endswith(("guilty.", "innocent."))


def test_both_editions_keep_to_their_budgets():
    assert game().story.dynamic_bytes <= 32_768
    assert pocket().story.dynamic_bytes <= 9_216
    assert len(pocket().file) <= 47_104


def test_a_commodore_64_holds_all_of_it(tmp_path, capsys):
    script = tmp_path / "script"
    script.write_text("new hard 27 seed 299\nhint\nhint\nlinks\naccuse all\nlook\n")
    flags = ["--machine", "c64", "--script", str(script), "--seeds", "1", "--no-search", "--jobs", "1"]
    assert main(["fit", *POCKET_ARGUMENTS, *flags]) == 0
    assert "never" in capsys.readouterr().out


def test_the_hungriest_commands_fit():
    assert not errors_in(pocket())


@pytest.mark.parametrize("heap, error", [("heap", 1), ("aux", 2), ("long_term", 6)])
def test_three_quarters_of_a_heap_is_too_little(heap, error):
    """If a better compiler makes this fail, lower the heap in stories.toml."""
    assert errors_in(three_quarters_of(heap)) == {error}


@pytest.mark.parametrize("people", proof.SIZES)
def test_the_most_statements_fit(people):
    play_and_check(f"{people} {people // 2} {people * (people - 1)}", [people])


@pytest.mark.parametrize("people", proof.SIZES)
@pytest.mark.parametrize("grade", GRADES)
def test_ten_seeds_fit_with_hints_explanations_and_links(grade, people):
    play_and_check(f"{grade} {people}", range(100 * people, 100 * people + 10))


def test_it_says_what_the_full_edition_says():
    play = ["suppose bob is guilty", "clear c d", "hide", "keep", "check", "undo", "drop", "about 27", "show", *HELP]
    requests = ["27 13 30", "27 0 100", "easy 27", "medium 27", "hard 27", "hard 28"]
    script = ["help", "rules", *(line for request in requests for line in [f"new {request} seed 8", *play])]
    assert frotz.answers(pocket().file, script) == frotz.answers(game().file, script)


def test_it_refuses_a_28th_person():
    assert frotz.answers(pocket().file, ["new 28 5 30"]) == ["The number of people must be from 2 to 27, not 28."]


def test_the_proof_goes_on_from_its_records(tmp_path, capsys, monkeypatch):
    arguments = ["--kinds", "easy", "--sizes", "4", "5", "--seeds", "3", "--records", str(tmp_path)]
    assert proof.main(arguments) == 0
    report = capsys.readouterr().out
    assert "All 6 puzzles fit." in report
    monkeypatch.delattr(frotz, "answers")
    assert proof.main(arguments) == 0
    assert capsys.readouterr().out == report


def test_the_proof_fails_in_a_heap_that_is_too_small(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(proof, "pocket", lambda: rebuild(pocket(), replace(pocket().options, heap=300), Report()))
    assert proof.main(["--kinds", "hard", "--sizes", "27", "--seeds", "2", "--records", str(tmp_path)]) == 1
    assert "`new hard 27 seed 0` ran out of memory" in capsys.readouterr().err
    assert not list(tmp_path.rglob("*.json"))
