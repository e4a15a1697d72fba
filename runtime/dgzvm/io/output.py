"""The four output streams (section 7 of the Standard), and the instructions that print."""

from collections.abc import Callable

from dgzvm.core.memory import Memory, signed
from dgzvm.core.text import Text
from dgzvm.errors import Fault
from dgzvm.formats.story import Header, Story
from dgzvm.formats.zscii import Charset, printable
from dgzvm.io.areas import Areas
from dgzvm.io.files import FileKind, Files
from dgzvm.io.screen import Screen

SCREEN, TRANSCRIPT, TABLE, COMMANDS = 1, 2, 3, 4
MAX_TABLES = 16
TRANSCRIPT_FLAG = 1
LAST_PLANE = 16  # of Unicode


class Output:
    def __init__(self, story: Story, memory: Memory, text: Text, screen: Screen, files: Files) -> None:
        self.charset = Charset(story)
        self.screen_selected = True
        self.tables: list[int] = []
        self.areas = Areas(screen)
        self._story = story
        self._memory = memory
        self._text = text
        self._screen = screen
        self._files = files
        self._transcript: Callable[[str], None] | None = None
        self._transcribing = False
        self._record: Callable[[str], None] | None = None
        memory.on_flags_written = self.follow_transcript_flag

    def follow_transcript_flag(self) -> None:
        flags = self._memory.byte(Header.FLAGS_2)
        wanted = bool(flags & TRANSCRIPT_FLAG)
        # The file is chosen once, since some stories switch the stream off and on all the time.
        if wanted and self._transcript is None:
            self._transcript = self._files.start_log(FileKind.TRANSCRIPT)
        self._transcribing = wanted and self._transcript is not None
        if wanted and not self._transcribing:
            self._memory.set_byte(Header.FLAGS_2, flags & ~TRANSCRIPT_FLAG)

    def output_stream(self, operand: int, table: int) -> None:
        stream, selected = abs(signed(operand)), signed(operand) > 0
        if stream == SCREEN:
            self.screen_selected = selected
        elif stream == TRANSCRIPT:
            self._memory.set_byte(Header.FLAGS_2, self._memory.byte(Header.FLAGS_2) & ~TRANSCRIPT_FLAG | selected)
        elif stream == TABLE and selected:
            if len(self.tables) == MAX_TABLES:
                raise Fault(f"output stream 3 is nested more than {MAX_TABLES} deep")
            self._memory.set_word(table, 0)
            self.tables.append(table)
        elif stream == TABLE:
            del self.tables[-1:]
        elif stream == COMMANDS:
            self._record = (self._record or self._files.start_log(FileKind.COMMANDS)) if selected else None

    def record(self, line: str) -> None:
        if self._record:
            self._record(line + "\n")

    def transcribe(self, text: str) -> None:
        if self._transcribing and self._transcript and not self._screen.windows.upper_selected:
            self._transcript(text)

    def write(self, zscii: str) -> None:
        if self.tables:
            table = self.tables[-1]
            length = self._memory.word(table)
            data = zscii.replace("\0", "").encode("latin-1", "replace")
            self._memory.write(table + 2 + length, data)
            self._memory.set_word(table, length + len(data))
        else:
            self._show(self.charset.to_unicode(zscii))

    def _show(self, text: str) -> None:
        if self._screen.windows.areas and self.areas.take(text):
            return
        if self.screen_selected:
            self._screen.write(text)
        if self._transcribing:
            self.transcribe(text)

    def print_addr(self, address: int) -> None:
        self.write(self._text.string(address))

    def print_paddr(self, packed: int) -> None:
        self.write(self._text.string(packed * self._story.packing + self._story.string_offset))

    def print_line(self, address: int) -> None:
        self.write(self._text.string(address) + "\r")

    def print_char(self, code: int) -> None:
        self.write(chr(code) if code < 1024 else "?")

    def print_num(self, number: int) -> None:
        self.write(str(signed(number)))

    def new_line(self) -> None:
        self.write("\r")

    def print_unicode(self, code: int) -> None:
        if self.tables:
            self.write(chr(self.charset.code(chr(code))))
        else:
            self._show("\n" if code == ord("\n") else printable(chr(code)))

    def print_astral(self, plane: int, code: int) -> None:
        self._show(chr(plane << 16 | code) if 0 < plane <= LAST_PLANE else "?")

    def check_unicode(self, code: int) -> int:
        """Bit 0 says that the character can be printed, bit 1 that it can be typed."""
        character = chr(code)
        if printable(character) != character:
            return 0
        return 3 if character in self.charset else 1

    def print_table(self, address: int, width: int, height: int = 1, skip: int = 0) -> None:
        windows = self._screen.windows
        left = windows.column
        for row in range(height):
            if row:
                self.new_line()
                windows.column = left
            start = address + row * (width + skip)
            self._memory.check_table(start, width)
            self.write(self._memory.read(start, width).decode("latin-1"))
