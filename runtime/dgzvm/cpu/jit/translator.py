"""Turns a region of Z-code into a Python function.

Locals are `l1`, `l2`..., stack slots are `s0`, `s1`... and `d` is the frame's depth. Nothing is spent on keeping the
machine's state in view: each line has a Site, from which a frame can be rebuilt if an exception passes through it.
Instructions are likewise counted while translating, and added to the meter only on leaving or looping.
"""

from types import CodeType
from typing import NamedTuple

from dgzvm.cpu.decoder import STACK, Instruction
from dgzvm.cpu.frames import FRAME_MASK, UNWIND, call_step
from dgzvm.cpu.jit.expressions import Expressions, Operand, add, less
from dgzvm.cpu.jit.nesting import arrange
from dgzvm.cpu.jit.region import Entry, Point, Region
from dgzvm.cpu.opcodes import CALL, JUMP, RETURN, VARIABLE
from dgzvm.formats.opcodes import FIRST_GLOBAL
from dgzvm.formats.story import Story


class Instruments(NamedTuple):
    """What the probes ask of translated code."""

    count_executions: bool
    watched: frozenset[int]
    breaks: frozenset[int]


class Site(NamedTuple):
    """The state of the machine on one line of a translation."""

    address: int
    height: int
    uncounted: int  # instructions begun but not yet on the meter
    call: Instruction | None = None


class Translation(NamedTuple):
    serial: int
    entry: Entry
    code: CodeType
    sites: list[Site]  # by line number
    callees: set[tuple[int | None, int]]  # packed address, if known, and argument count
    gaps: set[int]


class Line(NamedTuple):
    indent: int
    text: str
    site: Site


