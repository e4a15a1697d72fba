"""Hands printing and the system's built-ins over to `InputOutput`."""

from dgz.codegen.emit.builder import Emitter
from dgz.ir import nodes, types
from dgz.language.system_builtins import BUILTINS
from dgz.optimise.survey import ALLOCATES
from dgz.zcode.instructions import Temp


@Emitter.handles(nodes.Text)
def _text(e: Emitter, node: nodes.Text) -> None:
    e.extend(e.unit.io.text(node.goal, e.printing, e.collecting))


@Emitter.handles(nodes.Print)
def _print(e: Emitter, node: nodes.Print) -> None:
    kinds = "number" if node.type == types.NUMBER else "any" if node.type & ~types.WORDS else "word"
    e.extend(e.unit.io.value(e.operand(node.value), kinds, e.printing, e.collecting))


@Emitter.handles(nodes.BodyStyle)
def _body_style(e: Emitter, node: nodes.BodyStyle) -> None:
    e.extend(e.unit.io.body_style(node.goal))


@Emitter.handles(nodes.System)
def _system(e: Emitter, node: nodes.System) -> None:
    facts = BUILTINS[node.name]
    result = e.target(node.target) if node.target else Temp() if facts.result == "truth" else None
    e.extend(e.unit.io.builtin(node.name, [e.operand(arg) for arg in node.args], result, e.printing, e.collecting))
    e.changed(ALLOCATES * facts.allocates)
    if facts.result == "never":
        e.leave("unreachable")
    elif result is not None:
        e.fail_if("jz", result)
