"""Code for numbers, which are kept as ZERO plus their value."""

from dgz.codegen.abi.values import ZERO
from dgz.codegen.emit.builder import Builder
from dgz.ir import nodes
from dgz.zcode.instructions import Operand


def emit_less(builder: Builder, node: nodes.Less) -> None:
    builder.fail_if("jl", builder.operand(node.first), builder.operand(node.second), when=False)


def emit_arithmetic(builder: Builder, node: nodes.Arithmetic) -> None:
    first, second, result = builder.operand(node.first), builder.operand(node.second), builder.target(node.target)
    if isinstance(first, int) and node.operator in ("plus", "times"):
        first, second = second, first
    match node.operator:
        case "plus":
            builder.emit("add", first, _plain(builder, second), store=result)
            builder.fail_if("jl", result, 0, when=False)
        case "minus" if isinstance(second, int):
            builder.emit("sub", first, second - ZERO, store=result)
            builder.fail_if("jl", result, ZERO)
        case "minus":
            builder.fail_if("jl", first, second)
            builder.emit("sub", first, _plain(builder, second), store=result)
        case "times":
            # Products wrap at 16384, and ZERO is the two bits above that, so the operands can keep it.
            product = builder.compute("mul", first, second - ZERO if isinstance(second, int) else second)
            builder.emit("or", product, ZERO, store=result)
        case "modulo" if isinstance(second, int) and _is_power_of_two(second - ZERO):
            builder.emit("and", first, second - 1, store=result)
        case "divided" if isinstance(second, int) and _is_power_of_two(second - ZERO):
            shifted = builder.compute("art_shift", first, 1 - (second - ZERO).bit_length())
            builder.emit("add", shifted, ZERO - ZERO // (second - ZERO), store=result)
        case "divided" | "modulo":
            builder.fail_if("je", second, ZERO)
            if second == ZERO:
                builder.leave("unreachable")
                return
            divisor = _plain(builder, second)
            outcome = builder.compute("div" if node.operator == "divided" else "mod", _plain(builder, first), divisor)
            builder.emit("add", outcome, ZERO, store=result)
        case "random":
            builder.fail_if("jl", second, first)
            below = first - 1 if isinstance(first, int) else builder.compute("sub", first, 1)
            builder.emit("add", builder.compute("random", builder.compute("sub", second, below)), below, store=result)


def _is_power_of_two(number: int) -> bool:
    return number.bit_count() == 1


def _plain(builder: Builder, number: Operand) -> Operand:
    return number - ZERO if isinstance(number, int) else builder.compute("sub", number, ZERO)
