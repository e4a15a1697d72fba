"""@tree and @dynamic."""

from collections.abc import Iterator
from contextlib import contextmanager

from dgz.diagnostics import Span
from dgz.evaluate.values import Object
from dgz.evaluate.world import Store, World
from dgz.language import builtins
from dgz.program.looks import FIXED_PITCH
from dgz.program.model import Kind
from dgz.resolve.check import CheckedProgram
from dgz.resolve.draft import Procedure, Update, walk
from dgz.workbench.debugger.output.spelling import phrase, spell
from dgz.workbench.debugger.output.typesetter import Typesetter


def print_tree(out: Typesetter, world: World) -> None:
    parents = world.stores[builtins.PARENT]
    pending = [(root, 1) for root in reversed(world.objects) if root not in parents.values]
    with _section(out, "OBJECT TREE"):
        while pending:
            member, depth = pending.pop()
            out.spaces(6 * depth)
            out.word(spell(member))
            out.line()
            pending += [(child, depth + 1) for child in reversed(_children(parents, member))]


def _children(parents: Store, parent: Object) -> list[Object]:
    children = []
    child = parents.first.get(parent)
    while child is not None:
        children.append(child)
        child = parents.following.get(child)
    return children


def print_dynamic_state(out: Typesetter, world: World, checked: CheckedProgram) -> None:
    names = [name for name in _dynamic_predicates(checked) if name in world.stores]

    def stores(*kinds: Kind) -> Iterator[tuple[str, Store]]:
        for name in names:
            store = world.stores[name]
            if store.kind in kinds:
                yield f"        {phrase(name, '$' * name.split(' ').count('$')):40}", store

    with _section(out, "GLOBAL FLAGS"):
        for label, store in stores(Kind.GLOBAL_FLAG):
            out.word(f"{label} {'on' if store.values else 'off'}{' (changed)' if store.changed else ''}")
            out.line()
    out.blank_lines(1)
    with _section(out, "PER-OBJECT FLAGS"):
        for label, store in stores(Kind.OBJECT_FLAG):
            out.word(label)
            out.line()
            if store.values:
                out.word(" " * 16)
            for owner in filter(None, store.owners()):
                out.word(spell(owner))
            out.line()
    out.blank_lines(1)
    with _section(out, "GLOBAL VARIABLES"):
        for label, store in stores(Kind.GLOBAL_VARIABLE):
            out.word(label)
            out.word(spell(store.values[None]) if store.values else "<unset>")
            out.line()
    out.blank_lines(1)
    with _section(out, "PER-OBJECT VARIABLES"):
        for label, store in stores(Kind.PARENT, Kind.OBJECT_VARIABLE):
            out.word(label)
            out.line()
            for owner in world.objects:
                if owner in store.values:
                    out.word(f"{'':16}#{owner.name:30} {spell(store.values[owner])}")
                    out.line()


def _dynamic_predicates(checked: CheckedProgram) -> list[str]:
    """In dgdebug's order: that of their declarations, or else of their first (now), a predicate's rules at a time."""
    ranks = {file.path: rank for rank, file in enumerate(checked.files)}

    def position(span: Span) -> tuple[int, ...]:
        return ranks.get(span.path, len(ranks)), *span.start

    def first_mention(procedure: Procedure) -> tuple[int, ...]:
        spans = [*procedure.queried_at, *(rule.span for rule in procedure.written_rules)]
        spans += [procedure.interface.span] if procedure.interface else []
        return () if procedure.builtin else min(map(position, spans), default=())

    procedures = list(checked.procedures.values())
    declared = {
        each.name: each.dynamic_at for each in procedures if each.kind is Kind.GLOBAL_VARIABLE and each.dynamic_at
    }
    rules = (rule for procedure in sorted(procedures, key=first_mention) for rule in procedure.written_rules)
    changed = (goal.procedure.name for rule in rules for goal in walk(rule.body) if isinstance(goal, Update))
    return list(
        dict.fromkeys([builtins.PARENT, *sorted(declared, key=lambda name: position(declared[name])), *changed])
    )


@contextmanager
def _section(out: Typesetter, heading: str) -> Iterator[None]:
    out.line()
    out.emphasised(heading)
    out.line()
    out.emphasise(FIXED_PITCH)
    yield
    out.emphasise(0)
