"""The compiler's diagnostics in the protocol's terms, and their fixes as code actions."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Final

from lsprotocol import types

from dgz.diagnostics import Diagnostic, Edit, Fix, Rewording
from dgz.workbench.lsp.documents import Document
from dgz.workbench.lsp.features.rewording import reword, words_between_parameters
from dgz.workbench.lsp.scanner import Place

_SEVERITIES: Final = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Information,
}


def convert(diagnostic: Diagnostic, document: Document, by_path: Mapping[str, Document]) -> types.Diagnostic:
    """One that is about the whole story goes on the first line."""
    place = document.place_of(diagnostic.span) if diagnostic.span else Place(0, 0, len(document.lines[0]))
    related = [
        types.DiagnosticRelatedInformation(types.Location(other.uri, other.range(other.place_of(span))), message)
        for span, message in diagnostic.related
        if (other := by_path.get(span.path))
    ]
    return types.Diagnostic(
        range=document.range(place),
        message=f"{diagnostic.message}\n{diagnostic.help}" if diagnostic.help else diagnostic.message,
        severity=_SEVERITIES[diagnostic.severity],
        source="dgz",
        related_information=related or None,
    )


def fix_edits(fix: Fix, by_path: Mapping[str, Document]) -> dict[Document, list[types.TextEdit]]:
    edits: dict[Document, list[types.TextEdit]] = defaultdict(list)
    for edit in fix.edits:
        document = by_path.get(edit.span.path)
        if document is None:
            return {}
        if isinstance(edit, Edit):
            text = edit.text.replace("\n", document.newline)
            edits[document].append(types.TextEdit(document.range(document.place_of(edit.span)), text))
        elif reworded := _reworded(edit, document):
            edits[document] += reworded
    return edits


def _reworded(edit: Rewording, document: Document) -> list[types.TextEdit]:
    """Empty if another phrase stands there, as where an access predicate makes the query."""
    line, column, _ = document.place_of(edit.span)
    clause = document.clause_at(line)
    model = document.with_text(f"({edit.new})").clause_at(0)
    wanted = model.scanned.phrases[0]
    for phrase in clause.scanned.phrases:
        if (phrase.opener.line, phrase.opener.start) >= (line - clause.line, column):
            if phrase.name != edit.old or wanted.name != edit.new:
                break
            replacements = reword(clause, phrase, words_between_parameters(model, wanted))
            return [types.TextEdit(clause.range(place), text) for place, text in replacements]
    return []
