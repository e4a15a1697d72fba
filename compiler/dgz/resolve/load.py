"""Takes source files to the resolved program."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from dgz.diagnostics import Report
from dgz.language import builtins
from dgz.options import Options
from dgz.program.model import Metadata, Program, StyleClass, Word
from dgz.program.terms import distinct_leaves
from dgz.resolve.derive.initial_state import InitialStates
from dgz.resolve.derive.metadata import read_endings, read_metadata
from dgz.resolve.derive.styles import read_styles
from dgz.resolve.derive.tracing import Tracer
from dgz.resolve.derive.traits import check_size, find_fixed_flags
from dgz.resolve.derive.word_maps import WordMaps
from dgz.resolve.desugar.clauses import ClauseReader
from dgz.resolve.evaluation.evaluator import Evaluator
from dgz.resolve.finish import Emitter
from dgz.resolve.lint.indents import check_indents
from dgz.resolve.lint.interfaces import check_bindings
from dgz.resolve.lint.names import check_predicates
from dgz.resolve.lint.state import check_state
from dgz.resolve.lint.story import check_story
from dgz.resolve.places import Places
from dgz.resolve.reach import find_reached
from dgz.resolve.scope import Names
from dgz.resolve.simplify import bypass_forwarders, drop_failing_rules
from dgz.syntax.reader import read_sources


def load_program(paths: Sequence[Path], options: Options, report: Report) -> Program | None:
    """Returns None if, and only if, it leaves an error in the report. Deep nesting needs `run_deep`."""
    files = read_sources(paths, options.word_separators, report)
    if files is None:
        return None
    names, places = Names(report), Places(report.sources)
    procedures = names.procedures
    reader = ClauseReader(names, places)
    reader.read(files)
    damaged = {name for file in files for name in file.tree.damaged}
    explained = damaged | check_indents(files, procedures, places, report)
    if not damaged:
        explained |= check_state(procedures, report)
    if "" not in damaged:
        check_predicates(procedures, explained, report)
    bypass_forwarders(procedures, keep_written=options.debug)
    dropped = drop_failing_rules(procedures)
    if not damaged:
        check_story(files, procedures, options, report)
    styles = read_styles(names.styles_used, reader.style_rules, report, places)
    metadata, endings = read_metadata(procedures, report), read_endings(procedures, report)
    report.sort([file.path for file in files])
    program = None if report.has_errors else _resolve(names, styles, metadata, endings, options)
    if program:
        unreached = (each for each in procedures.values() if not each.modes and not each.builtin)
        unused = dropped + [(each, rule) for each in unreached for rule in each.rules]
        program.unused_rules = [(procedure.name, rule.span) for procedure, rule in unused]
    return program


def _resolve(
    names: Names, styles: dict[str, StyleClass], metadata: Metadata, endings: list[str], options: Options
) -> Program | None:
    procedures, report, objects = names.procedures, names.report, list(names.objects)
    entries = procedures[builtins.ENTRY], procedures[builtins.ERROR_ENTRY]
    trace_on = procedures["trace on"]
    reached, dictionary = find_reached(procedures)
    check_bindings(reached, report)
    flags = find_fixed_flags(reached, len(objects))
    check_size(flags, report)
    evaluator = Evaluator(len(objects), options.word_separators)
    states = InitialStates(evaluator, objects, report).compute(procedures.values())
    if report.has_errors:
        return None

    tracer = Tracer() if trace_on.modes else None
    if tracer:
        report.note("(trace on) makes the story larger and slower", trace_on.queried_at[0], "remove it for a release")
    emitter = Emitter(styles, WordMaps(len(objects), dictionary), evaluator, tracer, debug=options.debug)
    emitter.flags.prepare(flags)
    entry, error_entry = map(emitter.predicate, entries)
    emitter.finish()
    for procedure, predicate in emitter.predicates.items():
        predicate.initial = states.get(procedure, [])
    values = distinct_leaves(term for state in states.values() for row in state for term in row)
    dictionary += [value.text for value in values if isinstance(value, Word)]
    return Program(
        predicates=[*emitter.predicates.values(), *emitter.flags.predicates, *(tracer.predicates if tracer else ())],
        entry=entry,
        error_entry=error_entry,
        objects=objects,
        dictionary=list(dict.fromkeys(dictionary)),
        endings=endings,
        styles=list(emitter.styles_used),
        metadata=metadata,
    )
