"""@tree and @dynamic."""

from collections.abc import Iterator
from contextlib import contextmanager

from dgz.evaluate.values import Object
from dgz.evaluate.world import Store, World
from dgz.language import builtins
from dgz.program.looks import FIXED_PITCH
from dgz.program.model import Kind
from dgz.workbench.debugger.output.spelling import phrase, spell
from dgz.workbench.debugger.output.typesetter import Typesetter


def print_tree(out: Typesetter, world: World) -> None:
    parents = world.stores.get(builtins.PARENT) or Store(Kind.PARENT)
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


def print_dynamic_state(out: Typesetter, world: World, names: list[str]) -> None:
    """`names` are those of the dynamic predicates, in the order in which to show them."""

    def stores(*kinds: Kind) -> Iterator[tuple[str, Store]]:
        for name in names:
            store = world.stores.get(name) or Store(Kind.PARENT)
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


@contextmanager
def _section(out: Typesetter, heading: str) -> Iterator[None]:
    out.line()
    out.emphasised(heading)
    out.line()
    out.emphasise(FIXED_PITCH)
    yield
    out.emphasise(0)
