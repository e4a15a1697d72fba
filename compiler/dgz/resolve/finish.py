"""Makes the Program from a checked program that has no errors."""

from __future__ import annotations

from dgz.diagnostics import Report, Span
from dgz.language import builtins
from dgz.options import Options
from dgz.program.model import Kind, Program, Word
from dgz.program.terms import distinct_leaves
from dgz.resolve.analyse import analyse
from dgz.resolve.builder import PredicateBuilder
from dgz.resolve.check import CheckedProgram
from dgz.resolve.derive.tracing import Tracer
from dgz.resolve.derive.word_maps import WordMaps
from dgz.resolve.reach import without_printing_closures


def finish(checked: CheckedProgram, options: Options, report: Report, *, as_written: bool = False) -> Program | None:
    """Returns None if, and only if, it leaves an error in the report. Call `specialise` first.

    With `as_written`, the Program has every predicate, rule and query of the source, whether or not it can run, and
    no goals that print a trace. It behaves like the other one, and has the same dictionary and word maps. A target
    that debugs always gets such a Program.
    """
    target, procedures, objects = checked.target, checked.procedures, checked.objects
    assert target is not None, "the program has not been specialised"
    as_written = as_written or target.debugs
    entries = procedures[builtins.ENTRY], procedures[builtins.ERROR_ENTRY]
    analysis = analyse(checked, options, report, as_written=as_written)
    if report.has_errors:
        return None

    dictionary, states = analysis.dictionary, analysis.states
    if not target.debugs:
        dictionary = without_printing_closures(procedures, dictionary)
    tracer = Tracer() if analysis.prints_trace else None
    builder = PredicateBuilder(
        target=target,
        styles=checked.styles,
        word_maps=WordMaps(len(objects), dictionary),
        solver=analysis.solver,
        tracer=tracer,
        as_written=as_written,
        keeps_exit_status=options.debug or target.debugs,
    )
    entry, error_entry = map(builder.predicate, entries)
    if as_written:
        for procedure in procedures.values():
            is_declared = procedure.interface and not procedure.builtin and not procedure.access
            if procedure.written_rules or is_declared or procedure.kind is not Kind.RULES:
                builder.predicate(procedure)
    else:
        builder.flags.prepare(analysis.fixed_flags)
    builder.build_rules()
    for procedure, predicate in builder.predicates.items():
        predicate.initial = states.get(procedure, [])

    initial_values = distinct_leaves(term for state in states.values() for row in state for term in row)
    dictionary += [value.text for value in initial_values if isinstance(value, Word)]
    return Program(
        predicates=[*builder.predicates.values(), *builder.flags.predicates, *(tracer.predicates if tracer else ())],
        entry=entry,
        error_entry=error_entry,
        objects=objects,
        dictionary=list(dict.fromkeys(dictionary)),
        endings=checked.endings,
        styles=list(builder.styles_used),
        metadata=checked.metadata,
        unused_rules=_unused_rules(checked),
        resources=[definition.resource for definition in checked.resources],
        target=target,
    )


def _unused_rules(checked: CheckedProgram) -> list[tuple[str, Span]]:
    unused = [(procedure.name, rule.span) for procedure, rule in checked.failing_rules]
    for procedure in checked.procedures.values():
        if not procedure.outputs and not procedure.builtin:
            unused += [(procedure.name, rule.span) for rule in procedure.rules]
    return unused
