"""The built-in sources of many solutions, as loops. Each fetches the next before it hands out the present one."""

from itertools import accumulate, chain

from dgz.codegen.abi import support
from dgz.codegen.emit.builder import Builder
from dgz.codegen.emit.state import load
from dgz.codegen.emit.switches import KeyTable
from dgz.codegen.emit.terms import dereference
from dgz.codegen.plan.overlap import overlapped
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
    data, index = builder.data, builder.loop_counter()
    builder.move(len(node.rows), index)
    with builder.loop() as before:
        builder.fail_if("dec_chk", index, 0)
        for target, column in zip(node.targets, zip(*reversed(node.rows), strict=True), strict=True):
            op, table = data.column([data.value(cell) for cell in column])
            builder.emit(op, table, index, store=builder.target(target))
    builder.last_solution_if(before, "jz", index)


def emit_each_match(builder: Builder, node: nodes.EachMatch) -> None:
    data = builder.data
    rows_of: dict[int, list[list[int]]] = {}
    for atom, cells in node.rows:
        rows = rows_of.setdefault(data.key_value(atom), [])
        if not rows or not builder.commits:
            rows.append([data.value(cell) for cell in cells])
    table = KeyTable(builder, list(rows_of))
    key, count = builder.operand(node.key), len(rows_of)
    columns = list(zip(*(row for each in table.keys for row in rows_of[each]), strict=True))
    if all(len(rows) == 1 for rows in rows_of.values()):
        place = table.search(key, following=list(chain(*columns)))
        for number, target in enumerate(node.targets, 1):
            builder.emit("loadw", place, number * count, store=builder.target(target))
        return
    runs = [rows_of[each] for each in table.keys]
    if builder.options.tuning.overlaps_tables and (shared := overlapped(runs)):
        columns = list(zip(*shared.rows, strict=True))
        place, op, offset = table.search(key, following=shared.extents), "loadb", 2 * count
    else:
        # After the keys comes the index of the row before each key's first, and then that of the very last row.
        place, op, offset = table.search(key, following=list(accumulate(map(len, runs), initial=-1))), "loadw", count
    index, last = builder.loop_counter(0), builder.loop_counter(1)
    builder.emit(op, place, offset, store=index)
    builder.emit(op, place, offset + 1, store=last)
    with builder.loop() as before:
        builder.fail_if("inc_chk", index, last)
        for target, column in zip(node.targets, columns, strict=True):
            op, cells_table = data.column(column)
            builder.emit(op, cells_table, index, store=builder.target(target))
    builder.last_solution_if(before, "je", index, last)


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
