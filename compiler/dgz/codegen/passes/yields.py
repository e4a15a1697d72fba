"""Turns each `yield` of an allocated routine into code that saves its live locals in a frame on the heap.

The frame's first word is the routine. Calling that with 0 and the frame goes on where it left off. If there are
several such places, they share the code, and the frame says which it was. The note on a `yield` is its heat.
"""

from collections import defaultdict
from typing import Final

from dgz.codegen.abi import support
from dgz.codegen.abi.callees import Callee, made_to_order
from dgz.codegen.abi.convention import CHOICE, SOLUTION
from dgz.codegen.abi.symbols import HEAP, HEAP_FLOOR
from dgz.codegen.emit.selectors import go_by_selector
from dgz.zcode.image import Image
from dgz.zcode.instructions import LOCALS, Code, Global, Instr, Label, Operand, Place, Routine, Symbol
from dgz.zcode.liveness import liveness, locals_in

WORDS_PER_CALL: Final = 7
PLACE: Final = Global("suspended_at")
_FIRST_ARGUMENT: Final = LOCALS[0]
_FRAME: Final = LOCALS[1]


def expand_yields(routine: Routine, image: Image) -> None:
    code = routine.code
    yields = {at: instr for at, instr in enumerate(code) if isinstance(instr, Instr) and instr.op == "yield"}
    if not yields:
        return
    live_after = liveness(code)
    live = 0
    for at in yields:
        live |= live_after[at]
    heat_of: dict[Label, float] = defaultdict(float)
    for each_yield in yields.values():
        assert each_yield.target is not None and isinstance(each_yield.note, float)
        heat_of[each_yield.target] += each_yield.note
    targets = sorted(heat_of, key=heat_of.__getitem__, reverse=True)
    saved: list[Place] = [*locals_in(live)]
    if len(targets) > 1:
        saved.append(PLACE)
    # The others jump to the code that saves the frame, so that follows the likeliest.
    saving_at, likeliest = next((at, instr) for at, instr in yields.items() if instr.target is targets[0])
    same_result = all(instr.args == likeliest.args for instr in yields.values())
    save, resume = Label(), Label()

    result: Code = [_if_resumed(routine, resume)]
    for at, instr in enumerate(code):
        if not isinstance(instr, Instr) or at not in yields:
            result.append(instr)
            continue
        assert instr.target is not None
        added: Code = []
        if not same_result and instr.args != (SOLUTION,):
            added.append(Instr("move", instr.args, SOLUTION))
        if len(targets) > 1:
            added.append(Instr("move", (targets.index(instr.target),), PLACE))
        if at != saving_at:
            added.append(Instr("jump", target=save))
        else:
            added += [save, *_pushes(image, [Symbol(routine.name), *saved])]
            added.append(Instr("ret", likeliest.args if same_result else (SOLUTION,)))
            added += [resume, *_pops(saved), *go_by_selector(PLACE, targets, [heat_of[each] for each in targets])]
        for each in added:
            if isinstance(each, Instr):
                each.origin = instr.origin
        result += added
    routine.code = result
    routine.locals = max(routine.locals, _FRAME.number)


def _if_resumed(routine: Routine, target: Label) -> Instr:
    """No real argument is 0. A routine without parameters can only tell by being given a frame."""
    if routine.params:
        return Instr("jz", (_FIRST_ARGUMENT,), target=target)
    return Instr("jz", (_FRAME,), target=target, when=False)


def _pops(saved: list[Place]) -> Code:
    """The local that points at the frame is overwritten last."""
    code: Code = [Instr("add", (_FRAME, len(saved) + 1), HEAP)]
    for place in sorted(saved, key=lambda place: place is _FRAME):
        word = 1 + saved.index(place)
        code.append(Instr("loadw", (Symbol("HEAD", 2 * word), _FRAME), place))
    return code


def _pushes(image: Image, words: list[Operand]) -> Code:
    runs = [words[start : start + WORDS_PER_CALL] for start in range(0, len(words), WORDS_PER_CALL)]
    return [_pusher(image, len(run)).call(*run) for run in reversed(runs)]


def _pusher(image: Image, count: int) -> Callee:
    name = f"suspend_{count}"
    if name not in image.routines:
        full = Label()
        code: Code = [
            Instr("sub", (HEAP, count), HEAP),
            Instr("jl", (HEAP, HEAP_FLOOR), target=full),
            *(Instr("storew", (Symbol("HEAD", 2 * index), HEAP, LOCALS[index])) for index in range(count)),
            Instr("move", (HEAP,), CHOICE),
            Instr("rtrue"),
            full,
            support.HEAP_FULL.call(),
            Instr("unreachable"),
        ]
        image.routines[name] = Routine(name, code, locals=count)
    return made_to_order(name, count)
