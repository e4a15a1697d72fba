"""Renames a predicate, object, variable or style class, or says why that would change the story."""

from __future__ import annotations

import os
from collections import defaultdict
from pathlib import Path
from typing import Final

from lsprotocol import types

from dgz.diagnostics import Report
from dgz.language import builtins
from dgz.syntax import tree
from dgz.syntax.keywords import SPECIAL
from dgz.syntax.parser import parse
from dgz.workbench.lsp.documents import BYTE_ORDER_MARK, Clause, Document
from dgz.workbench.lsp.features.flat_trees import closures, flatten
from dgz.workbench.lsp.features.rewording import Replacement, reword, words_between_parameters
from dgz.workbench.lsp.scanner import Kind, Place, Role, Symbol
from dgz.workbench.lsp.story import Mention, Story, Target
from dgzvm.normal_form import normalise

_SIGILS: Final = {Kind.OBJECT: "#", Kind.VARIABLE: "$", Kind.STYLE_CLASS: "@"}


class Refused(Exception):
    """Its message is for the author."""


def prepare(target: Target) -> types.PrepareRenamePlaceholder:
    """A predicate's name is offered as its signature, so that words can move around its parameters."""
    _check_renamable(target.symbol)
    clause, token = target.mention
    if target.symbol.kind is Kind.PREDICATE:
        return types.PrepareRenamePlaceholder(target.mention.range, target.symbol.name)
    if token.kind is Kind.TOPIC:
        return types.PrepareRenamePlaceholder(target.mention.range, target.symbol.name)
    name = _name_place(target.mention)
    return types.PrepareRenamePlaceholder(clause.range(name), clause.written(name, name))


def rename(story: Story, target: Target, answer: str) -> dict[Document, list[types.TextEdit]]:
    old = target.symbol
    _check_renamable(old)
    mentions = [mention for mention in story.mentions(target) if mention.token.kind is not Kind.TOPIC]
    changes: dict[Clause, list[Replacement]] = defaultdict(list)
    if old.kind is Kind.PREDICATE:
        new, stretches = _new_signature(target, answer)
        for clause, token in mentions:
            assert token.phrase
            changes[clause] += reword(clause, token.phrase, stretches)
    else:
        new, written = _new_name(target, answer)
        for mention in mentions:
            changes[mention.clause].append(Replacement(_name_place(mention), written))
    if new == old:
        return {}
    _check_is_free(story, target, new)
    _check_nothing_is_hidden(story, old)
    edited = {clause: _apply(clause, replacements) for clause, replacements in changes.items()}
    _check_only_the_name_changes(edited, old, new)
    if old.kind is Kind.VARIABLE:
        _check_closures(story, target.mention.clause, edited[target.mention.clause], (old, new))
    edits: dict[Document, list[types.TextEdit]] = defaultdict(list)
    for clause, replacements in changes.items():
        edits[clause.document] += [types.TextEdit(clause.range(place), text) for place, text in sorted(replacements)]
    for document in edits:
        if os.path.exists(document.path) and not os.access(document.path, os.W_OK):
            raise Refused(f"{_shown(old)} is also in {document.path}, which is read-only")
    return edits


def _shown(symbol: Symbol) -> str:
    return _SIGILS[symbol.kind] + symbol.name if symbol.kind in _SIGILS else f"({symbol.name})"


def _where(clause: Clause) -> str:
    return f"{Path(clause.document.path).name}, line {clause.line + 1}"


def _check_renamable(symbol: Symbol) -> None:
    if symbol.kind is Kind.CLOSURE_PARAMETER:
        raise Refused("$_ is the parameter of its closure, and can have no other name")
    if symbol.kind is Kind.KEYWORD or (symbol.kind is Kind.PREDICATE and symbol.name in builtins.PUBLIC):
        raise Refused(f"({symbol.name}) is part of the language, and cannot be renamed")


def _interface_mark(mention: Mention) -> str:
    """The `<` or `>` of a parameter in an interface, which outlives a change of its name."""
    token, phrases = mention.token, mention.clause.scanned.phrases
    in_interface = token.kind is Kind.VARIABLE and any(phrase.role is Role.INTERFACE for phrase in phrases)
    return token.name[0] if in_interface and token.name[0] in "<>" else ""


def _name_place(mention: Mention) -> Place:
    place = mention.token.place
    return place._replace(start=place.start + 1 + len(_interface_mark(mention)))


def _scan_answer(target: Target, text: str) -> Clause | None:
    """None unless the text is one clause that parses, with no comment in it."""
    document = target.mention.clause.document.with_text(text)
    clause = document.clause_at(0)
    if len(document.lines) > 1 or any(token.kind is Kind.COMMENT for token in clause.scanned.tokens):
        return None
    return clause if _parse(clause, text) else None


