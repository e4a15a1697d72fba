"""Turns the `yield` of an allocated routine into code that saves its live locals in a frame on the heap.

The frame's first word is the routine. Calling that with 0 and the frame goes on where it left off.
"""

from typing import Final

from dgz.codegen.choices import HEAP
from dgz.codegen.frames import HEAP_FLOOR
from dgz.codegen.io_calls import call
from dgz.codegen.unit import CHOICE
from dgz.zcode.code import LOCALS, Code, Instr, Label, Operand, Routine, Symbol
from dgz.zcode.flow import liveness, locals_in
from dgz.zcode.image import Image

WORDS_PER_CALL: Final = 7


def expand_yield(routine: Routine, image: Image) -> None:
    code = routine.code
    places = [at for at, instr in enumerate(code) if isinstance(instr, Instr) and instr.op == "yield"]
    if not places:
        return
    live_after = liveness(code)
    yields = [code[at] for at in places]
    first = yields[0]
    assert isinstance(first, Instr) and first.target is not None and len(places) == 1
    saved = locals_in(live_after[places[0]])
    words: list[Operand] = [Symbol(routine.name), *saved]
    pushes: Code = [
        call(_pusher(image, len(words[start : start + WORDS_PER_CALL])), *words[start : start + WORDS_PER_CALL])
        for start in reversed(range(0, len(words), WORDS_PER_CALL))
    ]
    flag, frame = LOCALS[:2]
    resume = Label()
    restore: Code = [Instr("add", (frame, len(words)), HEAP)]
    for local in sorted(saved, key=lambda local: local is frame):
        restore.append(Instr("loadw", (Symbol("HEAD", 2 * words.index(local)), frame), local))
    entry = Instr("jz", (flag,), target=resume) if routine.params else Instr("jz", (frame,), target=resume, when=False)
    added: Code = [*pushes, Instr("ret", first.args), resume, *restore, Instr("jump", target=first.target)]
    for instr in (entry, *added):
        if isinstance(instr, Instr):
            instr.origin = first.origin
    routine.code = [entry, *code[: places[0]], *added, *code[places[0] + 1 :]]
    routine.locals = max(routine.locals, 2)


def _pusher(image: Image, count: int) -> str:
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
            call("heap_full"),
            Instr("unreachable"),
        ]
        image.routines[name] = Routine(name, code, locals=count)
    return name
