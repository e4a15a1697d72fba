"""Hands printing and the system's built-ins over to `InputOutput`."""

from dgz.codegen.emit.builder import Builder
from dgz.ir import nodes, types
from dgz.ir.effects import ALLOCATES
from dgz.language.builtins import SYSTEM_BUILTINS
from dgz.zcode.instructions import Temp


def emit_text(builder: Builder, node: nodes.Text) -> None:
    builder.extend(builder.io.text(node.goal, builder.printing, builder.collecting))


def emit_print(builder: Builder, node: nodes.Print) -> None:
    kinds = "number" if node.type == types.NUMBER else "any" if node.type & ~types.WORDS else "word"
    builder.extend(builder.io.value(builder.operand(node.value), kinds, builder.printing, builder.collecting))


def emit_body_style(builder: Builder, node: nodes.BodyStyle) -> None:
    builder.extend(builder.io.body_style(node.goal))


def emit_system(builder: Builder, node: nodes.System) -> None:
    facts = SYSTEM_BUILTINS[node.name]
    result = builder.target(node.target) if node.target else Temp() if facts.result == "truth" else None
    builder.extend(
        builder.io.builtin(
            node.name, [builder.operand(arg) for arg in node.args], result, builder.printing, builder.collecting
        )
    )
    builder.changed(ALLOCATES * facts.allocates)
    if facts.result == "never":
        builder.leave("unreachable")
    elif result is not None:
        builder.fail_if("jz", result)
