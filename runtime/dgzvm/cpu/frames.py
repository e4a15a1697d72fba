"""Call frames, and the meter that counts instructions and stack words.

A *depth* is one integer that says where a frame lies: the stack words below its locals times WORD, plus the number
of frames below it. Passing it down the calls costs one addition, and serves both @catch and the stack meter.

A *result* is what a routine's Python function returns. A word is an ordinary return. A @throw gives its value less
UNWIND for each frame still to leave, so a caller that sees a negative result adds UNWIND and returns that.
"""

import sys

from dgzvm.errors import Fault, LimitReached

WORD = 1 << 14
FRAME_MASK = WORD - 1
FRAME_WORDS = 4  # what a frame costs besides its locals, as in Frotz
UNWIND = 0x10000

STACK_LIMIT = 32768
# Z-code calls nest as Python calls. After this many stack words they are spilled into Frame objects, which keeps
# Python's own stack within its default recursion limit.
NESTED_WORDS = 512
MAX_CHECKED_WORDS = 64
SMALL_INTEGER = 2**30 - 1


def call_step(words: int) -> int:
    """How much deeper a callee lies than a caller whose locals and stack take so many words."""
    return (words + FRAME_WORDS) * WORD + 1


class Frame:
    __slots__ = ("argument_count", "depth", "locals", "pc", "return_pc", "stack", "store")

    def __init__(self, pc: int, depth: int, argument_count: int, locals_: list[int], stack: list[int]) -> None:
        self.pc = pc
        self.depth = depth
        self.argument_count = argument_count
        self.locals = locals_
        self.stack = stack
        # While it calls another: where it will go on, and the variable that takes the result.
        self.return_pc = pc
        self.store: int | None = None

    def callee_depth(self) -> int:
        return self.depth + call_step(len(self.locals) + len(self.stack))

    def copy(self) -> "Frame":
        twin = Frame(self.pc, self.depth, self.argument_count, self.locals.copy(), self.stack.copy())
        twin.return_pc, twin.store = self.return_pc, self.store
        return twin


class Spill(Exception):
    """Python's stack is deep enough: carry on from Frame objects."""


class Meter:
    __slots__ = ("_frame_discount", "_spill_at", "alarm", "count", "limit", "peak", "safe_depths", "stack_limit")

    def __init__(self, stack_limit: int, frame_words: int = FRAME_WORDS) -> None:
        assert frame_words <= FRAME_WORDS, "larger frames would pass the peak at depths that are taken for safe"
        self._frame_discount = FRAME_WORDS - frame_words
        self.count = 0
        self.set_limit(None)
        self.peak = 0
        self.stack_limit = stack_limit
        # A frame no deeper than safe_depths[n] can hold n words without telling the meter.
        self.safe_depths: list[int] = []
        self._spill_at = NESTED_WORDS
        self._set_safe_depths()

    def _set_safe_depths(self) -> None:
        deepest = min(self.peak, self._spill_at) * WORD + FRAME_MASK
        self.safe_depths[:] = range(deepest, deepest - MAX_CHECKED_WORDS * WORD, -WORD)

    def set_limit(self, limit: int | None) -> None:
        self.limit = limit
        # Running code looks at the limit once the count passes this. Python compares small integers much faster.
        self.alarm = SMALL_INTEGER if limit is None else min(limit, SMALL_INTEGER)

    def rewind(self, count: int, peak: int) -> None:
        self.count, self.peak = count, peak
        self._set_safe_depths()

    def start_nesting(self, depth: int) -> None:
        """Notes the frame from which calls will now nest."""
        self._spill_at = depth // WORD + NESTED_WORDS
        if self.safe_depths[0] // WORD != min(self.peak, self._spill_at):
            self._set_safe_depths()

    def grow(self, depth: int, words: int) -> None:
        used = depth // WORD + words - (depth & FRAME_MASK) * self._frame_discount
        if used > self.peak:
            if used > self.stack_limit:
                raise Fault(f"stack overflow: the limit is {self.stack_limit} words")
            self.peak = used
            self._set_safe_depths()

    def enter(self, depth: int, words: int) -> None:
        self.grow(depth, words)
        self.check_limit()
        if depth // WORD > self._spill_at:
            raise Spill

    def check_limit(self) -> None:
        if self.limit is not None and self.count > self.limit:
            raise LimitReached(f"stopped by the limit of {self.limit} instructions")
        if self.count > self.alarm:
            self.alarm = sys.maxsize if self.limit is None else self.limit
