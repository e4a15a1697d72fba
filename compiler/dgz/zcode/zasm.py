"""Reads libraries of hand-written Z-code.

    ; a comment
    constant PARAGRAPH 3
    global spacing PARAGRAPH            ; only needed for an initial value other than 0
    string GREETING "Hello"             ; for print_paddr
    table INPUT dynamic bytes 130       ; zeros; the size may be a constant
    table ORDER static words = 1 2 NAME ; the data may go on over the next lines; bytes may be "text"
    routine member item list | head     ; parameters, then the other locals, which start at 0
      next:
        jl list 0 ?~rfalse              ; ?label  ?~label  ?rtrue  ?~rfalse
        loadw HEAD list -> head         ; a name that is no local is a symbol: NAME, NAME+2, NAME-1
        call unify head item -> sp
        sub @heap 2 -> @heap            ; a global; numbers are 12, -1, 0x4000, 'c'
    if FEATURE                          ; or `if not FEATURE`; with `else`; may nest
        jump next
    end

Instructions are those of `Instr`. A definition is parsed only when something reaches it.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from typing import Final, NamedTuple

from dgz.zcode.errors import CodeError
from dgz.zcode.image import Datum, Image, Table
from dgz.zcode.instructions import (
    LOCALS,
    RETURN_FALSE,
    RETURN_TRUE,
    STACK,
    Code,
    Global,
    Instr,
    Label,
    Operand,
    Place,
    Routine,
    Symbol,
    Variable,
)
from dgz.zcode.opcodes import BY_REFERENCE, ENDS_FLOW, SHAPES
from dgz.zcode.reach import references
from dgzvm.formats.zscii import NEWLINE

_TOKEN: Final = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^\\]|\\.)'|;.*|[^\s;]+""")
_SYMBOL: Final = re.compile(r"(@?[A-Za-z_][\w.]*)([+-](?:0x[0-9A-Fa-f]+|\d+))?")
KINDS: Final = frozenset({"routine", "table", "constant", "global", "string"})

Condition = frozenset[tuple[str, bool]]  # features, and whether each must be on


class Line(NamedTuple):
    file: str
    number: int
    text: str

    def tokens(self) -> list[str]:
        if '"' not in self.text and "'" not in self.text:
            return self.text.partition(";")[0].split()
        return [token for token in _TOKEN.findall(self.text) if token[0] != ";"]

    def error(self, message: str) -> CodeError:
        return CodeError(f"{self.file}:{self.number}: {message}")


