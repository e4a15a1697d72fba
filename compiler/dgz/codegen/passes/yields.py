"""Turns each `yield` of an allocated routine into code that saves its live locals in a frame on the heap.

The frame's first word is the routine. Calling that with 0 and the frame goes on where it left off. If there are
several such places, they share the code, and the frame says which it was. The note on a `yield` is its heat.
"""

from collections import defaultdict
from functools import reduce
from operator import or_
from typing import Final, NamedTuple

from dgz.codegen.abi import support
from dgz.codegen.abi.callees import Callee, made_to_order
from dgz.codegen.abi.convention import CHOICE, SOLUTION
from dgz.codegen.abi.selectors import go_by_selector
from dgz.codegen.abi.symbols import HEAP, HEAP_FLOOR
from dgz.zcode.image import Image
from dgz.zcode.instructions import LOCALS, Code, Global, Instr, Label, Operand, Place, Routine, Symbol
from dgz.zcode.liveness import liveness, locals_in

WORDS_PER_CALL: Final = 7
_MOST_COMMON_LOCALS: Final = WORDS_PER_CALL - 2  # with the routine and PLACE, one call saves them
_FEWEST_FURTHER_LOCALS: Final = 4
PLACE: Final = Global("suspended_at")
_FIRST_ARGUMENT: Final = LOCALS[0]
_FRAME: Final = LOCALS[1]


class _Frames(NamedTuple):
    """The frames of one routine. All hold `common`; those of the later targets have `further` after it."""

    targets: list[Label]  # by the number in PLACE
    heat: list[float]
    small: int  # how many of the targets need only `common`
    common: list[Place]
    further: list[Place]


def expand_yields(routine: Routine, image: Image) -> None:
    code = routine.code
    yields = {at: instr for at, instr in enumerate(code) if type(instr) is Instr and instr.op == "yield"}
    if not yields:
        return
    frames = _plan_frames(code, yields)
    numbers = {at: frames.targets.index(instr.target) for at, instr in yields.items() if instr.target}
    # The other yields jump to the code that saves a frame, so that follows the likeliest of each size.
    saving_at = min(numbers, key=numbers.__getitem__)
    large = (at for at in numbers if numbers[at] >= frames.small)
    saving_further_at = min(large, key=numbers.__getitem__, default=None)
    same_result = all(instr.args == yields[saving_at].args for instr in yields.values())
    save, save_further, resume = Label(), Label(), Label()

    result: Code = [_if_resumed(routine, resume)]
    for at, instr in enumerate(code):
        if not isinstance(instr, Instr) or at not in yields:
            result.append(instr)
            continue
        added: Code = []
        if not same_result and instr.args != (SOLUTION,):
            added.append(Instr("move", instr.args, SOLUTION))
        if len(frames.targets) > 1:
            added.append(Instr("move", (numbers[at],), PLACE))
        if at == saving_at:
            added += [save, *_pushes(image, [Symbol(routine.name), *frames.common])]
            added.append(Instr("ret", instr.args if same_result else (SOLUTION,)))
            added += [resume, *_pops(frames), *go_by_selector(PLACE, frames.targets, frames.heat)]
        elif at == saving_further_at:
            added += [save_further, *_pushes(image, [*frames.further]), Instr("jump", target=save)]
        else:
            added.append(Instr("jump", target=save if numbers[at] < frames.small else save_further))
        for each in added:
            if isinstance(each, Instr):
                each.origin = instr.origin
        result += added
    routine.code = result
    routine.locals = max(routine.locals, _FRAME.number)


def _plan_frames(code: Code, yields: dict[int, Instr]) -> _Frames:
    """If some places need many more locals than the likeliest do, they alone save those."""
    live_after = liveness(code)
    heat: dict[Label, float] = defaultdict(float)
    live: dict[Label, int] = defaultdict(int)
    for at, instr in yields.items():
        assert instr.target is not None and isinstance(instr.note, int | float)
        heat[instr.target] += instr.note
        live[instr.target] |= live_after[at]
    targets = sorted(heat, key=heat.__getitem__, reverse=True)
    every = reduce(or_, live.values())
    common, small = every & _FRAME.bit, []
    for target in targets:
        if (common | live[target]).bit_count() <= _MOST_COMMON_LOCALS:
            common |= live[target]
            small.append(target)
    if not small or (every & ~common).bit_count() < _FEWEST_FURTHER_LOCALS:
        common, small = every, targets
    targets = small + [target for target in targets if target not in small]
    return _Frames(
        targets=targets,
        heat=[heat[target] for target in targets],
        small=len(small),
        common=[*locals_in(common), *([PLACE] if len(targets) > 1 else [])],
        further=[*locals_in(every & ~common)],
    )


def _if_resumed(routine: Routine, target: Label) -> Instr:
    """No real argument is 0. A routine without parameters can only tell by being given a frame."""
    if routine.params:
        return Instr("jz", (_FIRST_ARGUMENT,), target=target)
    return Instr("jz", (_FRAME,), target=target, when=False)


def _pops(frames: _Frames) -> Code:
    """The local that points at the frame is overwritten last."""
    words = {place: word for word, place in enumerate([*frames.common, *frames.further], 1)}

    def pop(place: Place) -> Instr:
        return Instr("loadw", (Symbol("HEAD", 2 * words[place]), _FRAME), place)

    code: Code = [Instr("add", (_FRAME, 1 + len(frames.common)), HEAP)]
    code += [pop(place) for place in frames.common if place is not _FRAME]
    if frames.further:
        popped = Label()
        code += [Instr("jl", (PLACE, frames.small), target=popped), Instr("add", (HEAP, len(frames.further)), HEAP)]
        code += [*map(pop, frames.further), popped]
    return [*code, pop(_FRAME)] if _FRAME in words else code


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
