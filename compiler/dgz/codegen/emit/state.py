"""Code that reads and changes flags, variables and the object tree."""

from collections.abc import Callable

from dgz.codegen.emit.builder import Emitter
from dgz.codegen.emit.switches import require_among
from dgz.codegen.emit.terms import require_kinds
from dgz.codegen.plan.storage import Cell, Flag
from dgz.ir import nodes, types
from dgz.optimise.survey import ALLOCATES
from dgz.program.model import Kind, Predicate
from dgz.zcode.instructions import RETURN_TRUE, Code, Instr, Label, Operand, Symbol, Temp


@Emitter.handles(nodes.HasFlag)
def _has_flag(e: Emitter, node: nodes.HasFlag) -> None:
    storage = e.unit.storage
    if node.object is None:
        cell = storage.cells[node.predicate]
        e.fail_if("jz", cell.register or e.compute("loadb", cell.table, 0))
    elif node.predicate in storage.flags:
        require_kinds(e, e.operand(node.object), node.type, types.OBJECT)
        if e.alive:
            e.extend(storage.flags[node.predicate].test(e.operand(node.object), e.state.failure(), False))
    else:
        require_among(e, e.operand(node.object), storage.object_sets[node.predicate])


@Emitter.handles(nodes.HasParent)
def _has_parent(e: Emitter, node: nodes.HasParent) -> None:
    e.fail_if("jin", e.operand(node.object), e.operand(node.parent), when=False)


@Emitter.handles(nodes.Read)
def _read(e: Emitter, node: nodes.Read) -> None:
    value = e.target(node.target)
    index = 0 if node.object is None else e.operand(node.object)
    if node.predicate.kind is Kind.PARENT:
        e.emit("get_parent", index, store=value)
    else:
        e.extend([load(e.unit.storage.cells[node.predicate], index, value)])
    if not node.type & types.ON_HEAP:
        e.fail_if("jz", value)
        return
    ready = Label()
    e.fail_if("jz", value)
    if node.type & types.ATOMS & ~types.NIL:
        e.branch("jl", value, e.unit.data.space.first_reference, to=ready)
    e.call("load_term", value, store=value)
    e.label(ready)
    e.changed(ALLOCATES)


@Emitter.handles(nodes.SetFlag)
def _set_flag(e: Emitter, node: nodes.SetFlag) -> None:
    storage = e.unit.storage
    if node.object is None:
        e.extend([_store(storage.cells[node.predicate], 0, int(node.truth))])
    elif node.predicate in storage.links:
        verb, write = ("set", _enlist) if node.truth else ("clear", _unlist)
        e.call(_flag_routine(e, verb, node.predicate, write), e.operand(node.object))
    else:
        e.extend(storage.flags[node.predicate].change(e.operand(node.object), node.truth))


@Emitter.handles(nodes.Write)
def _write(e: Emitter, node: nodes.Write) -> None:
    index = 0 if node.object is None else e.operand(node.object)
    value = 0 if node.value is None else e.operand(node.value)
    if node.predicate.kind is Kind.PARENT:
        if node.value is None:
            e.emit("remove_obj", index)
        else:
            e.emit("insert_obj", index, value)
        return
    cell = e.unit.storage.cells[node.predicate]
    if not e.unit.storage.holds_terms(node.predicate):
        e.extend([_store(cell, index, value)])
    elif isinstance(index, int):
        e.call("store_term", Symbol(cell.table.name, 2 * index), value)
    else:
        e.call("store_term_of", cell.table, index, value)


@Emitter.handles(nodes.ClearAll)
def _clear_all(e: Emitter, node: nodes.ClearAll) -> None:
    storage = e.unit.storage
    if node.predicate.kind is Kind.PARENT:
        e.call("remove_all_objects")
    elif node.predicate.kind is Kind.OBJECT_FLAG:
        e.call(_flag_routine(e, "clear every", node.predicate, _unlist_all))
    elif storage.holds_terms(node.predicate):
        e.call("unset_all_terms", storage.cells[node.predicate].table)
    else:
        cell = storage.cells[node.predicate]
        e.emit("copy_table", cell.table, 0, (storage.objects + 1) * (1 if cell.is_byte else 2))


def load(cell: Cell, index: Operand, into: Temp) -> Instr:
    if cell.register is not None:
        return Instr("move", (cell.register,), into)
    return Instr("loadb" if cell.is_byte else "loadw", (cell.table, index), into)


def _store(cell: Cell, index: Operand, value: Operand) -> Instr:
    if cell.register is not None:
        return Instr("move", (value,), cell.register)
    return Instr("storeb" if cell.is_byte else "storew", (cell.table, index, value))


def _flag_routine(e: Emitter, verb: str, predicate: Predicate, write: Callable[[Flag, Cell, Temp], Code]) -> str:
    storage = e.unit.storage
    name = f"{verb} ({predicate.name})"
    if name not in e.unit.made_routines:
        subject = Temp()
        code = write(storage.flags[predicate], storage.links[predicate], subject)
        e.unit.made_routines[name] = [subject], [*code, Instr("rtrue")]
    return name


def _enlist(flag: Flag, links: Cell, subject: Temp) -> Code:
    first = Temp()
    return [
        *flag.test(subject, RETURN_TRUE, True),
        *flag.change(subject, True),
        load(links, 0, first),
        _store(links, subject, first),
        _store(links, 0, subject),
    ]


def _unlist(flag: Flag, links: Cell, subject: Temp) -> Code:
    """The object keeps its own link, for a search that is about to visit it."""
    previous, current, following, again = Temp(), Temp(), Temp(), Label()
    return [
        *flag.test(subject, RETURN_TRUE, False),
        *flag.change(subject, False),
        Instr("move", (0,), current),
        again,
        Instr("move", (current,), previous),
        load(links, previous, current),
        Instr("je", (current, subject), target=again, when=False),
        load(links, subject, following),
        _store(links, previous, following),
    ]


def _unlist_all(flag: Flag, links: Cell, subject: Temp) -> Code:
    again = Label()
    return [
        load(links, 0, subject),
        Instr("jz", (subject,), target=RETURN_TRUE),
        _store(links, 0, 0),
        again,
        *flag.change(subject, False),
        load(links, subject, subject),
        Instr("jz", (subject,), target=again, when=False),
    ]
