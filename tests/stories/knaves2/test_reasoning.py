"""Every step that `hint` and `explain` print is read back and checked by truth table."""

import re

import pytest

from tests.stories.knaves2.reading import NAME, STATEMENT, name_of, people_in, read_solution, read_verdicts
from tests.stories.knaves2.solving import forced_by

REQUESTS = [
    *(f"easy 8 seed {seed}" for seed in range(4)),
    *(f"medium 8 seed {seed}" for seed in range(4)),
    *(f"hard 10 seed {seed}" for seed in range(3)),
    "12 5 14 seed 77",
    "7 5 9 seed 1",
    "30 15 32 seed 2",
    "5 0 5 seed 3",
    "5 5 6 seed 4",
]


class Listener:
    """Accepts a deduction only if it follows from what has been accepted."""

    def __init__(self, puzzle):
        self.puzzle = puzzle
        self.statements = {statement.text: statement for statement in puzzle.statements}
        self.known = {}

    def hear(self, paragraph):
        first, *steps = paragraph.strip().splitlines()
        if first.startswith("The evidence shows"):
            assert read_verdicts(first) == self.puzzle.evidence
            self.known |= self.puzzle.evidence
        elif first.startswith("You were told"):
            assert self.puzzle.knaves == (self.puzzle.people if first.endswith("everyone is guilty.") else 0)
            self.known = dict.fromkeys(range(1, self.puzzle.people + 1), self.puzzle.knaves > 0)
        elif first.startswith("No single statement"):
            assert not any(forced_by(statement, self.known) for statement in self.puzzle.statements)
            self.hear_refutation(read_verdicts(first), *steps)
        else:
            assert not steps
            self.known |= self.findings(first, self.known)

    def hear_refutation(self, supposed, *lines):
        *steps, clash, conclusion = lines
        world = self.known | supposed
        for step in steps:
            world |= self.findings(step, world)
        statement, reason = self.split(clash)
        assert read_verdicts(reason).items() <= world.items()
        assert forced_by(statement, read_verdicts(reason)) is None
        assert read_verdicts(conclusion) == {person: not verdict for person, verdict in supposed.items()}
        self.known |= read_verdicts(conclusion)

    def findings(self, step, world):
        statement, reason = self.split(step)
        said = read_verdicts(reason)
        premises = {person: verdict for person, verdict in said.items() if person in world}
        found = {person: verdict for person, verdict in said.items() if person not in world}
        assert premises.items() <= world.items()
        assert found
        if statement.speaker in world:
            assert statement.speaker in premises
        assert found.items() <= forced_by(statement, premises).items()
        assert re.search("(?:is|would be) (true|false)", reason)[1] == ("false" if said[statement.speaker] else "true")
        return found

    def split(self, step):
        text, reason = re.fullmatch(rf"\s*({STATEMENT}) (.*)", step).groups()
        return self.statements[text], reason

    def knaves(self):
        assert len(self.known) == self.puzzle.people
        return {person for person, guilty in self.known.items() if guilty}


def take_a_hint(player):
    """Returns its second step, once the first has pointed to the same place and given no verdict away."""
    status = player.machine.status
    *pointer, invitation = re.sub(r" \[\w+\]", "", player.type("hint")).splitlines()
    assert invitation == "Type HINT again for more."
    assert player.machine.status == status
    assert not read_verdicts(pointer[0])
    reason = player.type("hint")
    if pointer[0] == "Look at this statement:":
        assert reason.startswith(pointer[1].strip())
    elif supposed := re.search(rf"SUPPOSE a verdict on ({NAME})", pointer[0]):
        assert f"so suppose that {supposed[1]} is" in reason
    else:
        assert ("evidence" in pointer[0]) == reason.startswith("The evidence shows")
    return reason


@pytest.mark.parametrize("request_", REQUESTS)
def test_explain_proves_the_solution(player, request_):
    listener = Listener(puzzle := player.new(request_))
    *paragraphs, answer = player.type("explain").split("\n\n")
    if paragraphs[0].startswith("Suppose that"):
        listener.known = read_verdicts(paragraphs.pop(0))
        counts = [int(number) for number in re.findall(r"\d+", paragraphs.pop())]
        assert counts == [puzzle.knaves, puzzle.people - puzzle.knaves]
        assert counts[0] != counts[1]
    for paragraph in paragraphs:
        listener.hear(paragraph)
    assert listener.knaves() == read_solution(answer) == player.answer()
    assert "Marked 0 of" in player.machine.status


@pytest.mark.parametrize("request_", REQUESTS)
def test_hints_alone_close_the_case(player, request_):
    listener = Listener(puzzle := player.new(request_))
    for _ in range(puzzle.people):
        hint, _, ending = take_a_hint(player).partition("\n\n")
        if counted := re.search(rf"({NAME})'s side has (\d+) \w+, against (\d+)\. The guilty side has (\d+)", hint):
            ours, theirs, guilty = map(int, counted.groups()[1:])
            assert (ours + theirs, guilty) == (puzzle.people, puzzle.knaves)
            listener.known = {people_in(counted[1])[0]: ours == guilty}
            assert read_verdicts(hint) == listener.known
        else:
            listener.hear(hint)
        assert f"Marked {len(listener.known)} of" in player.machine.status
        if ending:
            break
    assert ending.startswith("Case closed!")
    assert listener.knaves() == player.answer()


@pytest.mark.parametrize("request_", ["hard 10 seed 1", "medium 8 seed 1", "12 5 14 seed 77"])
def test_a_hint_goes_on_from_any_right_mark(player, request_):
    puzzle = player.new(request_)
    answer = player.answer()
    for person in range(1, puzzle.people + 1):
        listener = Listener(puzzle)
        listener.known = {person: person in answer}
        player.type(f"{'accuse' if person in answer else 'clear'} {name_of(person)}")
        listener.hear(take_a_hint(player))
        assert len(listener.known) > 1
        player.type("unmark all")


def test_a_hint_first_takes_off_a_wrong_mark(player):
    player.new("12 5 14 seed 77")
    player.type("accuse alice emma")
    assert player.type("hint") == (
        "Look again at your marks: not all are right. Your marks do not fit this:\n"
        "  Alice [guilty] says: “Emma [guilty] is guilty!”\n"
        "Type HINT again for more.\n"
    )
    assert player.type("hint") == "You were wrong about Emma, so that is now open again.\n"
    assert "Marked 1 of 12" in player.machine.status
