"""Lays out the addressable part of a story: everything but its routines and strings.

    header, globals, dynamic tables, objects, the "last dynamic" table
    the "first static" table, static tables, dictionary, character tables, abbreviations, IFID

Small static tables and the texts of abbreviations are fillers, which the linker puts in the gaps between routines.
Only the globals in use take room, and the default property values, which nothing reads, overlap what precedes them.
"""

from __future__ import annotations

import struct
from collections import Counter
from collections.abc import Callable
from typing import Final, NamedTuple

from dgz.zcode.errors import CodeError, LimitError
from dgz.zcode.image import Datum, Image, ZObject
from dgz.zcode.instructions import Symbol
from dgz.zcode.text.dictionary import Dictionary
from dgz.zcode.text.encoder import TextEncoder, pack
from dgzvm.formats.opcodes import FIRST_GLOBAL
from dgzvm.formats.story import HEADER_SIZE, Header

MOST_GLOBALS: Final = 240
ATTRIBUTES: Final = 48
OBJECT_BYTES: Final = 14
PROPERTY_DEFAULT_BYTES: Final = 126
MOST_DYNAMIC: Final = 0xFFFE
MOST_ADDRESSABLE: Final = 0xFFFF
MOST_FILLER_BYTES: Final = 8000
MOST_OBJECTS: Final = (MOST_DYNAMIC - HEADER_SIZE - PROPERTY_DEFAULT_BYTES) // OBJECT_BYTES


class Filler(NamedTuple):
    """A small table that may go between two routines. It has an even size, and needs an even address."""

    name: str
    data: bytes | list[Datum]
    size: int


