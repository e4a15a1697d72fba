"""Code for numbers, which are kept as ZERO plus their value."""

from dgz.codegen.abi.values import ZERO
from dgz.codegen.emit.builder import Emitter
from dgz.ir import nodes
from dgz.zcode.instructions import Operand


@Emitter.handles(nodes.Less)
def _less(e: Emitter, node: nodes.Less) -> None:
    e.fail_if("jl", e.operand(node.first), e.operand(node.second), when=False)


@Emitter.handles(nodes.Arithmetic)
def _arithmetic(e: Emitter, node: nodes.Arithmetic) -> None:
    first, second, result = e.operand(node.first), e.operand(node.second), e.target(node.target)
    if isinstance(first, int) and node.operator in ("plus", "times"):
        first, second = second, first
    match node.operator:
        case "plus":
            e.emit("add", first, _plain(e, second), store=result)
            e.fail_if("jl", result, 0, when=False)
        case "minus" if isinstance(second, int):
            e.emit("sub", first, second - ZERO, store=result)
            e.fail_if("jl", result, ZERO)
        case "minus":
            e.fail_if("jl", first, second)
            e.emit("sub", first, _plain(e, second), store=result)
        case "times":
            # Products wrap at 16384, and ZERO is the two bits above that, so the operands can keep it.
            product = e.compute("mul", first, second - ZERO if isinstance(second, int) else second)
            e.emit("or", product, ZERO, store=result)
        case "modulo" if isinstance(second, int) and _is_power_of_two(second - ZERO):
            e.emit("and", first, second - 1, store=result)
        case "divided" if isinstance(second, int) and _is_power_of_two(second - ZERO):
            shifted = e.compute("art_shift", first, 1 - (second - ZERO).bit_length())
            e.emit("add", shifted, ZERO - ZERO // (second - ZERO), store=result)
        case "divided" | "modulo":
            e.fail_if("je", second, ZERO)
            if second == ZERO:
                e.leave("unreachable")
                return
            divisor = _plain(e, second)
            outcome = e.compute("div" if node.operator == "divided" else "mod", _plain(e, first), divisor)
            e.emit("add", outcome, ZERO, store=result)
        case "random":
            e.fail_if("jl", second, first)
            below = first - 1 if isinstance(first, int) else e.compute("sub", first, 1)
            e.emit("add", e.compute("random", e.compute("sub", second, below)), below, store=result)


def _is_power_of_two(number: int) -> bool:
    return number.bit_count() == 1


def _plain(e: Emitter, number: Operand) -> Operand:
    return number - ZERO if isinstance(number, int) else e.compute("sub", number, ZERO)
