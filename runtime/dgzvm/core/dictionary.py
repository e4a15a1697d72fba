"""Splits input into words and looks them up (section 13 of the Standard)."""

import re

from dgzvm.core.memory import Memory, signed
from dgzvm.core.text import Text
from dgzvm.formats.story import Header, Story


class Dictionary:
    def __init__(self, address: int, memory: Memory) -> None:
        separators = memory.read(address + 1, memory.byte(address))
        head = address + 1 + len(separators)
        stops = re.escape(separators)
        self.word_pattern = re.compile(b"[^ " + stops + b"]+|[^ ]")
        self._entry_length = memory.byte(head)
        self._first = head + 3
        self._entries = memory.read(self._first, self._entry_length * abs(signed(memory.word(head + 1))))

    def find(self, key: bytes) -> int:
        """The address of a word's entry, or 0. A scan serves sorted and unsorted dictionaries alike."""
        at = self._entries.find(key)
        while at > 0 and at % self._entry_length:
            at = self._entries.find(key, at + 1)
        return 0 if at < 0 else (self._first + at) & 0xFFFF


class Tokeniser:
    def __init__(self, story: Story, memory: Memory, text: Text) -> None:
        self._story = story
        self._memory = memory
        self._text = text

    def tokenise(self, text_buffer: int, parse_buffer: int, address: int = 0, keep_unknown: int = 0) -> None:
        memory = self._memory
        dictionary = Dictionary(address or self._story.word(Header.DICTIONARY), memory)
        if self._story.version >= 5:
            offset, line = 2, memory.read(text_buffer + 2, memory.byte(text_buffer + 1))
        else:
            offset, line = 1, memory.read(text_buffer + 1, memory.byte(text_buffer)).partition(b"\0")[0]
        words = list(dictionary.word_pattern.finditer(line))[: memory.byte(parse_buffer)]
        for index, word in enumerate(words):
            entry = dictionary.find(self._text.encode(word[0]))
            if entry or not keep_unknown:
                memory.set_word(parse_buffer + 2 + 4 * index, entry)
                memory.set_byte(parse_buffer + 4 + 4 * index, len(word[0]))
                memory.set_byte(parse_buffer + 5 + 4 * index, word.start() + offset)
        memory.set_byte(parse_buffer + 1, len(words))
