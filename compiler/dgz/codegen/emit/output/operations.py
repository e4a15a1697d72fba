"""Hands printing and the system's built-ins over to `InputOutput`."""

from dgz.codegen.abi import support
from dgz.codegen.emit.builder import Builder
from dgz.ir import nodes, types
from dgz.ir.effects import ALLOCATES
from dgz.language.builtins import SYSTEM_BUILTINS
from dgz.zcode.instructions import Temp


def emit_text(builder: Builder, node: nodes.Text) -> None:
    builder.extend(builder.io.text(node.goal, builder.printing, builder.collecting))


def emit_print(builder: Builder, node: nodes.Print) -> None:
    if node.type == types.NUMBER:
        printer = support.PRINT_NUMBER
    elif node.type & ~types.WORDS:
        printer = support.PRINT_VALUE
    else:
        printer = support.PRINT_WORD
    builder.extend(builder.io.value(builder.operand(node.value), printer, builder.printing, builder.collecting))


def emit_body_style(builder: Builder, node: nodes.BodyStyle) -> None:
    builder.extend(builder.io.body_style(node.goal))


def emit_system(builder: Builder, node: nodes.System) -> None:
    facts = SYSTEM_BUILTINS[node.name]
    args = [builder.operand(arg) for arg in node.args]
    result = None
    if node.target:
        result = builder.target(node.target)
    elif facts.result == "truth":
        result = Temp()
    builder.extend(builder.io.builtin(node.name, args, result, builder.printing, builder.collecting))
    if facts.allocates:
        builder.changed(ALLOCATES)
    if facts.result == "never":
        builder.leave("unreachable")
    elif result is not None:
        builder.fail_if("jz", result)
