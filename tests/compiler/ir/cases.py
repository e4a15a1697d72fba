"""Cases that set a source beside its IR. After a deliberate change, `python -m tests.compiler.ir.cases` renews them.

A case is a line `== title`, a program, a line `-- name of a predicate`, and the dump of that predicate.
"""

import re
from typing import NamedTuple

import pytest

from dgz.codegen.plan.economy import Economy
from dgz.diagnostics import Report
from dgz.ir.dump import dump
from dgz.options import Options
from dgz.pipeline import Stages
from dgz.syntax.reader import SourceText
from tests.tools import ROOT

CASE = re.compile(r"^== (.*?)\n(.*?)^-- (.*?)\n(.*?)\n*(?=^== |\Z)", re.DOTALL | re.MULTILINE)


class Case(NamedTuple):
    title: str
    source: str
    predicate: str
    expected: str

    def actual(self):
        lines = dump(module_of(self.source), only=self.predicate).splitlines()
        assert lines, f"({self.predicate}) has no code"
        return "\n".join(line for line in lines if not line.lstrip().startswith("%"))


def module_of(source):
    report = Report()
    stages = Stages(Options(warn_not_topic=False), report)
    program = stages.resolve(stages.parse([SourceText("story.dg", "(library version)\n" + source)]))
    assert program, [diagnostic.message for diagnostic in report.diagnostics]
    return stages.lower_and_optimise(program, next(iter(Economy))).module


def read(path):
    return [Case(*parts) for parts in CASE.findall(path.read_text(encoding="utf-8"))]


def cases_in(folder):
    paths = sorted(folder.glob("*.cases"))
    return [pytest.param(case, id=f"{path.stem}: {case.title}") for path in paths for case in read(path)]


if __name__ == "__main__":
    for path in ROOT.glob("tests/compiler/*/*.cases"):
        renewed = [f"== {case.title}\n{case.source}-- {case.predicate}\n{case.actual()}\n" for case in read(path)]
        path.write_text("\n".join(renewed), encoding="utf-8")