class Translator:
    def __init__(
        self, serial: int, story: Story, entry: Entry, region: Region, unusual: set[int], instruments: Instruments
    ) -> None:
        self._serial = serial
        self._entry = entry
        self._region = region
        self._unusual = unusual
        self._instruments = instruments
        self._expressions = Expressions(story)
        self._variable_zero = (story.globals + 1) // 2 - FIRST_GLOBAL
        self._locals = local_names(entry.local_count)
        self._callees: set[tuple[int | None, int]] = set()
        self._uncounted_at = {0: 0}  # by label: the first jump to it sets this, and later ones make up the difference
        self._last_sources = list(range(len(region.labels)))
        self._jumps = False
        # The line being written.
        self._lines: list[Line] = []
        self._label = 0
        self._indent = 0
        self._site = Site(entry.address, entry.height, 0)
        self._height = 0

    def translate(self) -> Translation:
        trees = [self._tree(point, label) for point, label in self._region.labels.items()]
        lines = self._prologue()
        for indent, head, label in arrange(self._last_sources) if self._jumps else [(0, "", 0)]:
            if head:
                lines.append(Line(indent, head, lines[0].site))
            if label is not None:
                lines += [Line(indent + 1 + line.indent, line.text, line.site) for line in trees[label]]
        source = "\n".join([" " * line.indent + line.text for line in lines])
        module = compile(source, f"<Z-code {self._serial} at {self._entry.address:#x}>", "exec")
        code = next(constant for constant in module.co_consts if isinstance(constant, CodeType))
        sites = [lines[0].site, *(line.site for line in lines)]
        return Translation(self._serial, self._entry, code, sites, self._callees, self._region.gaps)

    def _prologue(self) -> list[Line]:
        entry = self._entry
        self._lines, self._indent, self._site = [], 0, Site(entry.address, entry.height, 0)
        if entry.initial_locals is None:
            self._emit(f"def loop({','.join(['frame', 'd', *self._locals, *slot_names(entry.height)])}):")
            self._indent = 1
        else:
            # Surplus arguments land in variables that nothing reads.
            self._emit(f"def routine({','.join(['d', *local_names(entry.argument_count)])}):")
            self._indent = 1
            for local, value in list(zip(self._locals, entry.initial_locals, strict=True))[entry.argument_count :]:
                self._emit(f"{local}={value}")
            words = max(entry.local_count, 1)
            endless = " or meter.count>meter.alarm" if self._callees else ""
            self._emit(f"if d>SAFE[{words}]{endless}:meter.enter(d,{words})")
        return self._lines

    def _emit(self, text: str) -> None:
        self._lines.append(Line(self._indent, text, self._site))

    def _tree(self, root: Point, label: int) -> list[Line]:
        self._lines, self._label, self._indent = [], label, 0
        self._path(root, self._uncounted_at[label], self._entry.height, is_root=True)
        return self._lines

    def _path(self, point: Point, uncounted: int, metered_height: int, is_root: bool = False) -> None:
        """Writes the code from a point until control leaves the tree."""
        region = self._region
        while point in region.instructions and (is_root or point not in region.labels):
            is_root = False
            instruction, successors = region.instructions[point], region.successors[point]
            uncounted += 1
            self._site, self._height = Site(point.address, point.height, uncounted), point.height
            condition = self._instruction(instruction)
            if not successors:
                return
            if self._height > metered_height:
                metered_height = self._height
                words = self._entry.local_count + self._height
                self._emit(f"if d>SAFE[{words}]:meter.grow(d,{words})")
            point = successors[0]
            if condition is None:
                continue
            taken = bool(instruction.branch_when)
            if len(successors) == 1:
                self._emit(f"if {_when(condition, taken)}:{_count(uncounted)}return {instruction.target}")
                continue
            # Indenting the smaller side keeps the nesting shallow.
            aside = successors[1]
            if region.size_below(aside) > region.size_below(point):
                point, aside, taken = aside, point, not taken
            self._emit(f"if {_when(condition, taken)}:")
            self._indent += 1
            self._path(aside, uncounted, metered_height)
            self._indent -= 1
        self._site = Site(point.address, point.height, 0)
        if point in region.instructions:
            self._jump(region.labels[point], uncounted)
        else:
            self._leave(point, uncounted)

    def _jump(self, label: int, uncounted: int) -> None:
        self._jumps = True
        counted = _count(uncounted - self._uncounted_at.setdefault(label, uncounted))
        if label > self._label:
            self._emit(f"{counted}L={label};break")
            return
        self._last_sources[label] = self._label
        self._site = self._site._replace(uncounted=self._uncounted_at[label])
        if counted:
            self._emit(counted)
        self._emit("if meter.count>meter.alarm:meter.check_limit()")
        self._emit("continue" if label == self._label else f"L={label};break")

    def _leave(self, point: Point, uncounted: int) -> None:
        state = f"{point.address},[{','.join(self._locals)}],[{','.join(slot_names(point.height))}]"
        hand_over = (
            f"leave_loop({self._serial},frame"
            if self._entry.initial_locals is None
            else f"leave_routine({self._serial},d"
        )
        self._emit(f"{_count(uncounted)}return {hand_over},{state})")

    def _variable(self, variable: int) -> str:
        """The source of a variable. The stack is used in place."""
        if variable >= FIRST_GLOBAL:
            return f"W[{self._variable_zero + variable}]"
        return f"l{variable}" if variable else f"s{self._height - 1}"

    def _read(self, variable: int) -> str:
        source = self._variable(variable)
        self._height -= variable == STACK
        return source

    def _assign(self, variable: int, value: Operand) -> None:
        self._emit(f"{self._variable(variable)}={value}")
        if variable in self._instruments.watched:
            self._emit(f"watches[{variable}].written({self._variable(variable)},{self._site.address})")

    def _store(self, variable: int, value: Operand) -> None:
        self._height += variable == STACK
        self._assign(variable, value)

    def _instruction(self, instruction: Instruction) -> str | None:
        """Writes all but the branch, and returns the condition for that."""
        address, name, kind, _, store, branch_when, *_ = instruction
        if self._instruments.count_executions:
            self._emit(f"executions[{address}]+=1")
        operands = [operand if operand >= 0 else self._read(~operand) for operand in instruction.operands]
        counted = _count(self._site.uncounted)
        if kind == CALL:
            self._call(instruction, operands[0], operands[1:])
        elif kind == VARIABLE and isinstance(operands[0], str):
            if store is None:
                self._emit(f"W[GLOBAL[{operands[0]}]]={operands[1]}")
            else:
                self._store(store, f"W[GLOBAL[{operands[0]}]]")
        elif kind == VARIABLE:
            return self._change_variable(instruction, operands[-1])
        elif kind == RETURN:
            self._emit(f"{counted}return {operands[0]}")
        elif name == "throw":
            self._emit(f"t={operands[1]}-(d&{FRAME_MASK})")
            self._emit(f"if t>0:throw(d,0,{operands[1]})")
            self._emit(f"{counted}return {operands[0]}+t*{UNWIND}")
        elif name == "check_arg_count":
            return f"{operands[0]}<={self._entry.argument_count}"
        elif kind != JUMP:
            speculate = address not in self._unusual
            source = f"d&{FRAME_MASK}" if name == "catch" else self._expressions.source(name, operands, speculate)
            if store is not None:
                self._store(store, source)
                return None if branch_when is None else self._variable(store)
            if name == "print_ret":
                self._emit(source)
                self._emit(f"{counted}return 1")
            elif branch_when is None:
                self._emit(source)
            else:
                return source
        return None

    def _call(self, instruction: Instruction, routine: Operand, arguments: list[Operand]) -> None:
        count = len(arguments)
        function = f"ROUTINES{count}[{routine}]"
        if isinstance(routine, str):
            function = f"({function} or link({routine},{count}))"
        self._callees.add((routine if isinstance(routine, int) else None, count))
        depth = f"d+{call_step(self._entry.local_count + self._height)}"
        before = self._site
        self._site = Site(before.address, self._height, before.uncounted, instruction)
        call = f"{function}({','.join(map(str, [depth, *arguments]))})"
        self._emit(f"if (t:={call})<0:{_count(before.uncounted)}return t+{UNWIND}")
        self._site = before._replace(height=self._height)
        if instruction.store is not None:
            self._store(instruction.store, "t")

    def _change_variable(self, instruction: Instruction, operand: Operand) -> str | None:
        name, variable = instruction.name, instruction.operands[0]
        if name == "load":
            assert instruction.store is not None
            self._store(instruction.store, self._variable(variable))
        elif name in ("store", "pull"):
            self._assign(variable, operand if name == "store" else self._read(STACK))
        else:
            source = self._variable(variable)
            if operand == source:  # The limit is read before the variable changes.
                self._emit(f"t={operand}")
                operand = "t"
            self._assign(variable, add(source, 1 if name in ("inc", "inc_chk") else 0xFFFF))
            if instruction.branch_when is not None:
                return less(operand, source) if name == "inc_chk" else less(source, operand)
        return None


def local_names(count: int) -> list[str]:
    return [f"l{number + 1}" for number in range(count)]


def slot_names(height: int) -> list[str]:
    return [f"s{slot}" for slot in range(height)]


def _count(instructions: int) -> str:
    return f"meter.count+={instructions};" if instructions else ""


def _when(condition: str, truth: bool) -> str:
    return condition if truth else f"not({condition})"
