"""The built-in sources of many solutions, as loops. Each fetches the next before it hands out the present one."""

from dgz.codegen.emit.builder import Emitter
from dgz.codegen.emit.state import load
from dgz.codegen.emit.terms import dereference
from dgz.ir import nodes
from dgz.optimise.survey import ALLOCATES, BINDS
from dgz.zcode.instructions import Label, Temp


@Emitter.handles(nodes.Repeat)
def _repeat(e: Emitter, node: nodes.Repeat) -> None:
    with e.loop():
        pass


@Emitter.handles(nodes.EachObject)
def _each_object(e: Emitter, node: nodes.EachObject) -> None:
    found = e.target(node.target)
    e.move(0, found)
    with e.loop() as before:
        e.fail_if("inc_chk", found, e.unit.storage.objects)
    e.last_solution_if(before, "je", found, e.unit.storage.objects)


@Emitter.handles(nodes.EachFlagged)
def _each_flagged(e: Emitter, node: nodes.EachFlagged) -> None:
    links, found, following = e.unit.storage.links[node.predicate], e.target(node.target), Temp()
    e.extend([load(links, 0, following)])
    with e.loop() as before:
        e.fail_if("jz", following)
        e.move(following, found)
        e.extend([load(links, found, following)])
    e.last_solution_if(before, "jz", following)


@Emitter.handles(nodes.EachChild)
def _each_child(e: Emitter, node: nodes.EachChild) -> None:
    found, following, fetched = e.target(node.target), Temp(), Label()
    e.fail_if("get_child", e.operand(node.parent), when=False, store=following)
    with e.loop() as before:
        e.fail_if("jz", following)
        e.move(following, found)
        e.branch("get_sibling", found, to=fetched, store=following)
        e.label(fetched)
    e.last_solution_if(before, "jz", following)


@Emitter.handles(nodes.EachRow)
def _each_row(e: Emitter, node: nodes.EachRow) -> None:
    data, index = e.unit.data, Temp()
    e.move(len(node.rows), index)
    with e.loop() as before:
        e.fail_if("dec_chk", index, 0)
        for target, column in zip(node.targets, zip(*reversed(node.rows), strict=True), strict=True):
            op, table = data.column([data.value(cell) for cell in column])
            e.emit(op, table, index, store=e.target(target))
    e.last_solution_if(before, "jz", index)


@Emitter.handles(nodes.EachMatch)
def _each_match(e: Emitter, node: nodes.EachMatch) -> None:
    """The table has the keys, a 0, and then each column."""
    data, key, place, count = e.unit.data, e.operand(node.key), Temp(), len(node.rows)
    columns = zip(*(cells for _, cells in node.rows), strict=True)
    table = data.words([*(atom.value for atom, _ in node.rows), 0, *(data.value(c) for each in columns for c in each)])
    e.fail_if("scan_table", key, table, count, when=False, store=place)
    if e.commits or len({atom for atom, _ in node.rows}) == count:
        behind = 0
    else:
        behind = 1
        with e.loop() as before:
            e.fail_if("je", e.compute("loadw", place, 0), key, when=False)
            e.emit("add", place, 2, store=place)
        e.last_solution_if(before, "je", e.compute("loadw", place, 0), key, when=False)
    for index, target in enumerate(node.targets, 1):
        e.emit("loadw", place, index * count + 1 - behind, store=e.target(target))


@Emitter.handles(nodes.EachIfUnbound)
def _each_if_unbound(e: Emitter, node: nodes.EachIfUnbound) -> None:
    value, turn, variable, ready = e.target(node.target), e.target(node.turn), Temp(), Label()
    keys = e.unit.data.words([0 if atom is None else atom.value for atom in node.atoms])
    dereference(e, e.operand(node.value), variable)
    e.move(variable, value)
    e.move(0, turn)
    e.mark()
    e.branch("jl", variable, e.unit.data.space.first_reference, to=ready)
    with e.loop() as before:
        e.fail_if("jl", variable, e.unit.data.space.first_reference)
        e.fail_if("inc_chk", turn, len(node.atoms))
        boundary = e.boundary_argument()
        last = [len(node.atoms)] if boundary else []
        e.call("bind_to_key", variable, keys, turn, *last, *boundary, store=value)
    e.label(ready)
    e.last_solution_if(before, "je", turn, 0, len(node.atoms))
    e.changed(BINDS | ALLOCATES * (None in node.atoms))