class Library:
    """The definitions in some sources, given as {file name: text}, for a program with the given features."""

    def __init__(self, sources: Mapping[str, str], features: Collection[str] = ()) -> None:
        self._definitions: dict[str, list[Line]] = {}
        for file, text in sources.items():
            self._index(_enabled_lines(file, text, features))

    def __contains__(self, name: str) -> bool:
        return name in self._definitions

    def __iter__(self) -> Iterator[str]:
        """The names that are defined. A global is called "@name"."""
        return iter(self._definitions)

    def routine(self, name: str) -> Routine:
        """A fresh copy, with its locals as they were declared."""
        return _RoutineParser(self._definitions[name]).parse()

    def supply(self, image: Image, wanted: Iterable[str] = ()) -> list[str]:
        """Adds what the image refers to but lacks, and so on. Returns the names that neither of them defines."""
        order = [image.main, *wanted, *image.routines, *image.tables, *image.constants]
        order = list(dict.fromkeys(order + ["@" + name for name in image.globals]))
        seen = set(order)
        missing = []
        for name in order:
            self._define(image, name)
            used = references(image, name)
            if used is None:
                missing.append(name)
            for other in used or ():
                if other not in seen:
                    seen.add(other)
                    order.append(other)
        return missing

    def _index(self, lines: Iterable[Line]) -> None:
        body: list[Line] | None = None
        for line in lines:
            words = line.text.split(None, 2)
            if words[0] in KINDS and len(words) > 1:
                name = words[1].partition(";")[0]
                if words[0] == "global":
                    name = "@" + name
                if name in self._definitions:
                    first = self._definitions[name][0]
                    raise line.error(f"{name} is already defined at {first.file}:{first.number}")
                body = self._definitions[name] = []
            if body is None:
                raise line.error("expected routine, table, constant, global or string")
            body.append(line)

    def _define(self, image: Image, name: str) -> None:
        lines = self._definitions.get(name)
        if lines is None or _is_defined(image, name):
            return
        head = lines[0]
        kind = head.tokens()[0]
        if kind == "routine":
            image.routines[name] = self.routine(name)
            return
        values = [token for line in lines for token in line.tokens()][2:]
        if kind == "table":
            image.tables[name] = self._table(image, name, values, head)
        elif kind == "global" and not values:
            image.globals[name[1:]] = 0
        elif len(values) != 1:
            raise head.error(f"a {kind} takes one value")
        elif kind == "string":
            image.strings[name] = _text(values[0], head)
        elif kind == "global":
            image.globals[name[1:]] = _datum(values[0], head)
        else:
            image.constants[name] = _datum(values[0], head)

    def _table(self, image: Image, name: str, tokens: list[str], line: Line) -> Table:
        data: list[Datum] = []
        match tokens:
            case ["dynamic" | "static", "words" | "bytes", "=", *values]:
                for value in values:
                    data += map(ord, _text(value, line)) if value[0] == '"' else [_datum(value, line)]
            case ["dynamic" | "static", "words" | "bytes", size]:
                data += [0] * self._number(image, _datum(size, line), line)
            case _:
                raise line.error("expected: table NAME dynamic|static words|bytes, then a size or = and the data")
        table = Table(name, data, "dynamic" if tokens[0] == "dynamic" else "static", "support tables")
        if tokens[1] == "bytes":
            numbers = [self._number(image, datum, line) for datum in data]
            if not all(-128 <= number < 256 for number in numbers):
                raise line.error("a value does not fit in a byte")
            table.data = bytes(number & 255 for number in numbers)
        return table

    def _number(self, image: Image, datum: Datum, line: Line) -> int:
        if isinstance(datum, int):
            return datum
        self._define(image, datum.name)
        if datum.name not in image.constants:
            raise line.error(f"{datum.name} is not a constant")
        return self._number(image, image.constants[datum.name], line) + datum.offset


def _is_defined(image: Image, name: str) -> bool:
    if name.startswith("@"):
        return name[1:] in image.globals
    return name in image.routines or name in image.tables or name in image.constants or name in image.strings


@cache
def conditional_lines(file: str, text: str) -> tuple[tuple[Line, Condition], ...]:
    """Each line but comments, `if`, `else` and `end`, with the condition under which it counts."""
    lines = []
    open_ifs: list[tuple[str, bool, Line]] = []
    condition: Condition = frozenset()
    for number, raw in enumerate(text.split("\n"), 1):
        stripped = raw.strip()
        if not stripped or stripped[0] == ";":
            continue
        line = Line(file, number, stripped)
        if not stripped.startswith(("if ", "else", "end")):
            lines.append((line, condition))
            continue
        match line.tokens():
            case ["if", "not", feature]:
                open_ifs.append((feature, False, line))
            case ["if", feature]:
                open_ifs.append((feature, True, line))
            case ["else" | "end" as word] if not open_ifs:
                raise line.error(f"{word} without if")
            case ["else"]:
                feature, is_on, _ = open_ifs.pop()
                open_ifs.append((feature, not is_on, line))
            case ["end"]:
                open_ifs.pop()
            case _:
                lines.append((line, condition))
        condition = frozenset((feature, is_on) for feature, is_on, _ in open_ifs)
    if open_ifs:
        raise open_ifs[-1][2].error("this has no end")
    return tuple(lines)


def _enabled_lines(file: str, text: str, features: Collection[str]) -> Iterator[Line]:
    for line, condition in conditional_lines(file, text):
        if not condition or all((feature in features) == is_on for feature, is_on in condition):
            yield line


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: "\n" if match[1] == "n" else match[1], text)


def _text(token: str, line: Line) -> str:
    if len(token) < 2 or token[0] != '"' or token[-1] != '"':
        raise line.error(f"expected text in double quotes, not {token}")
    return _unescape(token[1:-1])


