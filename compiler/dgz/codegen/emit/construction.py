"""Code that puts new terms on the heap."""

from dgz.codegen.emit.backtracking import HEAP, HEAP_FLOOR, Level, Version
from dgz.codegen.emit.builder import Emitter
from dgz.codegen.emit.output.calls import call
from dgz.ir import nodes
from dgz.optimise.survey import ALLOCATES
from dgz.zcode.instructions import Code, Instr, Label, Operand, Symbol, Temp


@Emitter.handles(nodes.MakeVariable)
def _make_variable(e: Emitter, node: nodes.MakeVariable) -> None:
    e.call("new_variable", store=e.target(node.target))
    e.changed(ALLOCATES)
    e.made_variables()


@Emitter.handles(nodes.MakePair)
def _make_pair(e: Emitter, node: nodes.MakePair) -> None:
    _make_list(e, nodes.MakeList(node.target, (node.head,), node.tail))


@Emitter.handles(nodes.MakeList)
def _make_list(e: Emitter, node: nodes.MakeList) -> None:
    args = [e.operand(item) for item in node.items if item is not None]
    shape = "".join("$" if item is None else "x" for item in node.items)
    if node.tail is not e.unit.data.constants.nil:
        args.append(e.operand(node.tail))
        shape += "|x"
    name = "cons" if shape == "x|x" else f"make [{shape}]"
    if name != "cons" and name not in e.unit.made_routines:
        e.unit.made_routines[name] = _list_maker(shape)
    e.call(name, *args, store=e.target(node.target))
    e.state = e.state._replace(heap=Level(Version(e.state.heap.version, node.target, node.tail)))
    if None in node.items:
        e.made_variables()


def _list_maker(shape: str) -> tuple[list[Temp], Code]:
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
        is_last = index + 1 == len(items)
        store(2 * index + 1, near_heap(2 * index + 2) if not is_last else next(args) if tail else Symbol("NIL"))
    return params, [*code, Instr("ret", (HEAP,)), full, call("heap_full"), Instr("unreachable")]
