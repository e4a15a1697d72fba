"""A command with a seed gives one puzzle for ever, and seeds are spread fairly over the puzzles."""

from collections import Counter
from pathlib import Path

from tests.stories.knaves2.reading import read_puzzle

PROMISED = Path(__file__).with_name("promised.txt")


def test_seeds_give_what_the_first_release_gave(player):
    """Players keep seeds. If this fails, mend the story and leave promised.txt alone."""
    for section in PROMISED.read_text(encoding="utf-8").split("> ")[1:]:
        command, _, text = section.partition("\n")
        assert player.type(command) == text


def test_the_command_shown_makes_the_puzzle_again_whatever_came_between(player):
    first = {request: player.type(f"new {request}") for request in ["9 4 11", "easy", "medium 5", "hard 4"]}
    for text in reversed(first.values()):
        player.type("hint")
        assert player.type(read_puzzle(text).command) == text


def test_the_sixteen_trees_on_four_people_come_up_evenly(player):
    """Half of these puzzles link only three pairs. Every tree has the same chance to show in that way."""
    trees = Counter()
    for seed in range(480):
        pairs = frozenset(frozenset(statement.people) for statement in player.new(f"4 0 4 seed {seed}").statements)
        if len(pairs) == 3:
            trees[pairs] += 1
    expected = trees.total() / 16
    assert len(trees) == 16
    assert sum((count - expected) ** 2 / expected for count in trees.values()) < 30.6  # chi-squared, 15 degrees, 1%


def test_nearby_seeds_give_unrelated_puzzles(player):
    """Unrelated puzzles of this size share 12/11 speaker-subject pairs on average."""
    puzzles = [player.new(f"12 5 12 seed {seed}") for seed in range(61)]
    pairs = [{(s.speaker, s.parts[0][0]) for s in puzzle.statements} for puzzle in puzzles]
    shared = [len(one & other) for one, other in zip(pairs, pairs[1:], strict=False)]
    assert max(shared) <= 5
    assert 0.7 < sum(shared) / len(shared) < 1.5
