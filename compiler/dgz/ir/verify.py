"""Checks the rules of the IR and the claims that code generation trusts, so that a faulty pass stops the build.

It follows every path through a variant, with the slots written so far and the kinds of value that each may hold.
Lowering learns more from unification than is followed here, so a slot that may have taken part in one is trusted.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence, Sized
from typing import Final

from dgz.ir import nodes, types
from dgz.ir.dump import variant_lines
from dgz.ir.module import Module, call_graph
from dgz.ir.nodes import Demand, Variant
from dgz.ir.operands import Constant, Operand, Slot
from dgz.ir.types import Type

Known = dict[Slot, Type]  # the slots that are written on every path to some point

_OUTERMOST: Final = types.KINDS | types.FREE | types.REFERENCE  # what a type says of a value, without its contents
_TRUSTED: Final = types.NOTHING  # is within every type
_ENDS_PATH: Final = (nodes.Exit, nodes.Fail, nodes.Stop, nodes.Error)
# Lowering may learn more of what these read, then or later.
_MAY_NARROW: Final = (nodes.Same, nodes.Apply, nodes.Call, nodes.MakePair, nodes.MakeList, nodes.Deref, nodes.Stem)


class InvalidIR(Exception):
    """A fault of the compiler, never of the program."""


def verify(module: Module, after: str) -> None:
    """Raises InvalidIR. `after` names the step that ran last."""
    if call_graph(module.roots) != module.calls:
        raise InvalidIR(f"after {after}, the call graph is out of date")
    for variant in module.variants:
        try:
            _PathChecker(variant).check()
            _check_tail_calls(variant)
            _check_unchecked_reads(variant)
            if variant.never_fails:
                _require(variant.demand is Demand.FIRST, "only a variant for the first solution can never fail")
                _require(not _may_fail(variant.body), "it is marked as never failing, but may fail")
        except InvalidIR as fault:
            listing = "\n".join(variant_lines(variant, module.object_names))
            raise InvalidIR(f"after {after}, in ({variant.predicate.name}): {fault}\n{listing}") from None


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise InvalidIR(fault)


def _require_count(given: Sized, wanted: Sized, what: str) -> None:
    _require(len(given) == len(wanted), f"the number of {what} is {len(given)}, not {len(wanted)}")


class _PathChecker:
    def __init__(self, variant: Variant) -> None:
        self._variant = variant
        self._writers: dict[Slot, nodes.Node] = {}

    def check(self) -> None:
        variant = self._variant
        _require_count(variant.params, variant.input_types, "parameters")
        for slot, type in zip(variant.params, variant.input_types, strict=True):
            _require(types.is_within(type, slot.type), "a parameter has a narrower type than its arguments")
        end = self._block(variant.body, {slot: slot.type & _OUTERMOST for slot in variant.params})
        _require(end is None, "a path runs off the end of the body")

    def _block(self, block: nodes.Block, known: Known) -> Known | None:
        """Gives what is known at its end, or None if no path gets there. It may change `known`."""
        for node in block:
            for operand in node.reads():
                if isinstance(operand, Slot) and operand not in known:
                    raise InvalidIR(f"{type(node).__name__} reads a slot before it is written")
            self._check_counts(node)
            for operand, claimed in self._claims(node):
                _check_claim(node, operand, claimed, known)
            if isinstance(node, _ENDS_PATH) or (isinstance(node, nodes.System) and node.never_returns()):
                return None
            if isinstance(node, nodes.CompoundNode):
                after = self._compound(node, known)
                if after is None:
                    return None
                known = after
            for slot in node.writes():
                self._write(node, slot, known)
            _learn(node, known)
        return known

    def _compound(self, node: nodes.CompoundNode, known: Known) -> Known | None:
        match node:
            case nodes.Once() | nodes.Area():
                return self._block(node.body, known)
            case nodes.Stoppable() | nodes.Collect():
                self._block(node.body, known.copy())
                return known
            case nodes.Or() | nodes.Select():
                return _join([self._block(branch, known.copy()) for branch in node.branches])
            case nodes.Switch():
                cases = [(types.union(atom.type for atom in atoms), block) for atoms, block in node.cases]
                if node.pair is not None:
                    cases.append((types.PAIR, node.pair))
                return _join([self._block(block, known | {node.value: kinds}) for kinds, block in cases])
            case nodes.If():
                passed = self._block(node.condition, known.copy())
                then = None if passed is None else self._block(node.then, passed)
                match node.condition:
                    case []:
                        return then
                    case [nodes.IsKind() as test] if not test.type & types.FREE:
                        known[test.value] &= ~test.kinds
                return _join([then, self._block(node.otherwise, known)])

    def _write(self, node: nodes.Node, slot: Slot, known: Known) -> None:
        first = self._writers.setdefault(slot, node)
        is_join = isinstance(first, nodes.Move) and isinstance(node, nodes.Move)
        if slot in known or not (first is node or is_join):
            raise InvalidIR(f"{type(node).__name__} writes a slot a second time")
        if isinstance(node, nodes.Move):
            known[slot] = _kinds_of(node.source, known)
        elif isinstance(node, nodes.Collect):
            known[slot] = types.NUMBER if node.kind == "sum" else types.list_of(node.type) & _OUTERMOST
        else:
            known[slot] = slot.type & _OUTERMOST

    def _check_counts(self, node: nodes.Node) -> None:
        match node:
            case nodes.Call():
                _require_count(node.inputs, node.variant.input_types, "inputs of a call")
                _require_count(node.outputs, node.variant.output_types, "outputs of a call")
                for slot, type in zip(node.outputs, node.variant.output_types, strict=True):
                    _require(types.is_within(type, slot.type), "a call takes an output to have too narrow a type")
            case nodes.Exit():
                _require(self._variant.succeeds, "it is marked as never succeeding, but has an exit")
                _require_count(node.outputs, self._variant.output_types, "outputs of an exit")
            case nodes.Apply(primitive=primitive):
                _require_count(node.args, primitive.params, f"arguments of {primitive.name}")
                _require((node.target is None) == (primitive.result is None), f"{primitive.name} has a wrong target")
                _require((node.word_map is not None) == primitive.takes_word_map, "a word map is missing or astray")
            case nodes.EachRow():
                for row in node.rows:
                    _require_count(row, node.targets, "cells of a row")
            case nodes.EachMatch():
                for _, row in node.rows:
                    _require_count(row, node.targets, "cells of a row")

    def _claims(self, node: nodes.Node) -> Iterable[tuple[Operand | None, Type]]:
        """The types that the code for an operation takes its operands to have."""
        match node:
            case nodes.Call():
                return zip(node.inputs, node.variant.input_types, strict=True)
            case nodes.Exit():
                return zip(node.outputs, self._variant.output_types, strict=True)
            case nodes.Apply():
                return zip(node.args, node.primitive.params, strict=True)
            case nodes.Load():
                return [(node.pair, types.ANY_PAIR)]
            case nodes.Less() | nodes.Arithmetic():
                return [(node.first, types.NUMBER), (node.second, types.NUMBER)]
            case nodes.Same():
                return [(node.first, node.first_type), (node.second, node.second_type)]
            case nodes.IsKind() | nodes.Switch() | nodes.Print() | nodes.Keep():
                return [(node.value, node.type)]
            case nodes.Stem():
                return [(node.source, node.type)]
            case nodes.HasFlag():
                return [(node.object, node.type)]
            case nodes.Write():
                return [(node.object, types.OBJECT), (node.value, node.type)]
            case nodes.Read() | nodes.SetFlag() | nodes.HasParent() | nodes.EachChild():
                return [(operand, types.OBJECT) for operand in node.reads()]
        return ()


def _check_claim(node: nodes.Node, operand: Operand | None, claimed: Type, known: Known) -> None:
    if operand is not None and not types.is_within(actual := _kinds_of(operand, known), claimed):
        raise InvalidIR(
            f"{type(node).__name__} takes an operand to be <{types.describe(claimed)}>, "
            f"but it may be <{types.describe(actual)}>{' or a reference' if actual & types.REFERENCE else ''}"
        )


def _kinds_of(operand: Operand, known: Known) -> Type:
    return operand.type & _OUTERMOST if isinstance(operand, Constant) else known[operand]


def _learn(node: nodes.Node, known: Known) -> None:
    """From the fact that an operation has succeeded."""
    if isinstance(node, nodes.IsKind):
        known[node.value] &= node.kinds
    elif isinstance(node, nodes.OneOf):
        known[node.value] &= types.union(atom.type for atom in node.atoms)
    elif isinstance(node, nodes.HasFlag) and isinstance(node.object, Slot):
        known[node.object] &= types.OBJECT
    elif isinstance(node, nodes.EachIfUnbound):
        known[node.value] = _TRUSTED
    elif isinstance(node, _MAY_NARROW):
        for operand in node.reads():
            if isinstance(operand, Slot):
                known[operand] = _TRUSTED


def _join(ends: Sequence[Known | None]) -> Known | None:
    joined = None
    for end in ends:
        if joined is None:
            joined = end
        elif end is not None:
            joined = {slot: kinds | end[slot] for slot, kinds in joined.items() if slot in end}
    return joined


def _may_fail(block: nodes.Block) -> bool:
    """Whether failure may get back to the start of a block, in a variant that claims never to fail."""
    fails = False
    for index, node in enumerate(block):
        if isinstance(node, nodes.Just):
            is_safe = isinstance(block[-1], nodes.Exit | nodes.Stop) and not _may_fail(block[index + 1 :])
            _require(is_safe, "it is marked as never failing, but may fail after (just)")
            break
        if isinstance(node, nodes.Repeat):
            _may_fail(block[index + 1 :])  # only a (just) there can get past the choice
            break
        inner = [_may_fail(each) for each in node.blocks()]
        if isinstance(node, nodes.Or):
            inner = [all(inner)]
        elif isinstance(node, nodes.If | nodes.Stoppable | nodes.Collect):
            inner = inner[1:]  # they catch the failure of their first block
        fails = fails or node.can_fail() or any(inner)
    return fails


def _check_unchecked_reads(variant: Variant) -> None:
    for block in nodes.all_blocks(variant.body):
        for index, node in enumerate(block):
            if isinstance(node, nodes.Read) and not node.checks_if_set:
                is_tested = any(nodes.tests_identity(test, node.target) for test in block[index + 1 : index + 2])
                _require(is_tested, "a variable that may be unset is read without a test")


def _check_tail_calls(caller: Variant) -> None:
    for block in nodes.all_blocks(caller.body):
        for index, node in enumerate(block):
            if isinstance(node, nodes.Call) and node.tail:
                drops_solutions = node.variant.demand is Demand.EACH and caller.demand is not Demand.EACH
                _require(not drops_solutions, "a tail call leaves choices that its caller must drop")
                _check_tail_call(node, node.tail, block[index + 1 :])


def _check_tail_call(call: nodes.Call, tail: nodes.TailCall, rest: nodes.Block) -> None:
    match rest:
        case [nodes.Fail()]:
            _require(not call.variant.succeeds, "a tail call may succeed, and is followed by failure")
        case [*between, nodes.Exit(outputs)]:
            only_builds = all(isinstance(node, nodes.MakePair | nodes.MakeVariable | nodes.Deref) for node in between)
            _require(only_builds, "work is left after a tail call")
            _require_count(outputs, call.outputs, "outputs after a tail call")
            pairs = {node.target: node for node in between if isinstance(node, nodes.MakePair)}
            for index, result in enumerate(outputs):
                for head in tail.heads.get(index, ()):
                    pair = pairs.get(result) if isinstance(result, Slot) else None
                    if pair is None or head not in (None, pair.head) or head in call.outputs:
                        raise InvalidIR("a tail call puts the wrong element in front of an output")
                    result = pair.tail
                _require(result is call.outputs[index], "the outputs of a tail call are not those of its caller")
            read_early = {operand for node in tail.hoisted for operand in node.reads()}
            _require(read_early.isdisjoint(call.outputs), "an output of a tail call is read before the call")
        case _:
            raise InvalidIR("work is left after a tail call")
