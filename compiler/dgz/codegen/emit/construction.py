"""Code that puts new terms on the heap."""

from dgz.codegen.abi import support
from dgz.codegen.abi.callees import Callee, Result, made_to_order
from dgz.codegen.abi.symbols import HEAP, HEAP_FLOOR
from dgz.codegen.emit.backtracking import Level, Version
from dgz.codegen.emit.builder import Builder
from dgz.ir import nodes
from dgz.zcode.instructions import Code, Instr, Label, Operand, Symbol, Temp


def emit_make_variable(builder: Builder, node: nodes.MakeVariable) -> None:
    builder.call_with_effects(support.NEW_VARIABLE, store=builder.target(node.target))
    builder.made_variables()


def emit_make_pair(builder: Builder, node: nodes.MakePair) -> None:
    emit_make_list(builder, nodes.MakeList(node.target, (node.head,), node.tail))


def emit_make_list(builder: Builder, node: nodes.MakeList) -> None:
    args = [builder.operand(item) for item in node.items if item is not None]
    shape = "".join("$" if item is None else "x" for item in node.items)
    if node.tail is not builder.data.constants.nil:
        args.append(builder.operand(node.tail))
        shape += "|x"
    builder.call(_list_maker(builder, shape), *args, store=builder.target(node.target))
    builder.state = builder.state._replace(heap=Level(Version(builder.state.heap.version, node.target, node.tail)))
    if None in node.items:
        builder.made_variables()


def _list_maker(builder: Builder, shape: str) -> Callee:
    if shape == "x|x":
        return support.CONS
    name = f"make [{shape}]"
    if name not in builder.routines.made_to_order:
        builder.routines.made_to_order[name] = _list_making_code(shape)
    return made_to_order(name, shape.count("x"), Result.VALUE)


def _list_making_code(shape: str) -> tuple[list[Temp], Code]:
    """In a shape, x is an argument and $ a new variable, which lives in the word of the pair itself."""
    items, _, tail = shape.partition("|")
    params = [Temp() for _ in range(shape.count("x"))]
    args = iter(params)
    full = Label()
    code: Code = [Instr("sub", (HEAP, 2 * len(items)), HEAP), Instr("jl", (HEAP, HEAP_FLOOR), target=full)]

    def near_heap(offset: Operand) -> Temp:
        result = Temp()
        code.append(Instr("add", (HEAP, offset), result))
        return result

    def store(word: int, value: Operand) -> None:
        code.append(Instr("storew", (Symbol("HEAD", 2 * word), HEAP, value)))

    for index, item in enumerate(items):
        store(2 * index, next(args) if item == "x" else near_heap(Symbol("TO_REFERENCE", 2 * index)))
        if index + 1 < len(items):
            store(2 * index + 1, near_heap(2 * index + 2))
        else:
            store(2 * index + 1, next(args) if tail else Symbol("NIL"))
    return params, [*code, Instr("ret", (HEAP,)), full, support.HEAP_FULL.call(), Instr("unreachable")]
