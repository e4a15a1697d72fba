"""Tables as routines, for a story that has no addressable memory to spare for them."""

from collections.abc import Mapping, Sequence
from typing import Final

from dgz.codegen.abi import support
from dgz.codegen.abi.callees import define
from dgz.zcode.image import Image
from dgz.zcode.instructions import LOCALS, STACK, Code, Instr, Label, Operand, Symbol

_KEY: Final = LOCALS[0]
_MOST_COMPARED: Final = 6  # in a row; beyond that the cases are halved first
_OBJECTS_AT_ONCE: Final = 6  # what prepend_objects takes


def define_object_names(image: Image, names: Sequence[str]) -> None:
    """It takes the place of the support routine that reads OBJECT_NAMES."""
    cases: list[tuple[int, Code]] = [
        (number, [Instr("print", text=image.charset.approximate(name)), Instr("rtrue")])
        for number, name in enumerate(names, 1)
    ]
    define(image, "print_object_name", _search(cases, Instr("rtrue")), parameters=1)


def define_column(image: Image, name: str, values: Sequence[int]) -> Symbol:
    cases: list[tuple[int, Code]] = [(index, [Instr("ret", (value,))]) for index, value in enumerate(values)]
    return Symbol(define(image, name, _search(cases, Instr("rfalse")), parameters=1).name)


def define_word_map(image: Image, name: str, objects_of: Mapping[int, Sequence[int] | None], always: int) -> Symbol:
    """Given a word, the routine returns its candidates, or 0 for too many. A lone object is not yet put on `always`."""
    cases = [(word, _candidates(objects_of[word], always)) for word in sorted(objects_of)]
    return Symbol(define(image, name, _search(cases, Instr("ret", (always,))), parameters=1).name)


def _candidates(objects: Sequence[int] | None, always: int) -> Code:
    if objects is None:
        return [Instr("rfalse")]
    if len(objects) == 1:
        return [Instr("ret", (objects[0],))]
    code: Code = []
    tail: Operand = always
    backwards = objects[::-1]
    for start in range(0, len(objects), _OBJECTS_AT_ONCE):
        code.append(support.PREPEND_OBJECTS.call(tail, *backwards[start : start + _OBJECTS_AT_ONCE], store=STACK))
        tail = STACK
    return [*code, Instr("ret_popped")]


def _search(cases: list[tuple[int, Code]], default: Instr) -> Code:
    """The cases are in order, and each returns."""
    if len(cases) > _MOST_COMPARED:
        middle, upper = len(cases) // 2, Label()
        halving = Instr("jl", (_KEY, cases[middle][0]), target=upper, when=False)
        return [halving, *_search(cases[:middle], default), upper, *_search(cases[middle:], default)]
    code: Code = []
    for key, body in cases:
        other = Label()
        code += [Instr("je", (_KEY, key), target=other, when=False), *body, other]
    return [*code, default]
