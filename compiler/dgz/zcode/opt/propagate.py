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
from dgz.zcode.opt.facts import Facts, Known, Value
from dgz.zcode.opt.fold import COMMUTATIVE, IDENTITIES, evaluate
from dgz.zcode.opt.jumps import destination, go_to, label_positions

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
        self.arriving: dict[int, Facts] = {}  # by position, what the branches seen so far bring there
        self.new_labels: dict[int, Label] = {}
        self.loop_ends: dict[int, int] = {}
        for position, instr in enumerate(code):
            if type(instr) is Instr and instr.target is not None:
                head = self.positions.get(instr.target, position)
                if head < position:
                    self.loop_ends[head] = position

    def run(self) -> Code:
        facts: Facts | None = Facts({}, {}, {})
        new_labels = self.new_labels
        for position, instr in enumerate(self.code):
            self.position = position
            if isinstance(instr, Label):
                facts = self._join(instr, facts)
                continue
            if position in new_labels:
                facts = self._join(new_labels[position], facts)
            if facts is None:
                continue
            op = instr.op
            instr = _substitute(instr, facts)
            if instr.note is not None:
                facts = self._other(instr, facts)
            elif op in TESTS and STACK not in instr.args:
                facts = self._test(instr, facts)
            elif op == "move":
                self._move(instr, facts)
            elif op in _COMPUTATIONS and STACK not in instr.args:
                self._compute(instr, facts)
            else:
                facts = self._other(instr, facts)
        return self.result

    def _join(self, label: Label, facts: Facts | None) -> Facts | None:
        position = self.position
        looping = position in self.loop_ends
        if facts is not None and (looping or position in self.arriving) and self._just_set_constant():
            target = self._skip_tests(label, facts)
            if target is not label:
                self.result.append(go_to(target, None))
                self._arrive(target, facts)
                facts = None
        self.result.append(label)
        arrived = self.arriving.pop(position, None)
        if facts is None:
            facts = arrived
        elif arrived is not None:
            facts.meet(arrived)
        return self._loop_invariants(facts) if looping else facts

    def _just_set_constant(self) -> bool:
        last = self.result[-1] if self.result else None
        return type(last) is Instr and last.op == "move" and type(last.args[0]) is int and type(last.store) is Temp

    def _loop_invariants(self, facts: Facts | None) -> Facts:
        """What holds on every way into the loop that begins here, less what the loop may change."""
        head = self.position
        end = self.loop_ends[head]
        changes = []
        position = head
        while position <= end:
            end = max(end, self.loop_ends.get(position, 0))
            if end - head > LONGEST_LOOP:
                return Facts({}, {}, {})
            if (side_entry := self.arriving.get(position)) is not None:
                facts = facts or side_entry.copy()
                facts.meet(side_entry)
            if isinstance(instr := self.code[position], Instr):
                changes.append(instr)
            position += 1
        if facts is None:
            return Facts({}, {}, {})
        for instr in changes:
            _forget_effects(instr, facts)
        return facts

    def _arrive(self, target: Label, facts: Facts) -> None:
        """Takes over `facts`."""
        position = self.positions.get(target, -1)
        if position > self.position:
            earlier = self.arriving.setdefault(position, facts)
            if earlier is not facts:
                earlier.meet(facts)

    def _skip_tests(self, target: Label, facts: Facts) -> Label:
        """Where a forward transfer may go instead, given what is known on that edge."""
        code = self.code
        position = start = self.positions.get(target, -1)
        if position < self.position:
            return target
        for _ in range(MOST_TESTS_SKIPPED):
            instr = code[position]
            while isinstance(instr, Label):
                position += 1
                instr = code[position]
            if instr.op == "ret" and instr.note is None:
                bounds = facts.range(facts.value(instr.args[0]))
                if bounds in ((0, 0), (1, 1)):
                    return RETURN_TRUE if bounds[0] else RETURN_FALSE
            onward = destination(instr)
            if onward is None:
                if instr.op not in TESTS or instr.note is not None or STACK in instr.args:
                    break
                outcome = facts.answer(facts.question(instr))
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
        if isinstance(item, Label):
            return item
        label = self.new_labels.setdefault(position, Label())
        self.positions[label] = position
        return label

    def _test(self, instr: Instr, facts: Facts) -> Facts | None:
        target = instr.target
        assert target is not None
        question = facts.question(instr)
        outcome = facts.answer(question)
        if outcome is not None:
            return self._other(go_to(target, instr.origin), facts) if outcome == instr.when else facts
        if self.positions.get(target, -1) > self.position:
            taken = facts.copy()
            taken.learn(question, instr.when)
            instr = self._leave(instr, target, taken)
        facts.learn(question, not instr.when)
        self.result.append(instr)
        return facts

    def _leave(self, instr: Instr, target: Label, facts: Facts) -> Instr:
        onward = target if instr.op == "yield" else self._skip_tests(target, facts)
        self._arrive(onward, facts)
        return instr if onward is target else instr.with_target(onward, instr.when)

    def _move(self, instr: Instr, facts: Facts) -> None:
        assert instr.store is not None
        known = facts.value(instr.args[0])
        if (facts.private if type(instr.store) is Temp else facts.globals).get(instr.store) != known:
            facts.assign(instr.store, known)
            self.result.append(instr)

    def _compute(self, instr: Instr, facts: Facts) -> None:
        assert instr.store is not None
        operands = [facts.value(arg) for arg in instr.args]
        key = (instr.op, *operands)
        known = facts.memory.get(key)
        if known is None and instr.op in ARITHMETIC:
            known = _simplify(instr.op, operands)
        if known is None:
            known = facts.memory[key] = Value()
        elif (holder := facts.holder(known)) is not None:
            self._move(Instr("move", (holder,), instr.store, origin=instr.origin), facts)
            return
        facts.assign(instr.store, known)
        self.result.append(instr)

    def _other(self, instr: Instr, facts: Facts) -> Facts | None:
        _forget_effects(instr, facts)
        if instr.op == "storew":
            base, index, word = map(facts.value, instr.args)
            facts.memory["loadw", base, index] = word
        ends = instr.op in ENDS_FLOW
        if instr.target is not None and self.positions.get(instr.target, -1) > self.position:
            instr = self._leave(instr, instr.target, facts if ends else facts.copy())
        self.result.append(instr)
        return None if ends else facts


def _substitute(instr: Instr, facts: Facts) -> Instr:
    """Reads each temporary from the original of which it is a copy."""
    args: list[Operand] | None = None
    for index, arg in enumerate(instr.args):
        if type(arg) is Temp and (known := facts.private.get(arg)) is not None:
            holder = facts.holder(known)
            if holder is arg or holder is None or (index == 0 and instr.op in BY_REFERENCE):
                continue
            # The producer may yet put code that changes globals in front of these.
            if type(holder) is Global and (instr.note is not None or instr.op == "yield"):
                continue
            args = args or list(instr.args)
            args[index] = holder
    return instr if args is None else instr.with_operands(tuple(args), instr.store)


def _forget_effects(instr: Instr, facts: Facts) -> None:
    op = instr.op
    if op not in WITHOUT_EFFECT and op not in UPDATES and op != "jump":
        facts.memory = {}
        if op in RUNS_CODE:
            facts.globals = {}
    if (place := written(instr)) is not None:
        facts.forget(place)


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
