"""What `dgz build --dump` and `--explain` say of a program, or of one predicate in it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from dgz.codegen import dump as zcode_dump
from dgz.codegen.plan.economy import Economy
from dgz.diagnostics import Report
from dgz.diagnostics.suggest import nearest
from dgz.ir import dump as ir_dump
from dgz.options import Options
from dgz.pipeline import Stages
from dgz.program import dump as program_dump
from dgz.program.model import Program
from dgz.syntax import dump as tree_dump


def stage_dump(stage: str, sources: Sequence[Path], only: str | None, options: Options, report: Report) -> str | None:
    """Runs the compiler only as far as that stage. Returns None if, and only if, it leaves an error in the report."""
    # Shrinking would merge the code of different predicates.
    stages = Stages(replace(options, share_code=False), report)
    text = stages.guarded(lambda: _dump(stages, stage, sources, only))
    return None if report.has_errors else text


def _dump(stages: Stages, stage: str, sources: Sequence[Path], only: str | None) -> str | None:
    files = stages.parse(sources)
    if files is None:
        return None
    if stage == "tree":
        text = tree_dump.dump(files, only)
        if text or only is None:
            return text

    program = stages.resolve(files)
    if program is None:
        return None
    if only is not None:
        if problem := unknown_predicate(only, program):
            stages.report.error(f"--only: {problem}")
            return None
        if reason := why_unused(only, program):
            return reason
    match stage:
        case "tree":
            return f"({only}) has no rules in the source."
        case "program":
            return program_dump.dump(program, only)
        case "ir":
            module = stages.lower_and_optimise(program, Economy.NONE).module
            return ir_dump.dump(module, only) or f"({only}) has no code: it is stored, or its queries were folded away."
        case _:
            return zcode_dump.dump(stages.compile(program).routines, only)


def unknown_predicate(name: str, program: Program) -> str | None:
    """Says so, if no predicate has that signature."""
    names = [predicate.name for predicate in program.predicates] + [each for each, _ in program.unused_rules]
    if name in names:
        return None
    guess = nearest(name, list(dict.fromkeys(names)))
    advice = f"did you mean ({guess})?" if guess else "write its parameters as $ or _"
    return f"the program has no predicate ({name}); {advice}"


def why_unused(name: str, program: Program) -> str | None:
    """Says so, if all the rules of a predicate were left out of the program."""
    if any(predicate.name == name for predicate in program.predicates):
        return None
    span = next(span for each, span in program.unused_rules if each == name)
    return f"({name}), at {span.path}:{span.line}, has no code: nothing that can run queries it, or it can only fail."
