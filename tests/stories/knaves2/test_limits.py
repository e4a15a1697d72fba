"""Instructions, memory and size."""

from pathlib import Path

from dgz.cli.main import main
from dgz.workbench.measure.fitting import Case, Fitter
from tests.stories.building import built_with
from tests.stories.knaves2.player import ARGUMENTS, Player, game
from tests.stories.knaves2.solving import check_classic

GENERATOR_FILES = "crowd classic new presenter people session help spelling random lists knaves2".split()  # noqa: SIM905
GENERATOR = [argument for argument in ARGUMENTS if Path(argument).name.removesuffix(".dg") in GENERATOR_FILES]


def runs_of(script, seeds):
    cases = [Case(0, seed) for seed in seeds]
    return Fitter([script], cases, turn_limit=10_000_000, workers=1, show=lambda _: None).measure(game()).runs


def test_the_largest_puzzle_of_the_post_is_cheap(player):
    for _ in range(5):
        player.new("27 13 30")
        assert player.cost <= 100_000


def test_the_generator_alone_is_smaller_than_the_posts():
    story = built_with(["-H", "300", "-A", "300", "-L", "2600", "--strip", *GENERATOR]).file
    assert len(story) < 29_600
    player = Player(story)
    check_classic(player.new("40 20 50"), player.answer(), 40, 20, 50)


def test_fit_fails_on_a_heap_that_is_too_small(tmp_path, capsys):
    script = tmp_path / "script"
    script.write_text("new 27 13 30\n")
    flags = ["-L", "60", "--script", str(script), "--seeds", "2", "--no-search", "--jobs", "1"]
    assert main(["fit", *GENERATOR, *flags]) == 1
    assert "seed 1 does not fit" in capsys.readouterr().err


def test_a_thousand_puzzles_use_no_more_memory_than_one():
    [one], [thousand] = (runs_of(["new 2 1 2 seed 5"] * count, [1]) for count in (1, 1000))
    assert thousand.fits
    assert thousand.peaks == one.peaks