def _datum(token: str, line: Line) -> Datum:
    if symbol := _SYMBOL.fullmatch(token):
        return Symbol(symbol[1], int(symbol[2] or "0", 0))
    if token[0] == token[-1] == "'" and len(character := _unescape(token[1:-1])) == 1:
        return NEWLINE if character == "\n" else ord(character)
    try:
        number = int(token, 0)
    except ValueError:
        raise line.error(f"cannot read {token}") from None
    if not -0x8000 <= number <= 0xFFFF:
        raise line.error(f"{token} does not fit in a word")
    return number


class _RoutineParser:
    def __init__(self, lines: list[Line]) -> None:
        self.head, *self.body = lines
        _, self.name, *declared = self.head.tokens()
        names = [name for name in declared if name != "|"]
        if len(names) > len(LOCALS) or len(set(names)) < len(names):
            raise self.head.error(f"a routine has at most {len(LOCALS)} locals, with different names")
        self.variables = dict(zip(names, LOCALS, strict=False)) | {"sp": STACK}
        self.labels = {"rtrue": RETURN_TRUE, "rfalse": RETURN_FALSE}

    def parse(self) -> Routine:
        lines = [(line, line.tokens()) for line in self.body]
        for line, tokens in lines:
            if tokens[0].endswith(":"):
                if tokens[0][:-1] in self.labels:
                    raise line.error(f"the label {tokens[0][:-1]} is already defined")
                self.labels[tokens[0][:-1]] = Label()
        code: Code = []
        for line, tokens in lines:
            if tokens[0].endswith(":"):
                code.append(self.labels[tokens.pop(0)[:-1]])
            if tokens:
                code.append(self._instruction(tokens, line))
        last = code[-1] if code else None
        if not isinstance(last, Instr) or last.op not in ENDS_FLOW | {"call"}:
            raise self.head.error(f"control runs off the end of {self.name}")
        if last.op == "call":
            code.append(Instr("unreachable"))
        return Routine(self.name, code, locals=len(self.variables) - 1)

    def _instruction(self, tokens: list[str], line: Line) -> Instr:
        op, *rest = tokens
        shape = SHAPES.get(op)
        if shape is None or op == "yield":
            raise line.error(f"there is no instruction {op}")
        if op in ("jump", "print", "print_ret"):
            if len(rest) != 1:
                raise line.error(f"{op} takes one operand")
            if op == "jump":
                return Instr(op, target=self._label(rest[0].removeprefix("?"), line))
            return Instr(op, text=_text(rest[0], line))
        instr = Instr(op)
        if rest and rest[-1][0] == "?":
            instr.when = not rest[-1].startswith("?~")
            instr.target = self._label(rest.pop().lstrip("?~"), line)
        if len(rest) > 1 and rest[-2] == "->":
            instr.store = self._place(rest[-1], line)
            del rest[-2:]
        instr.args = tuple(self._operand(token, line) for token in rest)
        if not shape.fewest <= len(rest) <= shape.most:
            raise line.error(f"{op} cannot take {len(rest)} operands")
        if shape.branches != (instr.target is not None):
            raise line.error(f"{op} {'needs a' if shape.branches else 'takes no'} ?label")
        if shape.stores is not None and shape.stores != (instr.store is not None):
            raise line.error(f"{op} {'needs a' if shape.stores else 'takes no'} -> variable")
        if op in BY_REFERENCE:
            return _as_move(instr, self._place(rest[0], line))
        if op == "push":
            return Instr("move", instr.args, STACK)
        return Instr("call", instr.args, instr.store) if op.startswith("call_") else instr

    def _label(self, name: str, line: Line) -> Label:
        if name not in self.labels:
            raise line.error(f"there is no label {name} in {self.name}")
        return self.labels[name]

    def _operand(self, token: str, line: Line) -> Operand:
        if token in self.variables:
            return self.variables[token]
        return Global(token[1:]) if token[0] == "@" else _datum(token, line)

    def _place(self, token: str, line: Line) -> Place:
        place = self._operand(token, line)
        if not isinstance(place, Variable | Global):
            raise line.error(f"{token} is not a variable")
        return place


def _as_move(instr: Instr, variable: Place) -> Instr:
    """Turns store, load and pull into moves, except where they work on the top of the stack in place."""
    if variable is not STACK:
        if instr.op == "store":
            return Instr("move", instr.args[1:], variable)
        if instr.op == "load":
            return Instr("move", instr.args, instr.store)
        if instr.op == "pull":
            return Instr("move", (STACK,), variable)
    return instr
