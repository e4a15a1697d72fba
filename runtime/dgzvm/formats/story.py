"""A story file, checked and with its header read. It never changes, so machines share it."""

import os
from enum import IntEnum
from functools import lru_cache

from dgzvm.errors import FormatError, StoryError
from dgzvm.formats import blorb, page
from dgzvm.formats.iff import form_type

HEADER_SIZE = 64
MAX_FILE_BYTES = 128 << 20
# Version 7 reaches furthest: a packed address and an offset add up to 768 KB.
MAX_STORY_BYTES = 768 << 10
PACKING = {1: 2, 2: 2, 3: 2, 4: 4, 5: 4, 7: 4, 8: 8}

StorySource = bytes | bytearray | str | os.PathLike[str]


class WideStory(bytes):
    """A story whose packed addresses count 16 bytes, so that it may be twice the size of a z8.

    That is no Z-machine format. It lets dgz's tools run their larger builds of any story, and a web page hold more.
    """

    PACKING = 16


class Header(IntEnum):
    FLAGS_1 = 0x01
    RELEASE = 0x02
    HIGH_BASE = 0x04
    START = 0x06
    DICTIONARY = 0x08
    OBJECTS = 0x0A
    GLOBALS = 0x0C
    STATIC_BASE = 0x0E
    FLAGS_2_WORD = 0x10
    FLAGS_2 = 0x11  # the low byte, which holds every flag outside version 6
    SERIAL = 0x12
    ABBREVIATIONS = 0x18
    LENGTH = 0x1A
    CHECKSUM = 0x1C
    INTERPRETER = 0x1E
    LINES = 0x20
    COLUMNS = 0x21
    WIDTH = 0x22
    HEIGHT = 0x24
    FONT_SIZE = 0x26
    ROUTINE_OFFSET = 0x28
    STRING_OFFSET = 0x2A
    DEFAULT_COLOURS = 0x2C
    TERMINATORS = 0x2E
    STANDARD = 0x32
    ALPHABET = 0x34
    EXTENSION = 0x36


class Story:
    def __init__(self, data: bytes) -> None:
        _check_kind(data)
        self.data = data
        self.version = data[0]
        self.packing = data.PACKING if isinstance(data, WideStory) else PACKING[self.version]
        self.start = self.word(Header.START)
        self.globals = self.word(Header.GLOBALS)
        self.static_base = self.word(Header.STATIC_BASE)
        self.length = self.word(Header.LENGTH) * (8 if self.version == 7 else self.packing) or len(data)
        self.routine_offset = 8 * self.word(Header.ROUTINE_OFFSET) if self.version == 7 else 0
        self.string_offset = 8 * self.word(Header.STRING_OFFSET) if self.version == 7 else 0
        self._check_layout()

    def word(self, address: int) -> int:
        return int.from_bytes(self.data[address : address + 2])

    def extension(self, index: int) -> int | None:
        """The address of a word of the header extension, if the story has that word."""
        table = self.word(Header.EXTENSION) if self.version >= 5 else 0
        return table + 2 * index if table and self.word(table) >= index else None

    def checksum(self) -> int:
        return sum(self.data[HEADER_SIZE : self.length]) & 0xFFFF

    def _check_layout(self) -> None:
        size = len(self.data)
        if size < self.length:
            raise StoryError(f"the story is cut short: {size} of the {self.length} bytes that its header gives")
        for what, address, lowest, highest in [
            ("static memory", self.static_base, HEADER_SIZE, size),
            ("first instruction", self.start, HEADER_SIZE, size - 1),
            ("global variables", self.globals, 0, size),
        ]:
            if not lowest <= address <= highest:
                raise StoryError(f"the story is damaged: its header puts the {what} at {address:#x}")


def _check_kind(data: bytes) -> None:
    if data.startswith(b"Glul"):
        raise StoryError("this is a Glulx story, not a Z-machine story")
    if form_type(data) == b"IFZS":
        raise StoryError("this is a saved game, not a story")
    if len(data) < HEADER_SIZE:
        raise StoryError(f"not a Z-machine story: {len(data)} bytes are too few for a header")
    if data[0] == 6:
        raise StoryError("version 6 (graphical) stories are not supported; versions 1 to 5, 7 and 8 are")
    if data[0] not in PACKING:
        raise StoryError(f"not a Z-machine story: its first byte, the version, is {data[0]}")
    if len(data) > MAX_STORY_BYTES and not isinstance(data, WideStory):
        raise StoryError(f"not a Z-machine story: it is larger than {MAX_STORY_BYTES >> 10} KB")


_shared_story = lru_cache(maxsize=4, typed=True)(Story)


def load_story(source: StorySource) -> Story:
    """Reads a bare story, a Blorb or a web page of dgz, given as bytes or as a path."""
    if not isinstance(source, bytes | bytearray):
        try:
            return load_story(_read(source))
        except StoryError as problem:
            raise StoryError(f"{os.fspath(source)}: {problem}") from None
    data = source if isinstance(source, WideStory) else bytes(source)
    if page.is_page(data):
        data = _story_of_page(data)
    try:
        return _shared_story(blorb.extract_story(data) if blorb.is_blorb(data) else data)
    except FormatError as problem:
        raise StoryError(f"cannot use this Blorb file: {problem}") from None


def _story_of_page(data: bytes) -> bytes:
    try:
        story = page.extract_story(data)
    except FormatError as problem:
        raise StoryError(f"cannot use this web page: {problem}") from None
    return WideStory(story) if len(story) > 0xFFFF * PACKING[8] else story


def _read(path: str | os.PathLike[str]) -> bytes:
    try:
        with open(path, "rb") as file:
            too_large = os.fstat(file.fileno()).st_size > MAX_FILE_BYTES
            data = b"" if too_large else file.read(MAX_FILE_BYTES + 1)
    except OSError as problem:
        raise StoryError(f"cannot read the story: {problem.strerror}") from None
    if too_large or len(data) > MAX_FILE_BYTES:
        raise StoryError(f"the file is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
    return data
