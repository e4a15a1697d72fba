"""The goals that print a trace, for a program that can reach (trace on)."""

from __future__ import annotations

import re
from typing import Final

from dgz.diagnostics import Span
from dgz.language import builtins
from dgz.program import model
from dgz.program.model import Body, Builtin, Kind, Predicate, Query, Term, Text
from dgz.program.terms import variable
from dgz.resolve.draft import Call
from dgz.syntax.limits import MAX_NUMBER

_UNTRACED: Final = frozenset({builtins.LINE, builtins.PAR, builtins.JUST, builtins.GET_INPUT})
_TYPE_TESTS: Final = frozenset(
    {
        builtins.IS_NUMBER,
        builtins.IS_EMPTY,
        builtins.IS_NONEMPTY,
        builtins.IS_LIST,
        builtins.IS_WORD,
        builtins.IS_UNKNOWN_WORD,
    }
)


def is_traced(call: Call) -> bool:
    """Like dialogc's, a trace leaves out the simple tests when they are negated."""
    procedure = call.procedure
    if not call.live or call.slashes or procedure.name in _UNTRACED:
        return False
    if procedure.kind is Kind.OBJECT_FLAG or procedure.members is not None or procedure.name == builtins.OBJECT:
        return not call.negated or call.may_be_unbound(0)
    return not call.negated or (procedure.kind is not Kind.GLOBAL_FLAG and procedure.name not in _TYPE_TESTS)


class Tracer:
    """Each trace point is two queries, to predicates that test the flag, which keeps the story small."""

    def __init__(self) -> None:
        self.flag = Predicate("(tracing)", 0, Kind.GLOBAL_FLAG)
        self._printers: dict[str, Predicate] = {}

    @property
    def predicates(self) -> list[Predicate]:
        return [self.flag, *self._printers.values()]

    def point(self, event: str, name: str, args: tuple[Term, ...], span: Span) -> Body:
        phrase = self._printer(f"(trace {event}) {name}", len(args), _phrase(event, name, span), span)
        if span.line > MAX_NUMBER:
            where = Text(f") at {span.path}:{span.line}", (), False, True, traced=True)
            place = self._printer(f"(trace line) {span.path}:{span.line}", 0, (where, _line(span)), span)
            return Query(phrase, args, False, span), Query(place, (), False, span)
        ending = Text(f") at {span.path}:", (), False, False, traced=True), _value(0, span), _line(span)
        place = self._printer(f"(trace file) {span.path} $", 1, ending, span)
        return Query(phrase, args, False, span), Query(place, (model.Number(span.line),), False, span)

    def _printer(self, name: str, arity: int, body: Body, span: Span) -> Predicate:
        if name not in self._printers:
            guarded = model.If((Query(self.flag, (), False, span),), body, ())
            rule = model.Rule(tuple(map(variable, range(arity))), (guarded,), [""] * arity, span)
            self._printers[name] = Predicate(name, arity, rules=[rule])
        return self._printers[name]


def _phrase(event: str, name: str, span: Span) -> Body:
    goals: list[model.Goal] = [_line(span), Text(f"{event} (", (), True, False, traced=True)]
    for index, words in enumerate(re.split(r"(?<!\\)\$", name)):
        if index:
            goals.append(_value(index - 1, span))
        if text := re.sub(r"\\(.)", r"\1", words.strip(" ")):
            goals.append(Text(text, (), True, True, traced=True))
    return tuple(goals)


def _value(index: int, span: Span) -> Builtin:
    return Builtin(builtins.TRACE_VALUE, (variable(index),), False, span)


def _line(span: Span) -> Builtin:
    return Builtin(builtins.TRACE_LINE, (), False, span)
