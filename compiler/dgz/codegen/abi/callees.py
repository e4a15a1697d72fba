"""Describes routines that generated code calls, so that each call can be checked as it is made."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache

from dgz.ir.effects import SideEffect
from dgz.zcode.errors import CodeError
from dgz.zcode.image import Image
from dgz.zcode.instructions import Code, Instr, Operand, Place, Routine, Symbol


class Result(Enum):
    NOTHING = auto()  # it always succeeds
    TRUTH = auto()
    VALUE = auto()  # or 0 for failure, if it can fail
    NEVER = auto()  # it does not return


class Spacing(Enum):
    """What a routine does to the state that spacing.zasm describes."""

    UNCHANGED = auto()
    AS_CODED = auto()  # the analysis in passes/spacing follows its code; for the others it could not
    BEGINS_TEXT = auto()  # it prints what is owed, for the `print` that follows
    PRINTS_TEXT = auto()  # afterwards a space is owed
    PRINTS_VALUE = auto()  # afterwards a space is owed, unless the value was an opening bracket
    ENDS_LINE = auto()
    CANCELS_SPACE = auto()
    STARTS_AFRESH = auto()  # its caller never sees what it did


class StatusBar(Enum):
    UNCHANGED = auto()
    OPENS = auto()
    CLOSES = auto()


_symbol = cache(Symbol)  # all calls share one for each routine


@dataclass(frozen=True, eq=False, slots=True, kw_only=True)
class Callee:
    name: str
    argument_counts: Collection[int]
    result: Result

    def call(self, *args: Operand, store: Place | None = None) -> Instr:
        """The Z-machine would quietly pass 0 for a missing argument, so this refuses a call that does not fit."""
        if len(args) not in self.argument_counts:
            counts = " or ".join(map(str, self.argument_counts))
            raise CodeError(f"a call to {self.name} has {len(args)} arguments, but it takes {counts}")
        if store is not None and self.result in (Result.NOTHING, Result.NEVER):
            raise CodeError(f"a call to {self.name} wants a result, but it has none")
        return Instr("call", (_symbol(self.name), *args), store)


@dataclass(frozen=True, eq=False, slots=True, kw_only=True)
class SupportRoutine(Callee):
    """A routine of the library in codegen/lib."""

    parameters: tuple[str, ...]
    effects: SideEffect  # ALLOCATES if it may move the top of the heap, BINDS if that of the trail
    fails_cleanly: bool  # a call that fails has neither effect
    spacing: Spacing
    line_breaks: str  # all that it prints after text in the main window, if that is only line breaks
    status_bar: StatusBar


def made_to_order(name: str, parameters: int, result: Result = Result.NOTHING) -> Callee:
    """Describes a small routine that the compiler writes for one story."""
    return Callee(name=name, argument_counts=(parameters,), result=result)


def define(image: Image, name: str, body: Code, *, parameters: int = 0, other_locals: int = 0) -> Callee:
    """Adds a routine that runs `body` and returns true, unless there is one of that name. It needs no allocation."""
    if name not in image.routines:
        image.routines[name] = Routine(name, [*body, Instr("rtrue")], locals=parameters + other_locals)
    return made_to_order(name, parameters)
