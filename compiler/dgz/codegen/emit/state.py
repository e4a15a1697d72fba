"""Code that reads and changes flags, variables and the object tree."""

from collections.abc import Callable
from typing import Final

from dgz.codegen.abi import support
from dgz.codegen.abi.callees import Callee, made_to_order
from dgz.codegen.emit.builder import Builder
from dgz.codegen.emit.switches import require_among
from dgz.codegen.emit.terms import require_kinds
from dgz.codegen.plan.storage import Location, ObjectFlag
from dgz.ir import nodes, types
from dgz.program.model import Kind, Predicate
from dgz.zcode.instructions import RETURN_TRUE, Code, Instr, Label, Operand, Symbol, Temp

# What it saves, and takes, to write a simple value in line to a variable that may hold a list.
_STORE_CYCLES: Final = 2400
_STORE_BYTES: Final = 10


def emit_has_flag(builder: Builder, node: nodes.HasFlag) -> None:
    storage = builder.storage
    if node.object is None:
        location = storage.locations[node.predicate]
        builder.fail_if("jz", location.register or builder.compute("loadb", location.table, 0))
    elif node.predicate in storage.flags:
        require_kinds(builder, builder.operand(node.object), node.type, types.OBJECT)
        if builder.reachable:
            builder.extend(
                storage.flags[node.predicate].test(builder.operand(node.object), builder.state.failure(), when=False)
            )
    else:
        require_among(builder, builder.operand(node.object), storage.object_sets[node.predicate])


def emit_has_parent(builder: Builder, node: nodes.HasParent) -> None:
    builder.fail_if("jin", builder.operand(node.object), builder.operand(node.parent), when=False)


def emit_read(builder: Builder, node: nodes.Read) -> None:
    value = builder.target(node.target)
    index = 0 if node.object is None else builder.operand(node.object)
    if node.predicate.kind is Kind.PARENT:
        builder.emit("get_parent", index, store=value)
    else:
        builder.extend([load(builder.storage.locations[node.predicate], index, value)])
    if not node.type & types.ON_HEAP:
        if node.checks_if_set:
            builder.fail_if("jz", value)
        return
    ready = Label()
    builder.fail_if("jz", value)
    if node.type & types.ATOMS & ~types.NIL:
        builder.branch("jl", value, builder.space.first_reference, to=ready)
    builder.call_with_effects(support.LOAD_TERM, value, store=value)
    builder.label(ready)


def emit_set_flag(builder: Builder, node: nodes.SetFlag) -> None:
    storage = builder.storage
    if node.object is None:
        builder.extend([_store(storage.locations[node.predicate], 0, int(node.truth))])
    elif node.predicate in storage.links:
        verb, write = ("set", _set_and_link) if node.truth else ("clear", _clear_and_unlink)
        builder.call(_flag_routine(builder, verb, node.predicate, write, parameters=1), builder.operand(node.object))
    else:
        builder.extend(storage.flags[node.predicate].change(builder.operand(node.object), node.truth))


def emit_write(builder: Builder, node: nodes.Write) -> None:
    index = 0 if node.object is None else builder.operand(node.object)
    value = 0 if node.value is None else builder.operand(node.value)
    if node.predicate.kind is Kind.PARENT:
        if node.value is None:
            builder.emit("remove_obj", index)
        else:
            builder.emit("insert_obj", index, value)
        return
    location = builder.storage.locations[node.predicate]
    if not builder.storage.holds_terms(node.predicate):
        builder.extend([_store(location, index, value)])
    elif not node.type & types.ON_HEAP and builder.pays(node, cycles_saved=_STORE_CYCLES, bytes_added=_STORE_BYTES):
        _overwrite_in_line(builder, location, index, value)
    else:
        _store_term(builder, location, index, value)


def _overwrite_in_line(builder: Builder, location: Location, index: Operand, value: Operand) -> None:
    """The new value needs no storage, so the long-term heap matters only if the old one has a block there."""
    old, released = Temp(), Label()
    builder.extend([load(location, index, old)])
    builder.branch("jl", old, builder.space.first_reference, to=released)
    builder.call(support.FREE_BLOCK, old)
    builder.label(released)
    builder.extend([_store(location, index, value)])


def _store_term(builder: Builder, location: Location, index: Operand, value: Operand) -> None:
    if isinstance(index, int):
        builder.call(support.STORE_TERM, Symbol(location.table.name, 2 * index), value)
    else:
        builder.call(support.STORE_TERM_OF, location.table, index, value)


def emit_clear_all(builder: Builder, node: nodes.ClearAll) -> None:
    storage = builder.storage
    if node.predicate.kind is Kind.PARENT:
        builder.call(support.REMOVE_ALL_OBJECTS)
    elif node.predicate.kind is Kind.OBJECT_FLAG:
        builder.call(_flag_routine(builder, "clear every", node.predicate, _clear_all_linked, parameters=0))
    elif storage.holds_terms(node.predicate):
        builder.call(support.UNSET_ALL_TERMS, storage.locations[node.predicate].table)
    else:
        location = storage.locations[node.predicate]
        builder.emit("copy_table", location.table, 0, (storage.objects + 1) * (1 if location.is_byte else 2))


def load(location: Location, index: Operand, into: Temp) -> Instr:
    if location.register is not None:
        return Instr("move", (location.register,), into)
    return Instr("loadb" if location.is_byte else "loadw", (location.table, index), into)


def _store(location: Location, index: Operand, value: Operand) -> Instr:
    if location.register is not None:
        return Instr("move", (value,), location.register)
    return Instr("storeb" if location.is_byte else "storew", (location.table, index, value))


def _flag_routine(
    builder: Builder,
    verb: str,
    predicate: Predicate,
    write: Callable[[ObjectFlag, Location, Temp], Code],
    parameters: int,
) -> Callee:
    storage = builder.storage
    name = f"{verb} ({predicate.name})"
    if name not in builder.routines.made_to_order:
        subject = Temp()
        code = write(storage.flags[predicate], storage.links[predicate], subject)
        builder.routines.made_to_order[name] = [subject], [*code, Instr("rtrue")]
    return made_to_order(name, parameters)


def _set_and_link(flag: ObjectFlag, links: Location, subject: Temp) -> Code:
    first = Temp()
    return [
        *flag.test(subject, RETURN_TRUE, when=True),
        *flag.change(subject, truth=True),
        load(links, 0, first),
        _store(links, subject, first),
        _store(links, 0, subject),
    ]


def _clear_and_unlink(flag: ObjectFlag, links: Location, subject: Temp) -> Code:
    """The object keeps its own link, for a search that is about to visit it."""
    previous, current, following, again = Temp(), Temp(), Temp(), Label()
    return [
        *flag.test(subject, RETURN_TRUE, when=False),
        *flag.change(subject, truth=False),
        Instr("move", (0,), current),
        again,
        Instr("move", (current,), previous),
        load(links, previous, current),
        Instr("je", (current, subject), target=again, when=False),
        load(links, subject, following),
        _store(links, previous, following),
    ]


def _clear_all_linked(flag: ObjectFlag, links: Location, subject: Temp) -> Code:
    again = Label()
    return [
        load(links, 0, subject),
        Instr("jz", (subject,), target=RETURN_TRUE),
        _store(links, 0, 0),
        again,
        *flag.change(subject, truth=False),
        load(links, subject, subject),
        Instr("jz", (subject,), target=again, when=False),
    ]
