"""Runs Dialog source text on the evaluator."""

from dgz.diagnostics import Report
from dgz.evaluate.z8.story import Story
from dgz.language.capabilities import DEBUGGER
from dgz.options import Options
from dgz.resolve.load import load_program
from dgz.syntax.reader import SourceText
from dgzvm.io.screen import Screen


def load(text, target=DEBUGGER):
    report = Report()
    program = load_program([SourceText("story.dg", f"{text}\n(library version)\n")], Options(), report, target)
    assert program, [diagnostic.message for diagnostic in report.diagnostics]
    return program


class Game(Story):
    def __init__(self, text, **keywords):
        self._pieces = []
        super().__init__(load(text), Options(), Screen(self._pieces.append), seed=1, **keywords)

    def shown(self):
        """The words that have appeared since the last call."""
        text = " ".join("".join(self._pieces).split())
        self._pieces.clear()
        return text

    def turn(self, line):
        self.run()
        self.enter_line(line)
        self.shown()
        self.run()
        return self.shown()

    def rule(self, name):
        return next(each for each in self.machine.program.predicates if each.name == name).rules[0]
