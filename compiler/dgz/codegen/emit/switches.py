"""Code that picks one of many ways by a value: comparisons, binary search, or a table."""

from collections.abc import Sequence
from itertools import chain
from math import ceil
from typing import Final

from dgz.codegen.abi import support
from dgz.codegen.emit.builder import Builder
from dgz.codegen.emit.terms import require_kinds
from dgz.codegen.plan.hashing import hash_keys
from dgz.ir import nodes, types
from dgz.zcode.instructions import Label, Operand, Temp

COMPARED_AT_ONCE: Final = 3
WHOLE_RANGE: Final = (-0x8000, 0x7FFF)
_SELECTORS: Final = {
    "stopping": support.SELECT_STOPPING,
    "cycling": support.SELECT_CYCLING,
    "at random": support.SELECT_AT_RANDOM,
    "then at random": support.SELECT_THEN_AT_RANDOM,
    "then purely at random": support.SELECT_THEN_PURELY,
}


def emit_one_of(builder: Builder, node: nodes.OneOf) -> None:
    require_among(builder, builder.operand(node.value), [builder.data.key_value(atom) for atom in node.atoms])


def emit_on_turn(builder: Builder, node: nodes.OnTurn) -> None:
    builder.fail_if("je", builder.operand(node.turn), 0, node.number, when=False)


def require_among(builder: Builder, value: Operand, atoms: Sequence[int]) -> None:
    if isinstance(value, int):
        if value not in atoms:
            builder.fail()
    elif len(atoms) <= COMPARED_AT_ONCE:
        builder.fail_if("je", value, *atoms, when=False)
    elif max(atoms) - min(atoms) == len(set(atoms)) - 1:
        builder.fail_if("jl", value, min(atoms))
        builder.fail_if("jg", value, max(atoms))
    elif len(atoms) >= builder.options.tuning.fewest_atoms_scanned and builder.data.constants.uses_tables:
        search_table(builder, value, [[atom] for atom in atoms])
    else:
        found = Label()
        _compare(builder, value, {found: list(atoms)}, builder.state.failure())
        builder.label(found)
        builder.reachable = True


def search_table(builder: Builder, key: Operand, rows: list[list[int]], ends_keys: bool = False) -> Temp:
    """Gives the address of the first row that begins with the key, or fails. Rows with equal keys stay together.

    The table is stored column by column. If it `ends_keys`, a 0 follows the first.
    """
    hashed = None
    if len(rows) >= builder.options.tuning.fewest_keys_hashed:
        hashed = hash_keys([row[0] for row in rows])
        rows = [rows[index] for index in hashed.order]
    keys, *columns = zip(*rows, strict=True)
    table = builder.data.words([*keys, *([0] if ends_keys else []), *chain(*columns)])
    start: Operand = table
    span = len(rows)
    if hashed is not None and hashed.mask:
        bucket = builder.compute("and", key, hashed.mask)
        start, span = builder.compute("loadw", builder.data.scan_starts(table, hashed), bucket), hashed.span
    place = Temp()
    builder.fail_if("scan_table", key, start, span, when=False, store=place)
    return place


def emit_switch(builder: Builder, node: nodes.Switch) -> None:
    value = builder.operand(node.value)
    if isinstance(value, int):
        blocks = [block for atoms, block in node.cases if any(builder.data.key_value(atom) == value for atom in atoms)]
        chosen = blocks[0] if blocks else None
        if value > builder.space.nil:
            chosen = node.pair
        builder.block([nodes.Fail()] if chosen is None else chosen, builder.commits)
        return
    if node.pair is None and not builder.options.debug and all(_only_succeeds(block) for _, block in node.cases):
        require_among(builder, value, [builder.data.key_value(atom) for atoms, _ in node.cases for atom in atoms])
        builder.block([nodes.Exit(())])
        return
    ends = builder.junction()
    cases = [(Label(), block) for _, block in node.cases]
    targets = {
        builder.data.key_value(atom): label
        for (atoms, _), (label, _) in zip(node.cases, cases, strict=True)
        for atom in atoms
    }
    if node.pair is not None:
        cases.insert(0, (Label(), node.pair))
        if len(targets) > 1:
            builder.branch("jl", value, builder.space.first_pair, to=cases[0][0], when=False)
    only_nil = node.type & types.ATOMS == types.NIL and builder.space.nil in targets
    if node.pair is not None and len(targets) <= 1:
        # The pair's case follows at once, as that is the one on which loops go round.
        for atom, label in targets.items():
            builder.branch("je", value, atom, to=label)
        remaining = node.type & ~types.NIL if only_nil else node.type
        require_kinds(builder, value, remaining, types.PAIR)
        builder.reachable = False
    else:
        is_sure = only_nil and (node.pair is not None or not node.type & types.PAIR)
        _dispatch(builder, value, sorted(targets.items()), None if is_sure else builder.state.failure(), WHOLE_RANGE)
    builder.branches(ends, cases)


def emit_select(builder: Builder, node: nodes.Select) -> None:
    count = len(node.branches)
    if count <= 1:
        builder.block(node.branches[0] if count else [], builder.commits)
        return
    number = Temp()
    if node.goal.form == "purely at random":
        builder.emit("random", count, store=number)
    else:
        builder.call(_SELECTORS[node.goal.form], builder.storage.counters[node.goal.site], count, store=number)
    ends = builder.junction()
    cases = [(Label(), block) for block in node.branches]
    _dispatch(builder, number, [(index, label) for index, (label, _) in enumerate(cases, 1)], None, (1, count))
    builder.branches(ends, cases)


def _dispatch(
    builder: Builder, value: Operand, targets: list[tuple[int, Label]], default: Label | None, bounds: tuple[int, int]
) -> None:
    """`targets` are in order. Without a `default`, the value is sure to be among them."""
    groups: dict[Label, list[int]] = {}
    for key, label in targets:
        groups.setdefault(label, []).append(key)
    comparisons = sum(ceil(len(keys) / COMPARED_AT_ONCE) for keys in groups.values())
    if bounds[1] - bounds[0] + 1 == len(targets):
        default = None
    if comparisons <= builder.options.tuning.most_comparisons or (default is None and len(groups) == 1):
        _compare(builder, value, groups, default)
        return
    middle = len(targets) // 2
    border, upper = targets[middle][0], Label()
    builder.branch("jl", value, border, to=upper, when=False)
    _dispatch(builder, value, targets[:middle], default, (bounds[0], border - 1))
    builder.label(upper)
    _dispatch(builder, value, targets[middle:], default, (border, bounds[1]))


def _compare(builder: Builder, value: Operand, groups: dict[Label, list[int]], default: Label | None) -> None:
    """The first group is tested last, since its code is the likeliest to follow."""
    (first, first_keys), *others = groups.items()
    for label, keys in others if default is None else [*others, (first, first_keys)]:
        for start in range(0, len(keys), COMPARED_AT_ONCE):
            builder.branch("je", value, *keys[start : start + COMPARED_AT_ONCE], to=label)
    builder.jump(default or first)


def _only_succeeds(block: nodes.Block) -> bool:
    last = block[-1] if block else None
    return isinstance(last, nodes.Exit) and not last.outputs and all(isinstance(n, nodes.EnterRule) for n in block[:-1])
