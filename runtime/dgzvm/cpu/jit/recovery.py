"""Rebuilds Z-machine frames from the Python frames that are running them."""

from collections.abc import Iterable, Iterator
from types import CodeType, FrameType
from typing import NamedTuple

from dgzvm.cpu.frames import Frame
from dgzvm.cpu.interpreter import Interpreter
from dgzvm.cpu.jit.translator import Site, Translation, local_names, slot_names
from dgzvm.cpu.library import Library

# A Python frame and the line it is on.
Activation = tuple[FrameType, int]


class Recovered(NamedTuple):
    frames: list[Frame]  # outermost first
    uncounted: int  # instructions that they have begun but not put on the meter


def raised_through(exception: BaseException) -> Iterator[Activation]:
    entry = exception.__traceback__
    while entry:
        yield entry.tb_frame, entry.tb_lineno
        entry = entry.tb_next


def live_activations(innermost: FrameType, boundary: CodeType) -> list[Activation]:
    """The Python frames within the latest call of `boundary`, outermost first; none if it is not running."""
    activations = []
    frame: FrameType | None = innermost
    while frame and frame.f_code is not boundary:
        activations.append((frame, frame.f_lineno))
        frame = frame.f_back
    return activations[::-1] if frame else []


def live_addresses(innermost: FrameType, boundary: CodeType, library: Library) -> Iterator[int]:
    """Where the running routines are, innermost first, at far less cost than rebuilding their frames."""
    frame: FrameType | None = innermost
    while frame and frame.f_code is not boundary:
        if frame.f_code is Interpreter.run.__code__:
            yield frame.f_locals["frame"].pc
        elif translation := library.translation_of(frame.f_code):
            yield translation.sites[frame.f_lineno].address
        frame = frame.f_back


def recover(activations: Iterable[Activation], library: Library) -> Recovered:
    frames: list[Frame] = []
    uncounted = 0
    for activation, line in activations:
        if activation.f_code is Interpreter.run.__code__:
            frame = activation.f_locals["frame"]
        elif translation := library.translation_of(activation.f_code):
            site = translation.sites[line]
            frame = _rebuild(activation, translation, site)
            uncounted += site.uncounted
        else:
            continue
        # A routine that has passed between the interpreter and a translation appears twice, and the later is current.
        if frames and frames[-1].depth == frame.depth:
            frames.pop()
        frames.append(frame)
    return Recovered(frames, uncounted)


def _rebuild(activation: FrameType, translation: Translation, site: Site) -> Frame:
    entry, values = translation.entry, activation.f_locals
    locals_ = [values[name] for name in local_names(entry.local_count)]
    stack = [values[name] for name in slot_names(site.height)]
    frame = Frame(site.address, values["d"], entry.argument_count, locals_, stack)
    if site.call:
        frame.return_pc, frame.store = site.call.next, site.call.store
    return frame
