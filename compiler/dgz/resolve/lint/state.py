"""Warns of dynamic predicates that cannot be what the author meant."""

from dgz.diagnostics import Label, Report, fixes
from dgz.diagnostics.suggest import MAX_SEARCHES, nearest
from dgz.program.model import Kind, Object, Var
from dgz.resolve.draft import Procedure, Procedures


def check_state(procedures: Procedures, report: Report) -> set[str]:
    """Returns the names that it suggested."""
    unqueried = []
    for procedure in procedures.values():
        if procedure.kind is Kind.OBJECT_FLAG:
            _check_flag(procedure, report)
        changed_once = len(procedure.updates) == 1 and procedure.queried_at == [procedure.updates[0].span]
        if changed_once and not procedure.builtin and not procedure.interface and not procedure.rules:
            unqueried.append(procedure)
    return {meant for each in unqueried[:MAX_SEARCHES] if (meant := _suggest(each, procedures, report))}


def _check_flag(procedure: Procedure, report: Report) -> None:
    uses = [(rule.head[0], rule.span) for rule in procedure.rules]
    uses += [(update.args[0], update.span) for update in procedure.updates if update.truth and update.args[0]]
    for value, span in uses:
        if not isinstance(value, Object | Var):
            elsewhere = procedure.dynamic_at if procedure.dynamic_at != span else None
            report.warning(
                f"({procedure.name}) is a per-object flag, and this is not an object",
                span,
                f"to keep any value in it, declare (global variable ({procedure.name}))",
                (Label(elsewhere, "this (now) makes it a flag"),) if elsewhere else (),
            )
            return


def _suggest(procedure: Procedure, procedures: Procedures, report: Report) -> str | None:
    """A story may well keep state that it never asks about, so only a likely slip gets a message."""
    update = procedure.updates[0]
    others = (name for name, other in procedures.items() if len(other.queried_at) > len(other.updates))
    meant = nearest(procedure.name, others, most_slips=1)
    if meant:
        # If another (now) makes the change that was meant, the story can work in spite of this one.
        made_elsewhere = any(other.truth == update.truth for other in procedures[meant].updates)
        say = report.note if made_elsewhere else report.warning
        message = f"({procedure.name}) is changed here, but never queried"
        say(message, update.span, f"did you mean ({meant})?", fixes=fixes.reword(procedure.name, meant, [update.span]))
    return meant
