"""Prints the IR, for people.

Slots are v0, v1 and so on, and a type stands in angle brackets. A line that begins with `test` may fail, and one
with `each` leaves a choice.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath
from typing import Final, assert_never

from dgz.ir import nodes, types
from dgz.ir.module import Module
from dgz.ir.nodes import Demand
from dgz.ir.operands import Constant, Operand, Slot
from dgz.program import model

_INDENT: Final = "  "
_CALLS: Final = {Demand.FIRST: "call", Demand.EACH: "each call", Demand.ALL: "exhaust call"}


def dump(module: Module, only: str | None = None) -> str:
    """Every variant, or those of the predicate that `only` names, as in "reverse $ $"."""
    chosen = [variant for variant in module.variants if only in (None, variant.predicate.name)]
    return "\n".join("\n".join(variant_lines(variant, module.object_names)) + "\n" for variant in chosen)


def signature(variant: nodes.Variant) -> str:
    """The predicate, with what is known of each argument in place of its `$`."""
    inputs = [_type(type) for type in variant.input_types]
    outputs = [f"<out: {types.describe(type)}>" for type in variant.output_types]
    return _query(variant, inputs, outputs)


def variant_lines(variant: nodes.Variant, object_names: Sequence[str]) -> list[str]:
    """A heading, and then the body."""
    printer = _Printer(object_names)
    heading = [signature(variant), variant.demand.value]
    if variant.never_fails:
        heading.append("never fails")
    lines = [", ".join(heading) + ":"]
    if variant.params:
        lines.append(f"{_INDENT}take {printer.operands(variant.params)}")
    return [*lines, *printer.block(variant.body, _INDENT)]


def _type(type: types.Type) -> str:
    return f"<{types.describe(type)}>"


def _query(variant: nodes.Variant, inputs: Iterable[str], outputs: Iterable[str]) -> str:
    next_input, next_output = iter(inputs), iter(outputs)
    args = [next(next_output if is_output else next_input, "$") for is_output in variant.is_output]
    return _filled_in(variant.predicate.name, args)


def _filled_in(name: str, args: Iterable[str]) -> str:
    """A predicate that the compiler has made may have more or fewer arguments than its name has places."""
    remaining = iter(args)
    words = [next(remaining, "$") if word == "$" else word for word in name.split()]
    return f"({' '.join([*words, *remaining])})"


class _Printer:
    def __init__(self, object_names: Sequence[str]) -> None:
        self._object_names = object_names
        self._slot_numbers: dict[Slot, int] = {}

    def block(self, block: nodes.Block, indent: str) -> Iterator[str]:
        for node in block:
            for part in self._parts(node):
                if isinstance(part, str):
                    yield indent + part
                else:
                    yield from self.block(part, indent + _INDENT)

    def operands(self, operands: Iterable[Operand | None]) -> str:
        return " ".join(map(self._operand, operands))

    def _operand(self, operand: Operand | None) -> str:
        if operand is None:
            return "$"
        if isinstance(operand, Slot):
            return f"v{self._slot_numbers.setdefault(operand, len(self._slot_numbers))}"
        if operand.parts:
            return self._list([], operand)
        match operand.atom:
            case model.Number(value):
                return str(value)
            case model.Object(number):
                return "#" + self._object_names[number - 1]
            case model.Word(text):
                return "@" + (text if text.isprintable() else repr(text))
            case model.Nil():
                return "[]"
            case None:
                return "$"

    def _list(self, first_items: Iterable[Operand | None], tail: Operand) -> str:
        items = list(first_items)
        while isinstance(tail, Constant) and tail.parts:
            head, tail = tail.parts
            items.append(head)
        if isinstance(tail, Constant) and tail.type == types.NIL:
            return f"[{self.operands(items)}]"
        return f"[{self.operands(items)} | {self._operand(tail)}]"

    def _goal(self, name: str, *args: Operand | None) -> str:
        return _filled_in(name, [self._operand(arg) for arg in args if arg is not None])

    def _parts(self, node: nodes.Node) -> Iterable[str | nodes.Block]:
        """The lines of an operation, and the blocks between them."""
        if isinstance(node, nodes.TermNode):
            return [self._term(node)]
        if isinstance(node, nodes.TestNode):
            return [self._test(node)]
        if isinstance(node, nodes.StateNode):
            return [self._state(node)]
        if isinstance(node, nodes.GeneratorNode):
            return [self._generator(node)]
        if isinstance(node, nodes.ControlNode):
            return self._control(node)
        if isinstance(node, nodes.CompoundNode):
            return self._compound(node)
        return [self._output(node)]

    def _assignment(self, node: nodes.Node, value: str) -> str:
        line = f"{self.operands(node.writes())} = {value}" if node.writes() else value
        return f"test {line}" if node.can_fail() else line

    def _term(self, node: nodes.TermNode) -> str:
        match node:
            case nodes.Move():
                value = self._operand(node.source)
            case nodes.Deref():
                value = f"deref {self._operand(node.source)}"
            case nodes.Stem():
                value = f"stem {self._operand(node.source)}"
            case nodes.Load():
                value = f"{'head' if node.part == nodes.HEAD else 'tail'} {self._operand(node.pair)}"
            case nodes.MakePair():
                value = f"pair {self.operands(node.reads())}"
            case nodes.MakeList():
                value = f"list {self._list(node.items, node.tail)}"
            case nodes.MakeVariable():
                value = "new variable"
            case nodes.Apply():
                value = f"{node.primitive.name} {self.operands(node.args)}"
            case _:
                assert_never(node)
        return self._assignment(node, value)

    def _test(self, node: nodes.TestNode) -> str:
        match node:
            case nodes.IsKind():
                test = f"{self._operand(node.value)} is {_type(node.kinds)}"
            case nodes.OneOf():
                test = f"{self._operand(node.value)} is one of {self.operands(node.atoms)}"
            case nodes.Same():
                test = f"{self._operand(node.first)} == {self._operand(node.second)}"
            case nodes.Less():
                test = f"{self._operand(node.first)} < {self._operand(node.second)}"
            case nodes.Arithmetic():
                test = f"{node.operator} {self.operands(node.reads())}"
            case _:
                assert_never(node)
        return self._assignment(node, test)

    def _state(self, node: nodes.StateNode) -> str:
        match node:
            case nodes.HasFlag():
                return f"test {self._goal(node.predicate.name, node.object)}"
            case nodes.HasParent():
                return f"test {self._operand(node.object)} has parent {self._operand(node.parent)}"
            case nodes.Read():
                read = f"read {self._goal(node.predicate.name, node.object)} {_type(node.type)}"
                return self._assignment(node, read if node.checks_if_set else read + ", or nothing")
            case nodes.SetFlag():
                return f"{'set' if node.truth else 'unset'} {self._goal(node.predicate.name, node.object)}"
            case nodes.Write():
                verb = "unset" if node.value is None else "write"
                return f"{verb} {self._goal(node.predicate.name, node.object, node.value)}"
            case nodes.ClearAll():
                return f"unset all ({node.predicate.name})"
            case _:
                assert_never(node)

    def _generator(self, node: nodes.GeneratorNode) -> str:
        match node:
            case nodes.Repeat():
                return "repeat"
            case nodes.OnTurn():
                return f"test {self._operand(node.turn)} is turn {node.number}"
            case nodes.EachObject():
                source = "objects"
            case nodes.EachFlagged():
                source = f"objects with ({node.predicate.name})"
            case nodes.EachChild():
                source = f"children of {self._operand(node.parent)}"
            case nodes.EachRow():
                source = "rows " + ", ".join(map(self.operands, node.rows))
            case nodes.EachMatch():
                rows = ", ".join(f"{self._operand(key)}: {self.operands(cells)}" for key, cells in node.rows)
                source = f"rows for {self._operand(node.key)} among {rows}"
            case nodes.EachIfUnbound():
                atoms = " ".join("pair" if atom is None else self._operand(atom) for atom in node.atoms)
                source = f"{self._operand(node.value)}, or if that is unbound {atoms}"
            case _:
                assert_never(node)
        return f"each {self.operands(node.writes())} in {source}"

    def _control(self, node: nodes.ControlNode) -> list[str]:
        match node:
            case nodes.Call():
                return [self._call(node)]
            case nodes.Exit():
                return [f"exit {self.operands(node.outputs)}".rstrip()]
            case nodes.Fail():
                return ["fail"]
            case nodes.Just():
                return ["just"]
            case nodes.Stop():
                return ["stop"]
            case nodes.Error():
                return [f"error {node.code.name}"]
            case nodes.EnterRule():
                if node.matched or not node.span.line:
                    return []
                return [f"% {PurePath(node.span.path).name}:{node.span.line}"]
            case nodes.Keep():
                return [f"keep {self._operand(node.value)}"]
            case _:
                assert_never(node)

    def _call(self, call: nodes.Call) -> str:
        inputs = [self._operand(operand) for operand in call.inputs]
        outputs = [f"->{self._operand(slot)}" for slot in call.outputs]
        line = f"{_CALLS[call.variant.demand]} {_query(call.variant, inputs, outputs)}"
        if call.tail:
            line += ", tail call"
            for index, heads in call.tail.heads.items():
                line += f", modulo {self._list(heads, call.outputs[index])}"
        return line

    def _compound(self, node: nodes.CompoundNode) -> Iterator[str | nodes.Block]:
        match node:
            case nodes.Or():
                for index, branch in enumerate(node.branches):
                    yield from ("or" if index else "either", branch)
            case nodes.If():
                yield from ("if", node.condition, "then", node.then, "else", node.otherwise)
            case nodes.Switch():
                yield f"switch {self._operand(node.value)}"
                for atoms, block in node.cases:
                    yield from (f"case {self.operands(atoms)}", block)
                if node.pair is not None:
                    yield from ("case pair", node.pair)
            case nodes.Select():
                yield f"select {node.goal.form}"
                for branch in node.branches:
                    yield from ("branch", branch)
            case nodes.Once():
                yield from ("once", node.body)
            case nodes.Stoppable():
                yield from ("stoppable", node.body)
            case nodes.Area():
                joint = "to" if node.goal.height is None else "of height"
                argument = "" if node.argument is None else f" {joint} {self._operand(node.argument)}"
                yield from (node.goal.kind + argument, node.body)
            case nodes.Collect():
                words = "" if node.input is None else f" {self._operand(node.input)}"
                yield from (self._assignment(node, f"collect {node.kind}{words}"), node.body)
            case _:
                assert_never(node)

    def _output(self, node: nodes.OutputNode) -> str:
        match node:
            case nodes.Text():
                return f"text {node.goal.text!r}"
            case nodes.Print():
                return f"print {self._operand(node.value)}"
            case nodes.BodyStyle():
                return "reset body style" if node.goal.style is None else f"body style @{node.goal.style.name}"
            case nodes.System():
                return self._assignment(node, f"system {self._goal(node.name, *node.args)}")
            case _:
                assert_never(node)
