"""Checks that Z-code is well formed, so that a faulty pass is caught where it goes wrong, and not in a story."""

from __future__ import annotations

from collections.abc import Collection

from dgz.zcode.errors import CodeError
from dgz.zcode.image import Image
from dgz.zcode.instructions import (
    LOCALS,
    RETURN_FALSE,
    RETURN_TRUE,
    STACK,
    Code,
    Global,
    Instr,
    Label,
    Routine,
    Symbol,
    Temp,
    Variable,
)
from dgz.zcode.opcodes import BY_REFERENCE, ENDS_FLOW, SHAPES


def verify_routine(routine: Routine, after: str, *, allocated: bool) -> None:
    """Raises CodeError, which names the pass that the routine comes `after`."""
    try:
        _check_instructions(routine, allocated, foreign_labels=())
        _check_stack(routine.code, may_abandon=False)
    except CodeError as error:
        raise CodeError(f"after {after}, in {routine.name}: {error}") from None


def verify_image(image: Image, after: str) -> None:
    """The same for all the routines of an allocated image, which may branch into their hosts.

    A return discards the routine's stack, so by now paths may share an ending whatever each has left there.
    """
    for routine in image.routines.values():
        try:
            hosts = [image.routines[name] for name in routine.hosts]
            foreign_labels = {item for host in hosts for item in host.code if isinstance(item, Label)}
            _check_instructions(routine, allocated=True, foreign_labels=foreign_labels)
            _check_stack(routine.code, may_abandon=True)
        except CodeError as error:
            raise CodeError(f"after {after}, in {routine.name}: {error}") from None


def _check_instructions(routine: Routine, allocated: bool, foreign_labels: Collection[Label]) -> None:
    if routine.locals > len(LOCALS):
        raise CodeError(f"there are {routine.locals} locals, and the most is {len(LOCALS)}")
    labels = [item for item in routine.code if isinstance(item, Label)]
    targets = {RETURN_FALSE, RETURN_TRUE, *labels}
    if len(targets) < len(labels) + 2:
        raise CodeError("a label is defined twice")
    for position, instr in enumerate(routine.code):
        if isinstance(instr, Label):
            continue
        problem = _wrong_shape(instr) or _wrong_operand(instr, routine.locals if allocated else None)
        if instr.target is not None and instr.target not in targets and instr.target not in foreign_labels:
            problem = "goes to a label that is not defined"
        if problem:
            raise CodeError(f"{instr.op} at position {position} {problem}")


def _wrong_shape(instr: Instr) -> str | None:
    shape = SHAPES.get(instr.op)
    if shape is None:
        return "is no instruction"
    if not shape.fewest <= len(instr.args) <= shape.most:
        return f"cannot take {len(instr.args)} operands"
    if shape.stores is not None and shape.stores != (instr.store is not None):
        return "needs a place for its result" if shape.stores else "has no result to store"
    if shape.branches != (instr.target is not None):
        return "needs a target" if shape.branches else "takes no target"
    if instr.text and instr.op not in ("print", "print_ret"):
        return "takes no text"
    if instr.op in BY_REFERENCE and not isinstance(instr.args[0], Temp | Variable | Global):
        return "needs a variable as its first operand"
    return None


def _wrong_operand(instr: Instr, local_count: int | None) -> str | None:
    """`local_count` is None before allocation."""
    if isinstance(instr.store, int | Symbol):
        return "stores in a constant"
    for operand in instr.args if instr.store is None else (*instr.args, instr.store):
        if isinstance(operand, int):
            if not -0x8000 <= operand <= 0xFFFF:
                return f"has the operand {operand}, which does not fit in a word"
        elif isinstance(operand, Temp):
            if local_count is not None:
                return "uses a temporary after allocation"
        elif isinstance(operand, Variable):
            if local_count is not None and operand.number > local_count:
                return f"uses local {operand.number} of {local_count}"
        elif not isinstance(operand, Symbol | Global):
            return f"has the operand {operand!r}"
    return None


def _check_stack(code: Code, may_abandon: bool) -> None:
    """No path may pop an empty stack or run off the end, and all must agree on the depth at a label.

    With `may_abandon` they need not agree where the code goes on as well with an empty stack.
    """
    positions = {item: position for position, item in enumerate(code) if isinstance(item, Label)}
    starts = [0]
    for start in starts:
        for position, depths in _follow_paths(code, positions, start).items():
            if not may_abandon or position == start:  # The latter is a loop that leaves words behind.
                raise CodeError(f"the stack holds {depths[0]} or {depths[1]} words at position {position}")
            if position not in starts:
                starts.append(position)


def _follow_paths(code: Code, positions: dict[Label, int], start: int) -> dict[int, tuple[int, int]]:
    """Starts with an empty stack. Returns the positions at which paths meet with two different depths."""
    depth_at: dict[Label, int] = {}
    disagreements = {}
    pending = [(start, 0)]
    while pending:
        first, depth = pending.pop()
        for position in range(first, len(code)):
            instr = code[position]
            if isinstance(instr, Label):
                if instr not in depth_at:
                    depth_at[instr] = depth
                    continue
                if depth_at[instr] != depth:
                    disagreements[position] = depth_at[instr], depth
                break
            popped, pushed = _stack_effect(instr)
            if popped > depth:
                raise CodeError(f"{instr.op} at position {position} pops an empty stack")
            depth += pushed - popped
            if instr.op == "yield" and depth:
                raise CodeError(f"yield at position {position} would lose what is on the stack")
            if instr.target in positions:
                pending.append((positions[instr.target], depth))
            if instr.op in ENDS_FLOW:
                break
        else:
            raise CodeError("control runs off the end")
    return disagreements


def _stack_effect(instr: Instr) -> tuple[int, int]:
    """How many words an instruction pops, and how many it then pushes."""
    popped = instr.args.count(STACK)
    pushed = 1 if instr.store is STACK or instr.op == "push" else 0
    if instr.op in ("pull", "ret_popped"):
        popped += 1
    if instr.op in BY_REFERENCE and instr.args[0] is STACK:
        pushed += 1  # The top of the stack is read or written in place (Standard 1.1, section 6.3.4).
    return popped, pushed
