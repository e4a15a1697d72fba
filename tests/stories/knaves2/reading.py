"""Reads puzzles from the English that knaves2 prints. People are numbers from 1, and True means guilty."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

NAMES = (  # noqa: SIM905
    "Alice Bob Claire Dave Emma Fred Gwen Harry Isabelle Jake Kyra Liam Mary Nick Olivia Pedro Qilin Randall "
    "Samantha Thomas Ursula Victor Wynn Xavier Yasmine Zen"
).split()
NAME = rf"(?:{'|'.join(NAMES)}|Person #\d+)"
STATEMENT = rf"{NAME} says: “[^”]*!”"
CLAUSE = rf"(I am|{NAME} is) (guilty|innocent)"

CLAUSE_FORMS = {
    "plain": (CLAUSE, lambda a: a),
    "and": (f"{CLAUSE} and {CLAUSE}", lambda a, b: a and b),
    "or": (f"{CLAUSE} or {CLAUSE}, or both", lambda a, b: a or b),
    "if": (f"If {CLAUSE}, then {CLAUSE}", lambda a, b: b if a else True),
}
LIST_FORMS = {
    "both or neither": (f"Both or neither of ({NAME}) and ({NAME}) are (guilty|innocent)", lambda a, b: a == b),
    "exactly two": (f"Exactly two of ({NAME}), ({NAME}) and ({NAME}) are (guilty|innocent)", lambda *p: sum(p) == 2),
}
PUZZLE = re.compile(
    r"(?P<people>\d+) people have been accused of a crime! "
    r"(?:(?P<knaves>\d+) of them (?:is|are) actually guilty|Any number of them may be guilty)\. "
    r"The innocent will tell the truth, the guilty will lie\.\s+"
    rf"(?P<testimony>(?:{STATEMENT}\s+)+)"
    rf"(?:You also have conclusive evidence that (?P<evidence>{NAME}) is guilty\.\s+)?"
    r"To play this puzzle again, type: (?P<command>.*)"
)


def name_of(person):
    return NAMES[person - 1] if person <= len(NAMES) else f"Person #{person}"


def person_called(name):
    person = NAMES.index(name) + 1 if name in NAMES else int(name.removeprefix("Person #"))
    assert name_of(person) == name
    return person


def people_in(text):
    return [person_called(name) for name in re.findall(NAME, text)]


@dataclass(frozen=True)
class Statement:
    text: str
    speaker: int = field(compare=False)
    form: str = field(compare=False)
    parts: list[tuple[int, bool]] = field(compare=False)
    combine: Callable[..., bool] = field(compare=False)

    @property
    def people(self):
        return {self.speaker, *(person for person, _ in self.parts)}

    def is_true(self, guilty):
        return self.combine(*(guilty[person] == verdict for person, verdict in self.parts))

    def fits(self, guilty):
        return self.is_true(guilty) != guilty[self.speaker]


@dataclass(frozen=True)
class Puzzle:
    people: int
    knaves: int | None
    statements: list[Statement]
    evidence: dict[int, bool]
    command: str


def read_statement(text):
    name, words = re.fullmatch(f"({NAME}) says: “(.*)!”", text).groups()
    speaker = person_called(name)
    for form, (pattern, combine) in CLAUSE_FORMS.items():
        if re.fullmatch(pattern, words):
            parts = [
                (speaker if subject == "I am" else person_called(subject.removesuffix(" is")), verdict == "guilty")
                for subject, verdict in re.findall(CLAUSE, words)
            ]
            return Statement(text, speaker, form, parts, combine)
    for form, (pattern, combine) in LIST_FORMS.items():
        if match := re.fullmatch(pattern, words):
            *names, verdict = match.groups()
            return Statement(text, speaker, form, [(person_called(n), verdict == "guilty") for n in names], combine)
    raise AssertionError(f"not a statement: {text}")


def read_puzzle(text):
    match = PUZZLE.search(text)
    assert match, text
    return Puzzle(
        people=int(match["people"]),
        knaves=match["knaves"] and int(match["knaves"]),
        statements=[read_statement(line) for line in re.findall(STATEMENT, match["testimony"])],
        evidence={person_called(match["evidence"]): True} if match["evidence"] else {},
        command=match["command"],
    )


def read_solution(text):
    """The knaves in the last line of a solution."""
    names = re.search(rf"Knaves:( none|(?: {NAME})+)$", text, re.MULTILINE)[1]
    knaves = people_in(names)
    assert len(set(knaves)) == len(knaves)
    return set(knaves)


def read_verdicts(text):
    return {person_called(n): verdict == "guilty" for n, verdict in re.findall(rf"({NAME}) is (guilty|innocent)", text)}
