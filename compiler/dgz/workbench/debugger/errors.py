"""Run-time errors, in the words and with the numbers that dgdebug has for them."""

from typing import NamedTuple

from dgz.diagnostics import Span
from dgz.evaluate.pauses import Pause
from dgz.evaluate.values import Object
from dgz.language.runtime_errors import ErrorCode
from dgz.program import model
from dgz.program.model import Kind
from dgz.workbench.debugger.output.spelling import phrase, spell


class Complaint(NamedTuple):
    code: int
    text: str = ""
    span: Span | None = None


def complaint_about(error: Pause) -> Complaint:
    place, goal = error.place, error.place.goal
    if error.code == ErrorCode.HEAP_FULL:
        return Complaint(error.code, "Env stack overflow (perhaps infinite recursion).")
    if error.code == ErrorCode.AUX_HEAP_FULL:
        return Complaint(error.code, "Aux stack overflow (perhaps infinite recursion).")
    if not isinstance(goal, model.Now) or error.code == ErrorCode.INVALID_OUTPUT_STATE:
        return Complaint(error.code)
    name = phrase(goal.predicate.name, "$" * goal.predicate.arity)
    if error.code != ErrorCode.OBJECT_EXPECTED:
        what = "an unbound value" if error.code == ErrorCode.BOUND_VALUE_EXPECTED else "a value that is too large"
        return Complaint(ErrorCode.INVALID_DYNAMIC_OPERATION, f"Attempting to set {name} to {what}.")
    assert goal.args[0] is not None
    if type(child := place.value(goal.args[0])) is Object:
        text = f"Attempting to set the parent of {spell(child)} to a non-object."
        return Complaint(ErrorCode.INVALID_DYNAMIC_OPERATION, text)
    what = "flag" if goal.predicate.kind is Kind.OBJECT_FLAG else "variable"
    return Complaint(error.code, f"Attempting to set per-object {what} {name} for non-object.", goal.span)
