"""Code that picks one of many ways by a value: comparisons, binary search, or a table."""

from collections.abc import Sequence
from itertools import accumulate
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
_DOUBT: Final = 0.5  # this share of the mean count is added to each case, for what the scripts did not do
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
        KeyTable(builder, list(dict.fromkeys(atoms))).search(value)
    else:
        found = Label()
        failure = builder.state.failure()
        _Dispatch(builder, value, failure, heat={}).compare({found: list(atoms)}, failure)
        builder.label(found)
        builder.reachable = True


class KeyTable:
    """A table of keys that is searched with `scan_table`. A long one is hashed, which changes their order."""

    def __init__(self, builder: Builder, keys: Sequence[int]) -> None:
        self._builder = builder
        tuning = builder.options.tuning
        self._hashed = hash_keys(keys, tuning.cycles_per_byte) if len(keys) >= tuning.fewest_keys_hashed else None
        self.keys = list(keys) if self._hashed is None else [keys[index] for index in self._hashed.order]

    def search(self, key: Operand, following: Sequence[int] = ()) -> Temp:
        """Gives the address of the key, or fails. The words that are `following` come after the last key."""
        builder, hashed = self._builder, self._hashed
        table = builder.data.words([*self.keys, *following])
        start: Operand = table
        span = len(self.keys)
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
        default = None if is_sure else builder.state.failure()
        _Dispatch(builder, value, default, _case_heat(builder, cases)).search(sorted(targets.items()), WHOLE_RANGE)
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
    targets = [(index, label) for index, (label, _) in enumerate(cases, 1)]
    _Dispatch(builder, number, default=None, heat={}).search(targets, (1, count))
    builder.branches(ends, cases)


def _case_heat(builder: Builder, cases: list[tuple[Label, nodes.Block]]) -> dict[Label, float]:
    """How often each case is taken, if `--tune` has counted that. Its busiest rule tells."""
    if builder.survey.frequencies.counted is None:
        return {}
    return {
        label: max((builder.heat(node) for node in nodes.walk(block) if isinstance(node, nodes.EnterRule)), default=0)
        for label, block in cases
    }


class _Dispatch:
    """A search for a value among the keys of some cases: binary at first, and then by comparisons."""

    def __init__(self, builder: Builder, value: Operand, default: Label | None, heat: dict[Label, float]) -> None:
        """Without a `default`, the value is sure to be among the keys."""
        self._builder = builder
        self._value = value
        self._default = default
        margin = _DOUBT * sum(heat.values()) / len(heat) if heat else 0
        self._weights = {label: each + margin for label, each in heat.items()} if margin else None

    def search(self, targets: list[tuple[int, Label]], bounds: tuple[int, int]) -> None:
        """`targets` are in order, and the value is within `bounds`."""
        builder = self._builder
        groups: dict[Label, list[int]] = {}
        for key, label in targets:
            groups.setdefault(label, []).append(key)
        is_exhaustive = bounds[1] - bounds[0] + 1 == len(targets)
        default = None if is_exhaustive else self._default
        comparisons = sum(ceil(len(keys) / COMPARED_AT_ONCE) for keys in groups.values())
        if comparisons <= builder.options.tuning.most_comparisons or (default is None and len(groups) == 1):
            self.compare(groups, default)
            return
        middle = self._middle(targets, groups)
        border, upper = targets[middle][0], Label()
        builder.branch("jl", self._value, border, to=upper, when=False)
        self.search(targets[:middle], (bounds[0], border - 1))
        builder.label(upper)
        self.search(targets[middle:], (border, bounds[1]))

    def _middle(self, targets: list[tuple[int, Label]], groups: dict[Label, list[int]]) -> int:
        if self._weights is None:
            return len(targets) // 2
        before = list(accumulate((self._weights[label] / len(groups[label]) for _, label in targets), initial=0.0))
        return min(range(1, len(targets)), key=lambda middle: abs(before[middle] - before[-1] / 2))

    def compare(self, groups: dict[Label, list[int]], default: Label | None) -> None:
        builder, value = self._builder, self._value
        # The first group is tested last, since its code is the likeliest to follow.
        first, *others = groups
        order = [*others, first]
        if self._weights is not None:
            order.sort(key=self._weights.__getitem__, reverse=True)
        if default is None:
            default = order.pop()
        for label in order:
            keys = groups[label]
            for start in range(0, len(keys), COMPARED_AT_ONCE):
                builder.branch("je", value, *keys[start : start + COMPARED_AT_ONCE], to=label)
        builder.jump(default)


def _only_succeeds(block: nodes.Block) -> bool:
    last = block[-1] if block else None
    return isinstance(last, nodes.Exit) and not last.outputs and all(isinstance(n, nodes.EnterRule) for n in block[:-1])
