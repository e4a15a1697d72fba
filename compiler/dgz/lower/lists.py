"""The built-in predicates on lists."""

from collections.abc import Sequence

from dgz.ir import nodes, primitives, types
from dgz.ir.nodes import Demand
from dgz.ir.operands import Constant, Operand
from dgz.lower.calls import call
from dgz.lower.dynamic import each_row
from dgz.lower.fixpoint import Variants
from dgz.lower.symbolic import Path, Unknown, Value
from dgz.lower.unification import require_one_of, unify
from dgz.program import model


def member(variants: Variants, path: Path, args: Sequence[Value], demand: Demand) -> None:
    item, among = args
    item_type, list_type = path.type_of(item), path.type_of(among)
    if not list_type & types.PAIR:
        raise path.end()
    known = path.resolve(among)
    if isinstance(known, Constant):
        items = tuple(known.items())
        distinct = demand is Demand.FIRST or len({each.key for each in items}) == len(items)
        if distinct and not item_type & types.FREE and not any(each.parts for each in items):
            require_one_of(path, item, tuple(dict.fromkeys(items)))
            return
        if demand is not Demand.FIRST and isinstance(path.resolve(item), Unknown):
            each_row(path, [item], [(each,) for each in items], demand)
            return
    if demand is Demand.FIRST and not item_type & types.UNBOUND:
        _test_membership(path, item, among)
        return
    if list_type & types.FREE:
        path.require(among, types.PAIR)
    call(variants, path, variants.prelude.member, args, demand)


def append(variants: Variants, path: Path, args: Sequence[Value], demand: Demand) -> None:
    front, back, whole = args
    front_type = path.type_of(front)
    if path.resolve(front) is path.constants.nil:
        unify(path, back, whole)
    elif isinstance(path.resolve(whole), Unknown) or front_type & (types.FREE | types.TAIL_FREE):
        first, second = path.operand(front), path.operand(back)
        type = path.type_of(second)
        if front_type & types.PAIR:
            if_front_is_empty = type if front_type & types.NIL else types.NOTHING
            type = types.pair(types.element(front_type), type) | if_front_is_empty
        result = path.slot(type)
        path.code.append(nodes.Apply(primitives.APPEND, (first, second), result))
        unify(path, whole, result)
    else:
        call(variants, path, variants.prelude.append, args, Demand.FIRST)


def split(variants: Variants, path: Path, args: Sequence[Value], demand: Demand) -> None:
    whole, keywords, left, right = args
    path.require(whole, types.PAIR)
    path.require(keywords, types.KINDS)
    atoms = _few_simple_atoms(path.resolve(keywords))
    if atoms and variants.optimise:
        known = model.List(tuple(each.atom for each in atoms if each.atom), model.NIL)
        call(variants, path, variants.prelude.split(known), [whole, whole, left, right], demand)
    else:
        call(variants, path, variants.prelude.split(None), [whole, keywords, whole, left, right], demand)


def _few_simple_atoms(keywords: Value) -> list[Constant]:
    """The keywords, if FIND_ATOMS can take them as arguments."""
    if not isinstance(keywords, Constant) or keywords.type & types.IMPROPER:
        return []
    atoms = list(keywords.items()) if keywords.parts else [keywords]
    are_simple = all(types.is_within(atom.type, types.SIMPLE_ATOMS) for atom in atoms)
    return atoms if are_simple and len(atoms) <= primitives.MOST_ATOMS_FOUND else []


def find_keyword(variants: Variants, path: Path, args: Sequence[Value], demand: Demand) -> None:
    """For the prelude: the first pair of a list whose head would unify with a keyword."""
    keywords, rest = path.operand(args[0]), path.operand(args[1])
    type = path.type_of(rest)
    if not type & types.PAIR:
        raise path.end()
    found = path.slot(types.only(type, types.PAIR) & ~types.REFERENCE)
    grows = bool((type | path.type_of(keywords)) & (types.FREE | types.TAIL_FREE))
    atoms: Sequence[Operand] = _few_simple_atoms(keywords)
    if types.is_within(path.type_of(keywords), types.SIMPLE_ATOMS):
        atoms = [keywords]
    if atoms and not type & types.REFERENCES:
        path.code.append(nodes.Apply(primitives.FIND_ATOMS[len(atoms)], (rest, *atoms), found))
    else:
        path.code.append(nodes.Apply(primitives.FIND_KEYWORD, (keywords, rest), found, is_pure=not grows))
    unify(path, args[2], found)


def copy_until(variants: Variants, path: Path, args: Sequence[Value], demand: Demand) -> None:
    """For the prelude: the elements of a list before one of its pairs."""
    whole, pair = path.operand(args[0]), path.operand(args[1])
    front = path.slot(types.list_of(types.element(path.type_of(whole))))
    path.code.append(nodes.Apply(primitives.COPY_PREFIX, (whole, pair), front))
    unify(path, args[2], front)


def _test_membership(path: Path, item: Value, among: Value) -> None:
    operands = path.operand(item), path.operand(among)
    item_type, list_type = map(path.type_of, operands)
    element = types.element(list_type)
    test = primitives.MEMBER
    if not item_type & (types.PAIR | types.EXTENDED):
        may_match_a_stem = element & types.EXTENDED and item_type & types.WORD
        needs_care = list_type & types.REFERENCES or may_match_a_stem
        test = primitives.ATOM_MEMBER if needs_care else primitives.IDENTICAL_MEMBER
    elif not list_type & types.REFERENCES and not element & (types.PAIR | types.WORDS):
        test = primitives.IDENTICAL_MEMBER
    changes = bool(list_type & types.UNBOUND)
    path.code.append(nodes.Apply(test, operands, is_pure=not changes))
    if not changes:
        path.narrow(item, types.unifiable(element))
