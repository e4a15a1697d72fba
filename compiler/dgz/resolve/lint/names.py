"""Warns of predicates and objects whose names look like slips."""

from __future__ import annotations

import re
from collections.abc import Container
from typing import Final

from dgz.diagnostics import Edit, Fix, Label, Report, Span, fixes
from dgz.diagnostics.suggest import MAX_SEARCHES, nearest
from dgz.language import builtins
from dgz.program.model import Kind
from dgz.resolve.draft import Procedure, Procedures
from dgz.syntax import tree
from dgz.syntax.keywords import SPECIAL
from dgz.syntax.reader import SourceFile

_UNDEFINED_HELP: Final = "give it a rule, or an (interface) if it is meant to have none"


def check_predicates(procedures: Procedures, excused: set[str], objects: Container[str], report: Report) -> None:
    """`excused` names those that another message already explains."""
    own = [
        procedure
        for name, procedure in procedures.items()
        if not procedure.builtin and name not in SPECIAL and name not in excused and not procedure.interface
    ]
    undefined = [procedure for procedure in own if procedure.queried_at and not _is_defined(procedure)]
    unused = {procedure.name: procedure for procedure in own if procedure.rules and not procedure.queried_at}
    if not unused and not excused and not procedures[builtins.ENTRY].rules:
        report.warning("the story does nothing", help=f"it starts by querying ({builtins.ENTRY}), so give that a rule")
    if not undefined and not unused:
        return
    known = [name for name, procedure in procedures.items() if _is_defined(procedure) or procedure.interface]
    candidates = [*unused, *known, *sorted(builtins.PUBLIC | SPECIAL)]
    for procedure in undefined:
        if report.is_full("warning"):
            return
        message = f"({procedure.name}) has no rules, so this query always fails"
        if _lacks_number_sign(message, procedure.name, procedure.queried_at, known, objects, report):
            continue
        meant = _meant(procedure.name, candidates)
        related: tuple[Label, ...] = ()
        if meant in unused:
            related = (Label(unused.pop(meant).rules[0].span, f"({meant}) is defined here, and never queried"),)
        help = f"did you mean ({meant})?" if meant else _UNDEFINED_HELP
        offers = fixes.reword(procedure.name, meant, procedure.queried_at)
        if procedure.arity == 0:
            offers += _print_parentheses(procedure.queried_at[0], report)
        if not meant and procedure.arity == 0:
            help += "; to print parentheses, write \\( and \\)"
        report.warning(message, procedure.queried_at[0], help, related, offers)
    queried = [name for name, procedure in procedures.items() if procedure.queried_at] + sorted(builtins.HOOKS)
    for name, procedure in unused.items():
        if report.is_full("warning"):
            return
        message = f"({name}) has a rule, but is never queried"
        if _lacks_number_sign(message, name, [rule.span for rule in procedure.rules], known, objects, report):
            continue
        meant = _meant(name, queried)
        help = f"did you mean ({meant})?" if meant else "remove it, or declare an (interface) if it is for later use"
        first = procedure.rules[0].span
        offers = fixes.reword(name, meant, (rule.span for rule in procedure.rules))
        offers += fixes.insert_before("Declare an interface", first._replace(column=1), f"(interface ({name}))\n")
        report.warning(message, first, help, fixes=offers)


def _lacks_number_sign(
    message: str, name: str, uses: list[Span], known: list[str], objects: Container[str], report: Report
) -> bool:
    """Gives the warning, if a word of the signature names an object and a known predicate has a parameter there."""
    words = name.split(" ")
    for index, word in enumerate(words):
        meant = " ".join([*words[:index], "$", *words[index + 1 :]])
        if word in objects and meant in known and len(words) > 1:
            edits = []
            for span in dict.fromkeys(uses):
                if found := re.search(rf"(?<=[(\s]){re.escape(word)}(?=[)\s])", report.text_at(span)):
                    edits.append(Edit(span._replace(column=span.column + found.start(), length=0), "#"))
            offers = [Fix(f"Change to #{word}", tuple(edits))] if edits else []
            help = f"did you mean ({meant})? The object is written #{word}"
            report.warning(message, uses[0], help, fixes=offers)
            return True
    return False


def _print_parentheses(query: Span, report: Report) -> list[Fix]:
    written = report.text_at(query)
    if not written.startswith("(") or not written.endswith(")") or query.column == 1:
        return []
    return [Fix("Print it, with its parentheses", (Edit(query, f"\\{written[:-1]}\\)"),))]


def _is_defined(procedure: Procedure) -> bool:
    return bool(procedure.rules or procedure.access) or procedure.kind is not Kind.RULES


def _meant(name: str, candidates: list[str]) -> str | None:
    """A near spelling, or else the same words with a parameter more or less, as when a `$` or `#` is forgotten."""
    if found := nearest(name, candidates):
        return found
    words = name.split(" ")
    bare = [word for word in words if word != "$"]
    for candidate in candidates:
        other = candidate.split(" ")
        if candidate != name and [word for word in other if word != "$"] == bare:
            return candidate
        if len(other) == len(words) > 1:
            differing = [theirs for ours, theirs in zip(words, other, strict=True) if ours != theirs]
            words_in_common = len(other) - other.count("$")
            if differing == ["$"] and words_in_common >= (2 if len(other) > 2 else 1):
                return candidate
    return None


def check_topics(files: list[SourceFile], only_slips: bool, report: Report) -> None:
    topics = {item.name: item for file in files for item in file.tree.items if isinstance(item, tree.Mention)}
    seen = set(topics)
    for file in files:
        for mention in file.tree.objects:
            if mention.name in seen or len(seen) > len(topics) + MAX_SEARCHES:
                continue
            seen.add(mention.name)
            help = f"put #{mention.name} on a line of its own, or build with --no-warn-not-topic"
            related: tuple[Label, ...] = ()
            offers: list[Fix] = []
            if meant := nearest(mention.name, topics):
                offers = fixes.replace_with(f"#{meant}", mention.span)
                help, related = f"did you mean #{meant}?", (Label(topics[meant].span, f"#{meant} is declared here"),)
            elif only_slips:
                continue
            elif mention.name[0].isdigit():
                help = f"to print a number sign, write \\#{mention.name}"
                offers = fixes.escape("#", mention.span)
            message = f"the object #{mention.name} is never declared as a topic"
            report.warning(message, mention.span, help, related, offers)
