"""The code around a counted call: in line, or smaller and slower, in two routines for each level of a pooled stack."""

from __future__ import annotations

from typing import Final, NamedTuple

from dgz.codegen.abi import support
from dgz.codegen.abi.callees import Result, made_to_order
from dgz.codegen.abi.symbols import CHARGED, UNWINDING
from dgz.codegen.passes.stack_bound import DRIVER_WORDS, FROTZ_FRAME, Charge
from dgz.zcode.image import Image
from dgz.zcode.instructions import LOCALS, STACK, Code, Global, Instr, Label, Operand, Routine, Symbol

CLOSER_WORDS: Final = FROTZ_FRAME + 2  # the frame of the routine that ends a counted call, which calls `drive`


class Counting(NamedTuple):
    """What a way of counting calls costs."""

    call_bytes: int
    driver_words: int  # the frames between a caller and its callee, once their call has been deferred


IN_LINE: Final = Counting(40, DRIVER_WORDS)
BY_ROUTINES: Final = Counting(10, DRIVER_WORDS + CLOSER_WORDS)


class Counted(NamedTuple):
    code: Code  # in place of the call
    cold: Code


class Level(NamedTuple):
    """The groups of one level share a counter of their open calls."""

    number: int
    needs_counter: bool = True  # the outermost level of a pooled stack can tell by the total whether a call is open

    @property
    def counter(self) -> Global:
        return Global(f"depth_{self.number}") if self.needs_counter else CHARGED

    def step(self, op: str) -> Code:
        return [Instr(op, (self.counter,))] if self.needs_counter else []


def if_unwinding(target: Label) -> Instr:
    return Instr("jz", (UNWINDING,), target=target, when=False)


def counted_in_line(call: Instr, save: Label, level: Level, bound: Charge | int) -> Counted:
    """`bound` is the call's charge, or else the most calls that may be open."""
    too_deep, returned, unwound = Label(), Label(), Label()
    closing = level.step("dec")
    if isinstance(bound, Charge):
        words = bound.words
        check = [*level.step("inc"), _charge("add", words), Instr("jg", (CHARGED, bound.ceiling), target=too_deep)]
        closing.append(_charge("sub", words))
    else:
        words = 0
        check = [Instr("inc_chk", (level.counter, bound), target=too_deep)]
    # `defer` has stored a result too. On the stack, that must be taken off again.
    stale_result = [STACK] if call.store is STACK else []
    cold: Code = [
        too_deep,
        support.DEFER.call(*call.args, store=call.store),
        Instr("jump", target=returned),
        unwound,
        Instr("jz", (level.counter,), target=save, when=False),
        *level.step("inc"),
        support.DRIVE.call(words, *stale_result, store=call.store),
        Instr("jump", target=returned),
    ]
    return Counted([*check, call, returned, *closing, if_unwinding(unwound)], cold)


def counted_by_routines(call: Instr, level: Level, charge: Charge, image: Image) -> Code:
    """If `unwinding` is set afterwards, the caller must return, and first save its frame if it has more to do."""
    opener = made_to_order(f"open counted call {level.number}", 3, Result.VALUE)
    if opener.name not in image.routines:
        image.routines[opener.name] = _opener(opener.name, level)
    closer = f"close counted call {level.number}"
    if closer not in image.routines:
        image.routines[closer] = _closer(closer, level)
    routine, *args = call.args
    result = [] if call.store is None else [call.store]
    return [
        opener.call(routine, charge.words, charge.ceiling, store=STACK),
        call.with_operands((STACK, *args), call.store),
        Instr("call", (Symbol(closer), charge.words, *result), call.store),
    ]


def _opener(name: str, level: Level) -> Routine:
    """It returns the routine that it is given, or one that defers the call to that."""
    routine, words, ceiling = LOCALS[:3]
    too_deep = Label()
    code: Code = [
        *level.step("inc"),
        _charge("add", words),
        Instr("jg", (CHARGED, ceiling), target=too_deep),
        Instr("ret", (routine,)),
        too_deep,
        support.CHOOSE_TO_DEFER.call(routine, store=STACK),
        Instr("ret_popped"),
    ]
    return Routine(name, code, locals=3)


def _closer(name: str, level: Level) -> Routine:
    """It returns the result of the call, after driving that to its end if it is the outermost one."""
    words, result = LOCALS[:2]
    returned, done = Label(), Label()
    code: Code = [
        returned,
        *level.step("dec"),
        _charge("sub", words),
        Instr("jz", (UNWINDING,), target=done),
        Instr("jz", (level.counter,), target=done, when=False),
        *level.step("inc"),
        _charge("add", CLOSER_WORDS),
        support.DRIVE.call(words, store=result),
        _charge("sub", CLOSER_WORDS),
        Instr("jump", target=returned),
        done,
        Instr("ret", (result,)),
    ]
    return Routine(name, code, locals=2)


def _charge(op: str, words: Operand) -> Instr:
    return Instr(op, (CHARGED, words), CHARGED)
