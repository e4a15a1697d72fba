"""Z-code before assembly: routines of instructions whose operands may still be temporaries and symbols."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Final, NamedTuple, final


class Temp:
    """A variable of one routine that has no local yet. Temporaries are compared by identity.

    One that is read before it is written reads 0, unless it is a parameter that the caller supplied.
    """

    __slots__ = ("bit",)

    bit: int  # its place in sets of variables; given by `liveness.number_temps`


class Variable:
    """The stack or a local. There is one instance of each, so they are compared by identity too."""

    __slots__ = ("bit", "number")

    def __init__(self, number: int) -> None:
        self.number = number
        self.bit = 1 << (number - 1) if number else 0  # the stack is in no set


class Global(NamedTuple):
    """A global variable; the linker numbers the ones that are used."""

    name: str


class Symbol(NamedTuple):
    """A number known at link time, plus an offset, modulo 65536.

    It names a routine or string (its packed address), a table (its byte address) or a constant.
    """

    name: str
    offset: int = 0


# Final, so that mypy follows `type(item) is Label`, which the passes' inner loops prefer to the slower isinstance.
@final
class Label:
    __slots__ = ()


STACK: Final = Variable(0)
LOCALS: Final = tuple(Variable(number) for number in range(1, 16))
RETURN_FALSE: Final = Label()
RETURN_TRUE: Final = Label()

Place = Temp | Variable | Global
Operand = int | Symbol | Place


class Heat(NamedTuple):
    """How often an instruction runs."""

    runs: float  # in an average turn
    share: float  # of the turns, in which it runs at all


@final
class Instr:
    """One instruction, named as in the Standard, or one of these pseudo-instructions.

    - "call" stands for all eight call opcodes; `args[0]` is the routine, and `store` may be None.
    - "move" copies `args[0]` to `store`; it becomes store, push, pull or nothing.
    - "inc", "dec", "inc_chk" and "dec_chk" take the variable itself as `args[0]`, which they read and write.
    - "jump" has its label in `target`. Any target may be RETURN_FALSE or RETURN_TRUE, and at any distance.
    - "print" and "print_ret" carry Unicode `text`.
    - "yield" leaves the routine with `args[0]`, to come back at `target` with the variables as they were.
      Optimisation and allocation treat it as an opaque jump; its producer expands it before linking.
    - "unreachable" takes no bytes. It follows a call that never returns.

    Passes never change what an instruction says in place, so one may stand in several places.

    A branch is taken when the condition equals `when`. `note` belongs to the producer. Passes keep it, and
    never merge instructions whose notes differ. `origin` is the producer's too: passes keep it where they
    can but ignore it otherwise, and the linker reports it by address. `heat` is given just before shrinking,
    and is kept likewise. An instruction without any counts as hot as its neighbours.
    """

    __slots__ = ("args", "heat", "note", "op", "origin", "store", "target", "text", "when")

    def __init__(
        self,
        op: str,
        args: tuple[Operand, ...] = (),
        store: Place | None = None,
        target: Label | None = None,
        when: bool = True,
        text: str = "",
        note: object = None,
        origin: object = None,
        heat: Heat | None = None,
    ) -> None:
        self.op = op
        self.args = args
        self.store = store
        self.target = target
        self.when = when
        self.text = text
        self.note = note
        self.origin = origin
        self.heat = heat

    def with_operands(self, args: tuple[Operand, ...], store: Place | None) -> Instr:
        return Instr(self.op, args, store, self.target, self.when, self.text, self.note, self.origin, self.heat)

    def with_target(self, target: Label, when: bool) -> Instr:
        return Instr(self.op, self.args, self.store, target, when, self.text, self.note, self.origin, self.heat)

    def with_heat(self, heat: Heat | None) -> Instr:
        return Instr(self.op, self.args, self.store, self.target, self.when, self.text, self.note, self.origin, heat)


Code = list[Instr | Label]


def callee(instr: Instr) -> str | None:
    """The routine that an instruction calls by name, if any."""
    if instr.op == "call" and type(instr.args[0]) is Symbol:
        return instr.args[0].name
    return None


@dataclass(eq=False, slots=True)
class Routine:
    name: str
    code: list[Instr | Label]
    params: list[Temp] = field(default_factory=list)  # at most 7; allocation puts them in the first locals
    locals: int = 0  # set by allocation, after which `code` has no Temp
    hosts: list[str] = field(default_factory=list)  # other routines, into whose code it branches
