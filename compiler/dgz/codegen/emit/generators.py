"""The built-in sources of many solutions, as loops. Each fetches the next before it hands out the present one."""

from dgz.codegen.abi import support
from dgz.codegen.emit.builder import Builder
from dgz.codegen.emit.state import load
from dgz.codegen.emit.switches import search_table
from dgz.codegen.emit.terms import dereference
from dgz.ir import nodes
from dgz.ir.effects import ALLOCATES, BINDS
from dgz.zcode.instructions import Label, Temp


def emit_repeat(builder: Builder, node: nodes.Repeat) -> None:
    with builder.loop():
        pass


def emit_each_object(builder: Builder, node: nodes.EachObject) -> None:
    found = builder.target(node.target)
    builder.move(0, found)
    with builder.loop() as before:
        builder.fail_if("inc_chk", found, builder.storage.objects)
    builder.last_solution_if(before, "je", found, builder.storage.objects)


def emit_each_flagged(builder: Builder, node: nodes.EachFlagged) -> None:
    links, found, following = builder.storage.links[node.predicate], builder.target(node.target), Temp()
    builder.extend([load(links, 0, following)])
    with builder.loop() as before:
        builder.fail_if("jz", following)
        builder.move(following, found)
        builder.extend([load(links, found, following)])
    builder.last_solution_if(before, "jz", following)


def emit_each_child(builder: Builder, node: nodes.EachChild) -> None:
    found, following, fetched = builder.target(node.target), Temp(), Label()
    builder.fail_if("get_child", builder.operand(node.parent), when=False, store=following)
    with builder.loop() as before:
        builder.fail_if("jz", following)
        builder.move(following, found)
        builder.branch("get_sibling", found, to=fetched, store=following)
        builder.label(fetched)
    builder.last_solution_if(before, "jz", following)


def emit_each_row(builder: Builder, node: nodes.EachRow) -> None:
    data, index = builder.data, Temp()
    builder.move(len(node.rows), index)
    with builder.loop() as before:
        builder.fail_if("dec_chk", index, 0)
        for target, column in zip(node.targets, zip(*reversed(node.rows), strict=True), strict=True):
            op, table = data.column([data.value(cell) for cell in column])
            builder.emit(op, table, index, store=builder.target(target))
    builder.last_solution_if(before, "jz", index)


def emit_each_match(builder: Builder, node: nodes.EachMatch) -> None:
    data, key, count = builder.data, builder.operand(node.key), len(node.rows)
    rows = [[data.key_value(atom), *map(data.value, cells)] for atom, cells in node.rows]
    place = search_table(builder, key, rows, ends_keys=True)
    if builder.commits or len({atom for atom, _ in node.rows}) == count:
        steps_taken = 0
    else:
        steps_taken = 1  # the loop has moved on to the next row
        with builder.loop() as before:
            builder.fail_if("je", builder.compute("loadw", place, 0), key, when=False)
            builder.emit("add", place, 2, store=place)
        builder.last_solution_if(before, "je", builder.compute("loadw", place, 0), key, when=False)
    for index, target in enumerate(node.targets, 1):
        builder.emit("loadw", place, index * count + 1 - steps_taken, store=builder.target(target))


def emit_each_if_unbound(builder: Builder, node: nodes.EachIfUnbound) -> None:
    value, turn, variable, ready = builder.target(node.target), builder.target(node.turn), Temp(), Label()
    keys = builder.data.words([0 if atom is None else builder.data.key_value(atom) for atom in node.atoms])
    dereference(builder, builder.operand(node.value), variable)
    builder.move(variable, value)
    builder.move(0, turn)
    builder.mark()
    builder.branch("jl", variable, builder.space.first_reference, to=ready)
    with builder.loop() as before:
        builder.fail_if("jl", variable, builder.space.first_reference)
        builder.fail_if("inc_chk", turn, len(node.atoms))
        boundary = builder.boundary_argument()
        last = [len(node.atoms)] if boundary else []
        builder.call(support.BIND_TO_KEY, variable, keys, turn, *last, *boundary, store=value)
    builder.label(ready)
    builder.last_solution_if(before, "je", turn, 0, len(node.atoms))
    builder.changed(BINDS | ALLOCATES if None in node.atoms else BINDS)
