"""The story's memory.

The first 64 KB are kept as a list of words, since fetching a list item costs Python a fraction of joining two bytes.
The words are cut so that the global variables line up with them: if those start at an odd address, `skew` is 1 and
word 0 holds a pad byte and byte 0. A word at an address of the other parity straddles two items.
"""

import sys
from array import array
from collections.abc import Callable
from functools import lru_cache

from dgzvm.errors import Fault
from dgzvm.formats.story import Header, Story

FLAGS_2 = int(Header.FLAGS_2)
WORD_COUNT = 0x8002  # enough for a word at 0xFFFF under either skew


def signed(word: int) -> int:
    return word - 0x10000 if word & 0x8000 else word


def _big_endian(words: "array[int]") -> "array[int]":
    if sys.byteorder == "little":
        words.byteswap()
    return words


def _to_words(data: bytes) -> list[int]:
    return _big_endian(array("H", data + bytes(len(data) % 2))).tolist()


@lru_cache(maxsize=4)
def _initial_words(story: Story) -> list[int]:
    words = _to_words(bytes(story.globals & 1) + story.data[:0x10001])
    return words + [0] * (WORD_COUNT - len(words))


class Memory:
    def __init__(self, story: Story, strict: bool = False) -> None:
        self.strict = strict
        self.skew = story.globals & 1
        self.words = _initial_words(story).copy()
        self.static_base = story.static_base
        self.on_flags_written: Callable[[], None] = lambda: None
        self._file = story.data
        self._dynamic_words = (self.static_base + self.skew + 1) >> 1

    def wrapped(self, address: int) -> int:
        """The address that an instruction has computed. Most interpreters wrap it at 64 KB, but they need not."""
        if address > 0xFFFF and self.strict:
            raise Fault(f"the address {address:#x} is beyond 64 KB, where not every interpreter wraps")
        return address & 0xFFFF

    def check_table(self, address: int, length: int) -> None:
        if length:
            self.wrapped(address + length - 1)

    def byte(self, address: int) -> int:
        if address > 0xFFFF:
            if address >= len(self._file):
                raise Fault(f"read of {address:#x}, past the end of the story")
            return self._file[address]
        address += self.skew
        return self.words[address >> 1] & 0xFF if address & 1 else self.words[address >> 1] >> 8

    def word(self, address: int) -> int:
        if address > 0xFFFF:
            return self.byte(address) << 8 | self.byte(address + 1)
        address += self.skew
        index = address >> 1
        return (self.words[index] & 0xFF) << 8 | self.words[index + 1] >> 8 if address & 1 else self.words[index]

    def set_byte(self, address: int, value: int) -> None:
        if address >= self.static_base:
            raise Fault(f"write to {address:#x}, outside dynamic memory")
        words, index = self.words, (address + self.skew) >> 1
        if (address + self.skew) & 1:
            words[index] = words[index] & 0xFF00 | value & 0xFF
        else:
            words[index] = words[index] & 0xFF | (value & 0xFF) << 8
        if address == FLAGS_2:
            self.on_flags_written()

    def set_word(self, address: int, value: int) -> None:
        if (address + self.skew) & 1 or not FLAGS_2 < address < self.static_base - 1:
            self.set_byte(address, value >> 8)
            self.set_byte(address + 1, value)
        else:
            self.words[(address + self.skew) >> 1] = value

    def read(self, address: int, length: int) -> bytes:
        if address >= self.static_base and address + length <= len(self._file):
            return self._file[address : address + length]
        if address + length > 0x10000:
            return bytes(map(self.byte, range(address, address + length)))
        index, odd = divmod(address + self.skew, 2)
        words = array("H", self.words[index : index + length // 2 + 1])
        return _big_endian(words).tobytes()[odd : odd + length]

    def write(self, address: int, data: bytes) -> None:
        end = address + len(data)
        if len(data) < 4 or address <= FLAGS_2 or end > self.static_base:
            for offset, value in enumerate(data):
                self.set_byte(address + offset, value)
        else:
            self._overwrite(address, data)

    def dynamic_bytes(self) -> bytes:
        return self.read(0, self.static_base)

    def load_dynamic_bytes(self, data: bytes) -> None:
        self._overwrite(0, data)

    def dynamic_words(self) -> list[int]:
        """A copy of dynamic memory that is quick to make and to load again."""
        return self.words[: self._dynamic_words]

    def load_dynamic_words(self, words: list[int]) -> None:
        self.words[: self._dynamic_words] = words

    def _overwrite(self, address: int, data: bytes) -> None:
        first, odd_start = divmod(address + self.skew, 2)
        last, odd_end = divmod(address + self.skew + len(data), 2)
        before = bytes([self.words[first] >> 8]) if odd_start else b""
        after = bytes([self.words[last] & 0xFF]) if odd_end else b""
        self.words[first : last + odd_end] = _to_words(before + data + after)
