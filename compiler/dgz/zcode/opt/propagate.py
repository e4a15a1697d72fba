"""One forward pass that propagates copies and constants, reuses results, and skips tests whose outcome is known.

It assumes that no load or store addresses a global.
"""

from __future__ import annotations

from typing import Final

from dgz.zcode.instructions import RETURN_FALSE, RETURN_TRUE, STACK, Code, Global, Instr, Label, Operand, Symbol, Temp
from dgz.zcode.liveness import written
from dgz.zcode.opcodes import (
    ARITHMETIC,
    BY_REFERENCE,
    ENDS_FLOW,
    LOADS,
    RUNS_CODE,
    TESTS,
    UPDATES,
    WITHOUT_EFFECT,
)
from dgz.zcode.opt.fold import COMMUTATIVE, IDENTITIES, evaluate
from dgz.zcode.opt.jumps import destination, go_to, label_positions
from dgz.zcode.opt.known_values import Known, KnownValues, Value

# Nothing is assumed at the head of a longer loop, which keeps the pass linear.
LONGEST_LOOP: Final = 100
MOST_TESTS_SKIPPED: Final = 40
_COMPUTATIONS: Final = ARITHMETIC | LOADS


def propagate(code: Code) -> Code:
    return _Propagation(code).run()


class _Propagation:
    def __init__(self, code: Code) -> None:
        self.code = code
        self.result: Code = []
        self.position = 0
        self.positions = label_positions(code)
        self.arriving: dict[int, KnownValues] = {}  # by position, what the branches seen so far bring there
        self.new_labels: dict[int, Label] = {}
        self.loop_ends: dict[int, int] = {}
        for position, instr in enumerate(code):
            if type(instr) is Instr and instr.target is not None:
                head = self.positions.get(instr.target, position)
                if head < position:
                    self.loop_ends[head] = position

    def run(self) -> Code:
        values: KnownValues | None = KnownValues({}, {}, {})
        new_labels = self.new_labels
        for position, instr in enumerate(self.code):
            self.position = position
            if type(instr) is Label:
                values = self._join(instr, values)
                continue
            if position in new_labels:
                values = self._join(new_labels[position], values)
            if values is None:
                continue
            op = instr.op
            if instr.args:
                instr = _substitute(instr, values)
            if instr.note is not None:
                values = self._keep(instr, values)
            elif op in TESTS and STACK not in instr.args:
                values = self._test(instr, values)
            elif op == "move":
                self._move(instr, values)
            elif op in _COMPUTATIONS and STACK not in instr.args:
                self._compute(instr, values)
            else:
                values = self._keep(instr, values)
        return self.result

    def _join(self, label: Label, values: KnownValues | None) -> KnownValues | None:
        position = self.position
        looping = position in self.loop_ends
        if values is not None and (looping or position in self.arriving) and self._just_set_constant():
            target = self._thread_jump(label, values)
            if target is not label:
                self.result.append(go_to(target, None))
                self._arrive(target, values)
                values = None
        self.result.append(label)
        arrived = self.arriving.pop(position, None)
        if values is None:
            values = arrived
        elif arrived is not None:
            values.meet(arrived)
        return self._loop_invariants(values) if looping else values

    def _just_set_constant(self) -> bool:
        last = self.result[-1] if self.result else None
        return type(last) is Instr and last.op == "move" and type(last.args[0]) is int and type(last.store) is Temp

    def _loop_invariants(self, values: KnownValues | None) -> KnownValues:
        """What holds on every way into the loop that begins here, less what the loop may change."""
        head = self.position
        end = self.loop_ends[head]
        changes = []
        position = head
        while position <= end:
            end = max(end, self.loop_ends.get(position, 0))
            if end - head > LONGEST_LOOP:
                return KnownValues({}, {}, {})
            if (side_entry := self.arriving.get(position)) is not None:
                values = values or side_entry.copy()
                values.meet(side_entry)
            if isinstance(instr := self.code[position], Instr):
                changes.append(instr)
            position += 1
        if values is None:
            return KnownValues({}, {}, {})
        for instr in changes:
            _forget_effects(instr, values)
        return values

    def _arrive(self, target: Label, values: KnownValues) -> None:
        """Takes over `values`."""
        position = self.positions.get(target, -1)
        if position > self.position:
            earlier = self.arriving.setdefault(position, values)
            if earlier is not values:
                earlier.meet(values)

    def _thread_jump(self, target: Label, values: KnownValues) -> Label:
        """Jump threading: where a forward transfer may go instead, given what is known on that edge."""
        code = self.code
        position = start = self.positions.get(target, -1)
        if position < self.position:
            return target
        for _ in range(MOST_TESTS_SKIPPED):
            instr = code[position]
            while type(instr) is Label:
                position += 1
                instr = code[position]
            if instr.op == "ret" and instr.note is None:
                bounds = values.range(values.value(instr.args[0]))
                if bounds in ((0, 0), (1, 1)):
                    return RETURN_TRUE if bounds[0] else RETURN_FALSE
            onward = destination(instr)
            if onward is None:
                if instr.op not in TESTS or instr.note is not None or STACK in instr.args:
                    break
                outcome = values.outcome_of(values.condition(instr))
                if outcome is None:
                    break
                onward = instr.target if outcome == instr.when else None
            if onward is None:
                start = position = position + 1
            else:
                start = position = self.positions.get(onward, -1)
                if position <= self.position:
                    return onward
        return self._label_at(start)

    def _label_at(self, position: int) -> Label:
        item = self.code[position]
        if type(item) is Label:
            return item
        label = self.new_labels.setdefault(position, Label())
        self.positions[label] = position
        return label

    def _test(self, instr: Instr, values: KnownValues) -> KnownValues | None:
        target = instr.target
        assert target is not None
        condition = values.condition(instr)
        outcome = values.outcome_of(condition)
        if outcome is not None:
            return self._keep(go_to(target, instr.origin), values) if outcome == instr.when else values
        if self.positions.get(target, -1) > self.position:
            taken = values.copy()
            taken.learn(condition, instr.when)
            instr = self._leave(instr, target, taken)
        values.learn(condition, not instr.when)
        self.result.append(instr)
        return values

    def _leave(self, instr: Instr, target: Label, values: KnownValues) -> Instr:
        onward = target if instr.op == "yield" else self._thread_jump(target, values)
        self._arrive(onward, values)
        return instr if onward is target else instr.with_target(onward, instr.when)

    def _move(self, instr: Instr, values: KnownValues) -> None:
        assert instr.store is not None
        known = values.value(instr.args[0])
        contents = values.private if type(instr.store) is Temp else values.globals
        if contents.get(instr.store) != known:
            values.assign(instr.store, known)
            self.result.append(instr)

    def _compute(self, instr: Instr, values: KnownValues) -> None:
        assert instr.store is not None
        operands = [values.value(arg) for arg in instr.args]
        key = (instr.op, *operands)
        known = values.memory.get(key)
        if known is None and instr.op in ARITHMETIC:
            known = _simplify(instr.op, operands)
        if known is None:
            known = values.memory[key] = Value()
        elif (holder := values.holder(known)) is not None:
            self._move(Instr("move", (holder,), instr.store, origin=instr.origin), values)
            return
        values.assign(instr.store, known)
        self.result.append(instr)

    def _keep(self, instr: Instr, values: KnownValues) -> KnownValues | None:
        """Passes an instruction on. Returns what is known after it, or None if control does not get there."""
        _forget_effects(instr, values)
        if instr.op == "storew":
            base, index, word = map(values.value, instr.args)
            values.memory["loadw", base, index] = word
        ends = instr.op in ENDS_FLOW
        if instr.target is not None and self.positions.get(instr.target, -1) > self.position:
            instr = self._leave(instr, instr.target, values if ends else values.copy())
        self.result.append(instr)
        return None if ends else values


