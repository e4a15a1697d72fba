"""Chooses the instructions that one Python function will hold, and finds their shape.

A region is all that can be reached from an entry through instructions that have already run, whatever routine they
lie in. It is cut into trees: an instruction that several others lead to is a *label* and starts a tree of its own.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from dgzvm.core.memory import signed
from dgzvm.cpu.decoder import NOWHERE, POP, STACK, Instruction, jump_target
from dgzvm.cpu.opcodes import JUMP, REQUEST, RETURN, VARIABLE
from dgzvm.formats.opcodes import FIRST_GLOBAL

MAX_INSTRUCTIONS = 2000
MAX_HEIGHT = 32
MAX_COPIED_TAIL = 3


class Entry(NamedTuple):
    """Where a region starts, and the shape of the frame there."""

    address: int
    argument_count: int
    local_count: int
    height: int  # of the routine's own stack
    initial_locals: tuple[int, ...] | None  # None when entered in the middle, at a loop


class Point(NamedTuple):
    """An instruction, with the height of the stack before it. Each stack slot becomes a Python variable."""

    address: int
    height: int


class Region:
    def __init__(
        self, entry: Entry, seen: dict[int, Instruction], plain_globals: range, is_barred: Callable[[Instruction], bool]
    ) -> None:
        self.start = Point(entry.address, entry.height)
        self.instructions: dict[Point, Instruction] = {}
        self.successors: dict[Point, list[Point]] = {}
        self.tree_sizes: dict[Point, int] = {}
        self.gaps: set[int] = set()  # addresses that it leads to, which had not run
        self._entry = entry
        self._is_barred = is_barred
        self._seen = seen
        self._plain_globals = plain_globals
        self._visits: Counter[int] = Counter()

        order = self._explore()
        arrivals = Counter(successor for point in order for successor in self.successors[point])
        arrivals[self.start] += 1
        joins = [point for point in order[1:] if arrivals[point] > 1 and not self._is_short_tail(point)]
        self.labels = {point: number for number, point in enumerate([self.start, *joins])}
        for point in reversed(order):
            self.tree_sizes[point] = 1 + sum(self.size_below(successor) for successor in self.successors[point])

    def size_below(self, point: Point) -> int:
        """How many instructions are written out where control passes to a point."""
        return 0 if point in self.labels else self.tree_sizes.get(point, 0)

    def _explore(self) -> list[Point]:
        """Returns the points in reverse postorder, in which only loops lead backwards."""
        finished = []
        path: list[tuple[Point, Iterator[Point]]] = []
        if self._admit(self.start):
            path.append((self.start, reversed(self.successors[self.start])))
        while path:
            point, rest = path[-1]
            for successor in rest:
                if successor not in self.instructions and self._admit(successor):
                    path.append((successor, reversed(self.successors[successor])))
                    break
            else:
                finished.append(point)
                path.pop()
        return finished[::-1]

    def _admit(self, point: Point) -> bool:
        instruction = self._seen.get(point.address)
        if instruction is None:
            self.gaps.add(point.address)
            return False
        # A loop that keeps pushing would otherwise be unrolled, once for each height.
        unrolled = self._visits[point.address] == 2
        if unrolled or self._is_barred(instruction) or len(self.instructions) == MAX_INSTRUCTIONS:
            return False
        height = self._height_after(instruction, point.height)
        next_addresses = [] if height is None else _next_addresses(instruction)
        if height is None or NOWHERE in next_addresses:
            return False
        self._visits[point.address] += 1
        self.instructions[point] = instruction
        self.successors[point] = [Point(address, height) for address in next_addresses]
        return True

    def _height_after(self, instruction: Instruction, height: int) -> int | None:
        """None if the instruction is left to the interpreter: it is rare, or it faults."""
        _, name, kind, operands, store, *_ = instruction
        if kind == REQUEST or (kind in (JUMP, VARIABLE) and operands[0] < 0 and name not in ("load", "store")):
            return None
        variables = [~operand for operand in operands if operand < 0]
        height -= operands.count(POP)
        if name == "pull":
            height -= 1
        if kind == VARIABLE and operands[0] >= 0:
            variables.append(operands[0])
        if height < (kind == VARIABLE and operands[0] == STACK) or height >= MAX_HEIGHT:
            return None
        if store is not None:
            variables.append(store)
        for variable in variables:
            if variable > self._entry.local_count and not (
                variable >= FIRST_GLOBAL and variable in self._plain_globals
            ):
                return None
        return height + 1 if store == STACK else height

    def _is_short_tail(self, point: Point) -> bool:
        """Whether the function ends so soon after a point that a copy is better than a jump."""
        for _ in range(MAX_COPIED_TAIL):
            successors = self.successors.get(point, [])
            if len(successors) != 1:
                return not successors
            point = successors[0]
        return False


def _next_addresses(instruction: Instruction) -> list[int]:
    """The next instruction, if control can fall through to it, and then the target of a jump or branch."""
    if instruction.kind == RETURN or instruction.name in ("throw", "print_ret"):
        return []
    if instruction.kind == JUMP:
        return [jump_target(instruction.next, signed(instruction.operands[0]))]
    if instruction.branch_when is None or instruction.target in (0, 1):
        return [instruction.next]
    return [instruction.next, instruction.target]