def _new_signature(target: Target, answer: str) -> tuple[Symbol, list[str]]:
    """Also returns the words between its parameters."""
    text = answer.strip()
    if not text.startswith("("):
        text = f"({text})"
    clause = _scan_answer(target, text)
    head = clause.scanned.head if clause else None
    if clause is None or head is None or head.closer is None or head.closer.end < len(text):
        raise Refused(f"{text} is not the name of a predicate")
    assert target.mention.token.phrase
    wanted = len(target.mention.token.phrase.parameters)
    if len(head.parameters) != wanted:
        example = target.symbol.name
        raise Refused(f"the new name must have as many parameters as ({example}): write a $ for each of the {wanted}")
    if len(head.items) == wanted:
        raise Refused("the new name needs a word")
    return Symbol(Kind.PREDICATE, head.name), words_between_parameters(clause, head)


def _new_name(target: Target, answer: str) -> tuple[Symbol, str]:
    """Also returns the name as it is to be written. The answer may come with or without its $, # or @."""
    kind, mark = target.symbol.kind, _interface_mark(target.mention)
    written = answer.strip().removeprefix(_SIGILS[kind]).removeprefix(mark)
    value = _SIGILS[kind] + mark + written
    clause = _scan_answer(target, f"(style class {value})")
    tokens = clause.scanned.tokens[2:] if clause else []
    if not written or len(tokens) != 1 or tokens[0].place.end - tokens[0].place.start != len(value):
        raise Refused(f"{value} cannot be the name of {'an' if kind is Kind.OBJECT else 'a'} {kind.value}")
    if value == "$_":
        raise Refused("$_ is kept for the parameter of a closure")
    return Symbol(kind, tokens[0].name), written


def _check_is_free(story: Story, target: Target, new: Symbol) -> None:
    if new.kind is Kind.PREDICATE and (new.name in builtins.PUBLIC or new.name in SPECIAL):
        raise Refused(f"({new.name}) is part of the language; choose another name")
    rivals = [new]
    if new.kind is Kind.STYLE_CLASS:  # (body style $) does not tell upper case from lower
        others = (each for each in story.symbols() if each.kind is Kind.STYLE_CLASS and each != target.symbol)
        rivals = [each for each in others if each.name.lower() == new.name.lower()]
    for rival in rivals:
        for mention in story.mentions(Target(rival, target.mention)):
            raise Refused(f"there is already a {_shown(rival)}, in {_where(mention.clause)}")


def _check_nothing_is_hidden(story: Story, old: Symbol) -> None:
    """With a bracket missing, a phrase takes in words that are not its own, and so is not known by its name."""
    if old.kind not in (Kind.PREDICATE, Kind.STYLE_CLASS):
        return
    words = [word for word in old.name.split(" ") if word != "$"]
    for document in story.documents:
        for clause in document.clauses:
            if not clause.scanned.is_balanced and all(word in normalise(clause.text) for word in words):
                raise _syntax_error_in(clause)


def _syntax_error_in(clause: Clause) -> Refused:
    return Refused(f"first mend the syntax error in the rule at {_where(clause)}")


def _apply(clause: Clause, replacements: list[Replacement]) -> str:
    lines = clause.text.split("\n")
    for (line, start, end), text in sorted(replacements, reverse=True):
        lines[line] = lines[line][:start] + text + lines[line][end:]
    return "\n".join(lines)


def _parse(clause: Clause, text: str) -> tree.File | None:
    report = Report()
    file = parse("", normalise(text.removeprefix(BYTE_ORDER_MARK)), clause.document.separators, report)
    return None if report.has_errors else file


def _check_only_the_name_changes(edited: dict[Clause, str], old: Symbol, new: Symbol) -> None:
    """Asks the compiler's own parser, as a new name might run together with the text around it."""
    any_clause = next(iter(edited))
    before = _parse(any_clause, "\n".join(clause.text for clause in edited))
    if before is None:
        raise _syntax_error_in(next((clause for clause in edited if not _parse(clause, clause.text)), any_clause))
    after = _parse(any_clause, "\n".join(edited.values()))
    old_parts, new_parts = list(flatten(before.items)), list(flatten(after.items if after else ()))
    differences = {(one, other) for one, other in zip(old_parts, new_parts, strict=False) if one != other}
    if len(old_parts) != len(new_parts) or differences - {(old.name, new.name)}:
        raise Refused(f"{_shown(new)} would be read differently from {_shown(old)}; choose another name")


def _check_closures(story: Story, clause: Clause, new_text: str, variables: tuple[Symbol, Symbol]) -> None:
    """Closures that are written alike are one closure: they match each other, and share the state of a (select)."""
    pairs = zip(closures(_parse(clause, clause.text)), closures(_parse(clause, new_text)), strict=True)
    changed = [(old, new) for old, new in pairs if old != new]
    if not changed:
        return
    others = [other for document in story.documents for each in variables for other in document.clauses_with(each)]
    for other in others:
        if other == clause or "{" not in other.text:
            continue
        for theirs in closures(_parse(other, other.text)):
            for old, new in changed:
                is_told_apart = theirs.has_select or theirs.is_in_head or old.is_in_head
                if is_told_apart and theirs.parts in (old.parts, new.parts):
                    effect = "part this one from" if theirs.parts == old.parts else "join this one to"
                    reason = "closures that are written alike are one closure"
                    raise Refused(f"{reason}, and the new name would {effect} the one in {_where(other)}")