def _substitute(instr: Instr, values: KnownValues) -> Instr:
    """Reads each temporary from the original of which it is a copy."""
    args: list[Operand] | None = None
    for index, arg in enumerate(instr.args):
        if type(arg) is Temp and (known := values.private.get(arg)) is not None:
            holder = values.holder(known)
            if holder is arg or holder is None or (index == 0 and instr.op in BY_REFERENCE):
                continue
            # The producer may yet put code that changes globals in front of these.
            if type(holder) is Global and (instr.note is not None or instr.op == "yield"):
                continue
            args = args or list(instr.args)
            args[index] = holder
    return instr if args is None else instr.with_operands(tuple(args), instr.store)


def _forget_effects(instr: Instr, values: KnownValues) -> None:
    op = instr.op
    if op not in WITHOUT_EFFECT and op not in UPDATES and op != "jump":
        values.memory = {}
        if op in RUNS_CODE:
            values.globals = {}
    if (place := written(instr)) is not None:
        values.forget(place)


def _simplify(op: str, operands: list[Known]) -> Known | None:
    numbers = [operand for operand in operands if type(operand) is int]
    if len(numbers) == len(operands):
        return evaluate(op, numbers)
    if not numbers:
        return None
    first, second = reversed(operands) if op in COMMUTATIVE and type(operands[0]) is int else operands
    if second == IDENTITIES.get(op):
        return first
    if type(first) is Symbol and op in ("add", "sub"):
        return Symbol(first.name, first.offset + (numbers[0] if op == "add" else -numbers[0]))
    return None
