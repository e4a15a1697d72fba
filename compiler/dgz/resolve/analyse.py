"""Finds what can run in a checked program, computes what is constant, and reports the mistakes that this shows."""

from dataclasses import dataclass

from dgz.diagnostics import Report
from dgz.language import builtins
from dgz.options import Options
from dgz.resolve.check import CheckedProgram
from dgz.resolve.derive.initial_state import InitialStates, State
from dgz.resolve.derive.solver import Solver
from dgz.resolve.derive.traits import check_size, find_fixed_flags
from dgz.resolve.draft import Procedure
from dgz.resolve.lint.heads import check_heads
from dgz.resolve.lint.interfaces import check_bindings
from dgz.resolve.lint.shadows import check_shadows
from dgz.resolve.lint.slips import Slips
from dgz.resolve.reach import find_reached
from dgz.resolve.simplify import forget_forwarders


@dataclass(eq=False, slots=True, kw_only=True)
class Analysis:
    dictionary: list[str]  # as `find_reached` gives it
    fixed_flags: list[Procedure]  # each after those that it uses
    solver: Solver
    states: dict[Procedure, State]  # of the dynamic predicates, at the start
    prints_trace: bool


def analyse(checked: CheckedProgram, options: Options, report: Report, *, as_written: bool = False) -> Analysis:
    """The last step that has anything to say about the source. `finish` calls it, and explains the arguments."""
    target, procedures, objects = checked.target, checked.procedures, checked.objects
    assert target is not None, "the program has not been specialised"
    if not as_written and not options.debug:
        forget_forwarders(procedures)
    reached, dictionary = find_reached(procedures, from_anywhere=target.debugs)
    check_bindings(reached, report)
    if checked.finds_slips:
        check_heads(checked, Slips(procedures, options, report))
    fixed_flags = find_fixed_flags(reached, len(objects))
    check_size(fixed_flags, report)
    solver = Solver(objects, options)
    states = InitialStates(solver, objects, report).compute(procedures.values())

    trace_on = procedures[builtins.TRACE_ON]
    prints_trace = bool(trace_on.outputs) and not as_written
    if prints_trace and not report.has_errors:
        report.note("(trace on) makes the story larger and slower", trace_on.queried_at[0], "remove it for a release")
    return Analysis(
        dictionary=dictionary, fixed_flags=fixed_flags, solver=solver, states=states, prints_trace=prints_trace
    )


def find_slips(checked: CheckedProgram, options: Options, report: Report) -> None:
    """Makes the searches that were put off for an analysed program."""
    if not checked.finds_slips:
        checked.finds_slips = True
        slips = Slips(checked.procedures, options, report)
        check_shadows(checked.procedures, slips)
        check_heads(checked, slips)
