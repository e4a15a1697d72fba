"""Keeps the call stack and runs it.

While a story runs, its calls are Python calls. Whenever the machine needs the frames (for input, a save or a fault)
an exception ends them all, and they are rebuilt from its traceback. They then resume one at a time, innermost first.
"""

import sys
from collections.abc import Iterator

from dgzvm.core.memory import Memory
from dgzvm.core.operations import Operation
from dgzvm.cpu.decoder import Decoder, decode_branch
from dgzvm.cpu.frames import UNWIND, Frame, Meter, Spill
from dgzvm.cpu.interpreter import Request
from dgzvm.cpu.jit.recovery import Recovered, live_activations, live_addresses, raised_through, recover
from dgzvm.cpu.linker import Linker
from dgzvm.errors import Fault
from dgzvm.formats.story import Story
from dgzvm.probes import Probes


class Processor:
    def __init__(
        self, story: Story, memory: Memory, operations: dict[str, Operation], meter: Meter, probes: Probes
    ) -> None:
        self.frames: list[Frame] = []  # those that are not running, outermost first
        self.decoder = Decoder(story, memory)
        self.linker = Linker(story, memory, operations, meter, probes)
        self._memory = memory
        self._meter = meter
        self._probes = probes
        self._interpreter = self.linker.interpreter
        probes.memory, probes.frames, probes.addresses = memory, self._all_frames, self._addresses

    def run(self, floor: int = 0) -> Request | int:
        """Runs until an instruction needs the machine, or until only `floor` frames are left, giving the result."""
        while True:
            frame = self.frames.pop()
            try:
                self._meter.start_nesting(frame.depth)
                result = self._interpreter.run(frame)
            except Request as request:
                self._recover(request)
                self._meter.check_limit()
                return request.with_traceback(None)
            except Spill as spill:
                self._recover(spill)
            except (TypeError, IndexError) as trap:
                if not self._retry(trap):
                    raise
            except Fault as fault:
                self._recover(fault)
                raise fault.with_traceback(None) from None
            else:
                remaining = len(self.frames) + result // UNWIND
                if remaining < max(floor, 1):
                    self.frames.append(frame)
                    raise Fault("throw out of an interrupt routine" if floor else "return from the main routine")
                del self.frames[remaining:]
                if remaining == floor:
                    return result % UNWIND
                self._return(result % UNWIND)

    def push_call(self, packed: int) -> None:
        """Starts a routine on top of the frames, as an interrupt does."""
        start, initial_locals = self.decoder.routine(packed)
        self.frames.append(Frame(start, self.frames[-1].callee_depth(), 0, list(initial_locals), []))

    def finish(self, results_at: int, value: int, *, branches: bool = False) -> None:
        """Completes the innermost frame's request with a result, by the store or branch bytes at an address."""
        frame = self.frames[-1]
        if not branches:
            self._interpreter.write(frame, self._memory.byte(results_at), value)
            frame.pc = results_at + 1
            return
        branch_when, target, after = decode_branch(self._memory.byte, results_at)
        if branch_when != bool(value):
            frame.pc = after
        elif target not in (0, 1):
            frame.pc = target
        elif len(self.frames) == 1:
            raise Fault("return from the main routine")
        else:
            self.frames.pop()
            self._return(target)

    def _return(self, value: int) -> None:
        caller = self.frames[-1]
        if caller.store is not None:
            self._interpreter.write(caller, caller.store, value)
        caller.pc = caller.return_pc

    def _recover(self, exception: Exception) -> Recovered:
        recovered = recover(raised_through(exception), self.linker.library)
        self.frames += recovered.frames
        self._meter.count += recovered.uncounted
        return recovered

    def _retry(self, trap: Exception) -> bool:
        """Hands the interpreter an instruction whose quick form raised. False if something else did."""
        innermost, _ = list(raised_through(trap))[-1]
        translation = self.linker.library.translation_of(innermost.f_code)
        if translation is None:
            return False
        address = self._recover(trap).frames[-1].pc
        self._meter.count -= 1
        if self._probes.count_executions:
            self._probes.executions[address] -= 1
        self.linker.note_trap(translation, address)
        return True

    def _addresses(self) -> Iterator[int]:
        yield from live_addresses(sys._getframe(), Processor.run.__code__, self.linker.library)
        yield from (frame.pc for frame in reversed(self.frames))

    def _all_frames(self) -> list[Frame]:
        running = live_activations(sys._getframe(), Processor.run.__code__)
        return self.frames + recover(running, self.linker.library).frames