class Memory:
    """`names` are the definitions to link. Their words are filled in by `contents`, once every symbol has a value."""

    def __init__(self, image: Image, names: list[str], text: TextEncoder) -> None:
        self._image = image
        self._parts: list[bytes | list[Datum]] = []
        self.size = 0
        self.sizes: Counter[str] = Counter()
        self.addresses: dict[str, int] = {}
        self.header_words: dict[int, int] = {}
        self._tables = [image.tables[name] for name in names if name in image.tables]
        self.fillers: list[Filler] = []
        self.filler_bytes = 0
        self.abbreviations = {f"abbreviation {number}": each for number, each in enumerate(image.abbreviations)}
        self._add("header", bytes(HEADER_SIZE))
        self.global_numbers = self._add_globals([name[1:] for name in names if name.startswith("@")])
        self._add_dynamic()
        self.header_words[Header.STATIC_BASE] = self.size
        self.dynamic_sizes = dict(+self.sizes)
        if self.size > MOST_DYNAMIC:
            raise LimitError("dynamic memory is full", "bytes", self.size, MOST_DYNAMIC, self.dynamic_sizes)
        self._add_static(text)

    @property
    def addressable_bytes(self) -> int:
        return self.size + self.filler_bytes

    def contents(self, value_of: Callable[[Symbol], int]) -> bytearray:
        return bytearray(b"".join([filled_in(part, value_of) for part in self._parts]))

    def _add_filler(self, name: str, data: bytes | list[Datum], purpose: str) -> None:
        size = _size(data)
        self.fillers.append(Filler(name, data, size))
        self.filler_bytes += size
        self.sizes[purpose] += size

    def _add(self, purpose: str, data: bytes | list[Datum]) -> int:
        address = self.size
        size = _size(data)
        self._parts.append(data)
        self.sizes[purpose] += size
        self.size += size
        return address

    def _pad_to(self, address: int) -> None:
        self._add("padding", bytes(max(0, address - self.size)))

    def _add_tables(self, memory: str) -> None:
        tables = [table for table in self._tables if table.memory == memory]
        if len(tables) > 1 and memory in ("last dynamic", "first static"):
            raise CodeError(f"there are {len(tables)} {memory} tables")
        # Words first, so that each has an even address.
        for table in sorted(tables, key=lambda table: table.size % 2):
            self.addresses[table.name] = self._add(table.purpose, table.data)

    def _add_globals(self, names: list[str]) -> dict[str, int]:
        if len(names) > MOST_GLOBALS:
            raise LimitError("too many global variables", "globals", len(names), MOST_GLOBALS)
        self.header_words[Header.GLOBALS] = self.size
        for name in names:
            self.addresses["@" + name] = self._add("globals", [self._image.globals.get(name, 0)])
        return {name: number for number, name in enumerate(names, FIRST_GLOBAL)}

    def _add_dynamic(self) -> None:
        self._add_tables("dynamic")
        self._add_objects(self._image.objects)
        # Interpreters write to the header extension, so it is dynamic. Without one, Bocfel refuses a small story.
        unicode_table = self._image.charset.unicode_table()
        self.header_words[Header.EXTENSION] = self._add("header", [3, 0, 0, self.size + 8 if unicode_table else 0])
        if unicode_table:
            self._add("character tables", unicode_table)
        # Bocfel refuses a story whose dynamic memory could not hold all 240 globals and the default properties.
        last = sum(table.size for table in self._tables if table.memory == "last dynamic")
        self._pad_to(HEADER_SIZE + 2 * MOST_GLOBALS + PROPERTY_DEFAULT_BYTES - last)
        self._pad_to(self.size + self.size % 2)
        self._add_tables("last dynamic")

    def _add_objects(self, objects: list[ZObject]) -> None:
        if len(objects) > MOST_OBJECTS:
            raise LimitError("too many objects", "objects", len(objects), MOST_OBJECTS)
        if not objects:
            self.header_words[Header.OBJECTS] = self.addresses["OBJECT_ENTRIES"] = HEADER_SIZE
            return
        self._pad_to(HEADER_SIZE + PROPERTY_DEFAULT_BYTES)
        self.header_words[Header.OBJECTS] = self.size - PROPERTY_DEFAULT_BYTES
        # All share one empty property table. It follows them, which is how tools tell where they end.
        properties = (self.size + OBJECT_BYTES * len(objects)) & 0xFFFF
        entries = b"".join(_object_entry(entry, properties) for entry in objects)
        self.addresses["OBJECT_ENTRIES"] = self._add("objects", entries + b"\0\0")

    def _add_static(self, text: TextEncoder) -> None:
        image = self._image
        self._add_tables("first static")
        for name, abbreviation in self.abbreviations.items():
            self._add_filler(name, pack(text.spell(abbreviation)), "abbreviations")
        for table in sorted(self._tables, key=lambda table: table.size):
            size = table.size
            if table.memory == "static" and size and size % 2 == 0 and self.filler_bytes + size <= MOST_FILLER_BYTES:
                self._add_filler(table.name, table.data, table.purpose)
        fillers = {each.name for each in self.fillers}
        self._tables = [table for table in self._tables if table.name not in fillers]
        self._add_tables("static")
        dictionary = image.dictionary if image.dictionary is not None else Dictionary((), image.charset)
        self.header_words[Header.DICTIONARY] = self.addresses["DICTIONARY"] = self._add(
            "dictionary", dictionary.header()
        )
        self.addresses["DICTIONARY_ENTRIES"] = self._add("dictionary", b"".join(dictionary.entries))
        if alphabet_table := image.charset.alphabet_table():
            self.header_words[Header.ALPHABET] = self._add("character tables", alphabet_table)
        if image.abbreviations:
            self.header_words[Header.ABBREVIATIONS] = self._add(
                "abbreviations", [Symbol(name) for name in self.abbreviations]
            )
        if image.ifid:
            self._add("header", f"UUID://{image.ifid}//".encode("ascii"))


def filled_in(data: bytes | list[Datum], value_of: Callable[[Symbol], int]) -> bytes:
    if isinstance(data, bytes):
        return data
    return struct.pack(
        f">{len(data)}H", *[datum & 0xFFFF if isinstance(datum, int) else value_of(datum) for datum in data]
    )


def _size(data: bytes | list[Datum]) -> int:
    return len(data) if isinstance(data, bytes) else 2 * len(data)


def _object_entry(entry: ZObject, properties: int) -> bytes:
    if not all(0 <= attribute < ATTRIBUTES for attribute in entry.attributes):
        raise CodeError(f"attributes are numbered from 0 to {ATTRIBUTES - 1}")
    attributes = sum(1 << (ATTRIBUTES - 1 - attribute) for attribute in entry.attributes)
    return attributes.to_bytes(6) + struct.pack(">4H", entry.parent, entry.sibling, entry.child, properties)
