"""Decodes and encodes Z-characters (section 3 of the Standard)."""

import re
import struct

from dgzvm.core.memory import Memory
from dgzvm.errors import Fault
from dgzvm.formats.story import Header, Story
from dgzvm.formats.zscii import DIGITS_AND_PUNCTUATION, LETTERS

PUNCTUATION = " \r" + DIGITS_AND_PUNCTUATION
VERSION_1_PUNCTUATION = " 0123456789.,!?_#'\"/\\<-:()"
ESCAPE = 52  # the place in the alphabet table that starts a ten-bit code
PAD = 5
MAX_CACHED_STRINGS = 50_000
_STRING = re.compile(rb"(?s)(?:[\0-\x7f].)*+..")

# Runs of ZSCII text, and the numbers of the abbreviations between them.
Pieces = list[str | int]


class Text:
    def __init__(self, story: Story, memory: Memory) -> None:
        self._story = story
        self._memory = memory
        self._abbreviations = story.word(Header.ABBREVIATIONS)
        self._banks = min(story.version - 1, 1) if story.version < 3 else 3
        self._alphabet = LETTERS + (VERSION_1_PUNCTUATION if story.version == 1 else PUNCTUATION)
        if story.version >= 5 and (table := story.word(Header.ALPHABET)):
            custom = story.data[table : table + 78].decode("latin-1").ljust(78, "?")
            self._alphabet = custom[:ESCAPE] + PUNCTUATION[:2] + custom[ESCAPE + 2 :]
        # Text in dynamic memory may change, so it is remembered by its words rather than by its address.
        self._decoded: dict[int | tuple[int, ...], Pieces] = {}
        self.key_length = 4 if story.version <= 3 else 6

    def string(self, address: int) -> str:
        """The ZSCII text at a byte address."""
        return "".join(
            [piece if isinstance(piece, str) else self._abbreviation(piece) for piece in self._pieces(address)]
        )

    def encode(self, zscii: bytes) -> bytes:
        """A word as the dictionary holds it."""
        length = self.key_length // 2 * 3
        codes = [code for character in zscii[:length] for code in self._encode_character(character)]
        if self._story.version < 3:
            codes = self._lock_shifts(zscii[:length])
        codes += [PAD] * length
        words = [codes[at] << 10 | codes[at + 1] << 5 | codes[at + 2] for at in range(0, length, 3)]
        words[-1] |= 0x8000
        return b"".join(word.to_bytes(2) for word in words)

    def _encode_character(self, character: int) -> list[int]:
        if character == ord(" "):
            return [0]
        place = self._alphabet.find(chr(character))
        if place < 0:
            return [5, 6, character >> 5, character & 31]
        row, column = divmod(place, 26)
        return [3 + row, 6 + column] if row else [6 + column]

    def _lock_shifts(self, zscii: bytes) -> list[int]:
        """Versions 1 and 2 shift by turning the alphabets, and lock when two characters need the same one."""
        spellings = [self._encode_character(character) for character in zscii]
        rows = [spelling[0] - 3 if len(spelling) > 1 else 0 for spelling in spellings]
        codes: list[int] = []
        locked = 0
        for at, (row, spelling) in enumerate(zip(rows, spellings, strict=True)):
            if turn := (row - locked) % 3:
                lock = rows[at + 1 : at + 2] == [row]
                codes.append(turn + (3 if lock else 1))
                locked = row if lock else locked
            codes += spelling[1:] if row else spelling
        return codes

    def _abbreviation(self, number: int) -> str:
        pieces = self._pieces(2 * self._memory.word(self._abbreviations + 2 * number))
        if len(pieces) > 1:
            raise Fault(f"abbreviation {number} holds another abbreviation")
        return str(pieces[0])

    def _pieces(self, address: int) -> Pieces:
        key = address if address >= self._story.static_base else self._words(address)
        pieces = self._decoded.get(key)
        if pieces is None:
            if len(self._decoded) > MAX_CACHED_STRINGS:
                self._decoded.clear()
            pieces = self._decoded[key] = self._decode(self._words(address))
        return pieces

    def _words(self, address: int) -> tuple[int, ...]:
        data = self._story.data
        if address >= self._story.static_base and (found := _STRING.match(data, address)):
            return struct.unpack(f">{len(found[0]) // 2}H", found[0])
        memory_words, (first, straddles) = self._memory.words, divmod(address + self._memory.skew, 2)
        if not straddles:  # Abbreviations often lie in dynamic memory, so this way is worth making quick.
            for last in range(first, self._story.static_base // 2):
                if memory_words[last] > 0x7FFF:
                    return tuple(memory_words[first : last + 1])
        words = []
        for at in range(address, len(data) - 1, 2):
            words.append(self._memory.word(at))
            if words[-1] & 0x8000:
                return tuple(words)
        raise Fault(f"the string at {address:#x} runs past the end of the story")

    def _decode(self, words: tuple[int, ...]) -> Pieces:
        codes = iter([word >> shift & 31 for word in words for shift in (10, 5, 0)])
        pieces: Pieces = []
        run = ""
        locked = row = 0
        for code in codes:
            shifted, row = row, locked
            if code >= 6:
                place = 26 * shifted + code - 6
                if place != ESCAPE:
                    run += self._alphabet[place]
                elif (high := next(codes, None)) is not None and (low := next(codes, None)) is not None:
                    run += chr(high << 5 | low)
            elif code == 0:
                run += " "
            elif code <= self._banks:
                if (index := next(codes, None)) is not None:
                    pieces += run, 32 * (code - 1) + index
                    run = ""
            elif self._story.version >= 3:
                row = code - 3
            elif code == 1:
                run += "\r"
            else:
                row = (locked + 1 + code % 2) % 3
                locked = row if code >= 4 else locked
        return [*pieces, run]
