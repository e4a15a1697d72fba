"""Fills in the text of rules. A word in capitals is a hole, which is filled afresh wherever it stands."""

import re

from tests.fuzz.edits import IDLE, IDLE_CHOICES
from tests.fuzz.reading import read_rule
from tests.fuzz.terms import ITEMS, SHORT_WORDS

LARGEST_NUMBER = 16383
KIND_TESTS = ["object", "number", "word", "nonempty", "empty", "bound", "unknown word", "fully bound", "list"]


class Templates:
    def __init__(self, random, setting):
        self.random = random
        self.choice = random.choice
        self.setting = setting
        self.options = setting.options
        # For each hole, a function or a list of choices. Either may give further holes.
        self.holes = {
            "NUMBER": self.number,
            "ATOM": self.atom,
            "TERM": ["ATOM", "ATOM", "[ATOM]", "[ATOM [ATOM] ATOM]", "[]"],
            "IDLE": lambda: self.some(self.choice(IDLE), 0.4),
            "CHOICE": IDLE_CHOICES,
            "JUST": ["(just)", ""],
            "STAR": ["*", "", "", ""],
            "KIND": KIND_TESTS,
        }

    def chance(self, probability):
        return self.random.random() < probability

    def some(self, line, probability=0.5):
        return line if self.chance(probability) else ""

    def number(self):
        return str(self.random.randrange(self.choice([4, 300, 300, 700, LARGEST_NUMBER + 1])))

    def atom(self):
        return self.choice([self.number(), self.choice(ITEMS), "@" + self.choice(SHORT_WORDS)])

    def rules(self, lines):
        return [read_rule(self.filled(line)) if isinstance(line, str) else line for line in lines]

    def filled(self, line):
        def fill(match):
            filler = self.holes[match[0]]
            return filler() if callable(filler) else self.choice(filler)

        count = 1
        while count:
            line, count = re.subn(rf"\b(?:{'|'.join(self.holes)})\b", fill, line)
        return line
