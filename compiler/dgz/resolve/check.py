"""Resolves the names in a program's trees, and reports the mistakes that need no target to find."""

from __future__ import annotations

from dataclasses import dataclass

from dgz.diagnostics import Report
from dgz.language.capabilities import Target
from dgz.options import Options
from dgz.program.model import Metadata, StyleClass
from dgz.resolve.derive.metadata import read_endings, read_metadata
from dgz.resolve.derive.resources import ResourceDefinition, read_resources
from dgz.resolve.derive.styles import read_styles
from dgz.resolve.desugar.clauses import ClauseReader
from dgz.resolve.draft import Procedure, Procedures, Rule
from dgz.resolve.lint.css import check_css
from dgz.resolve.lint.indents import check_indents
from dgz.resolve.lint.names import check_predicates
from dgz.resolve.lint.shadows import check_shadows
from dgz.resolve.lint.slips import Slips
from dgz.resolve.lint.state import check_state
from dgz.resolve.lint.story import check_story
from dgz.resolve.scope import SymbolTable
from dgz.resolve.simplify import bypass_forwarders, drop_failing_rules
from dgz.syntax.reader import SourceFile
from dgz.syntax.spans import ValueSpans


@dataclass(eq=False, slots=True)
class CheckedProgram:
    """What is known of a program, even one with errors in it. A clause that did not parse is left out."""

    files: list[SourceFile]
    spans: dict[str, ValueSpans]  # by path
    procedures: Procedures  # every signature, with its rules in order and the places that query it
    objects: list[str]  # as in Program
    styles: dict[str, StyleClass]  # those that are used, by their names as written
    style_rules: dict[str, Rule]  # those that are defined
    resources: list[ResourceDefinition]
    metadata: Metadata
    endings: list[str]
    failing_rules: list[tuple[Procedure, Rule]]  # they begin with a query that always fails
    finds_slips: bool = True
    target: Target | None = None  # once it has been specialised


def check(
    files: list[SourceFile], options: Options, report: Report, *, is_for_players: bool = True, finds_slips: bool = True
) -> CheckedProgram:
    """Works whatever errors the files have. It changes no tree, so those of unchanged files can be used again.

    Without `finds_slips`, this and `analyse` leave out the slowest searches, and `find_slips` can make them later.
    """
    symbols = SymbolTable(report)
    spans = {file.path: ValueSpans(file, options.word_separators) for file in files}
    procedures = symbols.procedures
    reader = ClauseReader(symbols, spans)
    reader.read(files)
    resources = read_resources(procedures, report)

    # A clause that did not parse would make its predicates look undefined or unused.
    damaged = {name for file in files for name in file.tree.damaged}
    said_before = len(report.diagnostics)
    explained = damaged | check_indents(files, procedures, report)
    has_stray_indent = len(report.diagnostics) > said_before
    if not damaged:
        explained |= check_state(procedures, report)
    if "" not in damaged:
        check_predicates(procedures, explained, symbols.objects, report)

    bypass_forwarders(procedures)
    failing_rules = drop_failing_rules(procedures)
    if not damaged:
        check_story(files, procedures, options, report, is_for_players and not options.debug)
        slips = Slips(procedures, options, report)
        if finds_slips and not has_stray_indent:  # which gives rules to the wrong topic
            check_shadows(procedures, slips)
        check_css(reader.style_rules.values(), slips)
    checked = CheckedProgram(
        files=files,
        spans=spans,
        procedures=procedures,
        objects=list(symbols.objects),
        styles=read_styles(symbols.styles_used, reader.style_rules, report, spans),
        style_rules=reader.style_rules,
        resources=resources,
        metadata=read_metadata(procedures, report),
        endings=read_endings(procedures, report),
        failing_rules=failing_rules,
        finds_slips=finds_slips,
    )
    report.sort([file.path for file in files])
    return checked
