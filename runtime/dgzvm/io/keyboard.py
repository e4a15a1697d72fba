"""Input: what a story asks for, and how the answer reaches its memory (section 10 of the Standard, and @read)."""

import re
from collections import deque
from typing import NamedTuple

from dgzvm.core.dictionary import Tokeniser
from dgzvm.core.memory import Memory
from dgzvm.cpu.decoder import Instruction
from dgzvm.encoding import NotText, decode
from dgzvm.formats.story import Header, Story
from dgzvm.formats.zscii import NEWLINE, Charset
from dgzvm.io.files import FileKind, Files
from dgzvm.io.output import Output

FUNCTION_KEYS = frozenset([*range(129, 155), 252, 253, 254])
ANY_FUNCTION_KEY = 255
MAX_TERMINATORS = 255
_KEY_CODE = re.compile(r"\[(\d{1,3})\]$")


class Prompt(NamedTuple):
    """A story's wish for a line or a key."""

    instruction: Instruction
    tenths: int  # of a second between calls of the interrupt routine, or 0
    interrupt: int
    wants_line: bool = False
    text_buffer: int = 0
    parse_buffer: int = 0
    room: int = 0  # in characters
    begun: str = ""  # the start of the line, which the story has supplied and printed
    terminators: frozenset[int] = frozenset()  # the keys that end a line, besides Return


class Keyboard:
    def __init__(self, story: Story, memory: Memory, output: Output, tokeniser: Tokeniser) -> None:
        self._story = story
        self._memory = memory
        self._charset = output.charset
        self._tokeniser = tokeniser

    def prompt(self, instruction: Instruction, operands: list[int]) -> Prompt:
        tenths, interrupt = operands[-2:] if self._story.version >= 4 and all(operands[-2:]) else (0, 0)
        if instruction.name == "read_char":
            return Prompt(instruction, tenths, interrupt)
        text, parse = operands[:2]
        room = self._memory.byte(text)
        line = Prompt(instruction, tenths, interrupt, wants_line=True, text_buffer=text, parse_buffer=parse)
        if self._story.version < 5:
            return line._replace(room=max(room - 1, 0))
        begun = self._memory.read(text + 2, min(self._memory.byte(text + 1), room)).decode("latin-1")
        begun = self._charset.to_unicode(begun)
        return line._replace(room=room, begun=begun, terminators=self._terminators())

    def _terminators(self) -> frozenset[int]:
        table = self._memory.word(Header.TERMINATORS)
        codes = self._memory.read(table, MAX_TERMINATORS).partition(b"\0")[0] if table else b""
        return FUNCTION_KEYS if ANY_FUNCTION_KEY in codes else FUNCTION_KEYS.intersection(codes)

    def store_line(self, prompt: Prompt, line: str, *, tokenise: bool) -> None:
        zscii = self._charset.typed(line)[: prompt.room]
        counted = self._story.version >= 5
        self._memory.write(prompt.text_buffer + 1, bytes([len(zscii)]) + zscii if counted else zscii + b"\0")
        if tokenise and prompt.parse_buffer:
            self._tokeniser.tokenise(prompt.text_buffer, prompt.parse_buffer)


class Replay:
    """Input stream 1: commands that output stream 4 recorded. A line ends in [CODE] unless Return ended it."""

    def __init__(self, files: Files) -> None:
        self.lines: deque[str] = deque()
        self._files = files

    def select(self, stream: int) -> None:
        if stream == 0:
            self.lines.clear()
        elif stream == 1 and not self.lines and (data := self._files.read(FileKind.COMMANDS)):
            try:
                self.lines.extend(decode(data).text.splitlines())
            except NotText as problem:
                self._files.complain(f"That file cannot be replayed: {problem}.")

    def peek(self) -> tuple[str, int]:
        """The text of the next input, and the key that ended it."""
        line = self.lines[0]
        code = _KEY_CODE.search(line)
        return (line[: code.start()], int(code[1])) if code else (line, NEWLINE)


def recorded(line: str, key: int) -> str:
    return line if key == NEWLINE and not _KEY_CODE.search(line) else f"{line}[{key}]"


def key_of_line(line: str, charset: Charset) -> int:
    """Where input comes in lines, a key press is a line's first character, or Return."""
    return charset.code(line[0]) if line else NEWLINE
