"""Prints the intermediate form, for people."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import fields

from dgz.diagnostics import Span
from dgz.ir import nodes, types
from dgz.ir.operands import Constant, Slot
from dgz.program import model

_TYPE_FIELDS = frozenset({"type", "kinds", "first_type", "second_type"})
_LONGEST_TEXT = 40


def signature(variant: nodes.Variant) -> str:
    """The predicate, with what is known of each argument in place of its `$`."""
    inputs, outputs = iter(variant.input_types), iter(variant.output_types)
    modes = iter(
        f"<out: {types.describe(next(outputs))}>" if is_output else f"<{types.describe(next(inputs))}>"
        for is_output in variant.is_output
    )
    words = [next(modes, "$") if word == "$" else word for word in variant.predicate.name.split()]
    return f"({' '.join([*words, *modes])})"


def show(variant: nodes.Variant, name_atom: Callable[[Constant], str]) -> list[str]:
    printer = _Printer(name_atom)
    heading = f"{signature(variant)} {printer.value(tuple(variant.params))}, {variant.demand.value}:"
    return [heading, *printer.block(variant.body, 1)]


class _Printer:
    def __init__(self, name_atom: Callable[[Constant], str]) -> None:
        self._name_atom = name_atom
        self._slots: dict[Slot, int] = {}

    def block(self, block: nodes.Block, depth: int) -> Iterator[str]:
        indent = "  " * depth
        for node in block:
            if isinstance(node, nodes.EnterRule):
                yield from [f"{indent}% {node.span}"] * (bool(node.span.line) and not node.matched)
                continue
            yield indent + " ".join([type(node).__name__, *self._details(node)])
            for heading, inner in zip(self._headings(node), node.blocks(), strict=True):
                yield from [f"{indent}{heading}:"] * bool(heading)
                yield from self.block(inner, depth + 1)

    def _headings(self, node: nodes.Node) -> list[str]:
        if isinstance(node, nodes.If):
            return ["", "then", "else"]
        if isinstance(node, nodes.Switch):
            return [f"case {self.value(atoms)}" for atoms, _ in node.cases] + ["case pair"] * (node.pair is not None)
        return ["" if isinstance(node, nodes.Scope) else "branch"] * len(node.blocks())

    def _details(self, node: nodes.Node) -> Iterator[str]:
        if isinstance(node, nodes.Switch):
            yield self.value(node.value)
            return
        for field in fields(node):  # type: ignore[arg-type]
            value = getattr(node, field.name)
            if field.name in _TYPE_FIELDS:
                yield from [f"<{types.describe(value)}>"] * bool(value)
            elif isinstance(value, bool):
                yield from [field.name] * value
            elif value is not None and not any(value is inner for inner in node.blocks()) and field.name != "branches":
                yield self.value(value)

    def value(self, value: object) -> str:
        match value:
            case Slot():
                return f"v{self._slots.setdefault(value, len(self._slots))}"
            case Constant(parts=None):
                return self._name_atom(value)
            case Constant():
                return f"[{' '.join(map(self.value, value.items()))}]"
            case nodes.Variant():
                return f"({value.predicate.name})" + "*" * (value.demand is not nodes.Demand.FIRST)
            case model.Predicate():
                return f"({value.name})"
            case model.Text():
                return repr(value.text[:_LONGEST_TEXT])
            case Span() | str() | int() | None:
                return str(value)
            case tuple() | list():
                return f"({' '.join(map(self.value, value))})"
        return type(value).__name__
