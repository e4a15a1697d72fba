"""Writes Blorb files, and finds the story in one."""

import struct

from dgzvm.errors import FormatError
from dgzvm.formats.iff import FORM_HEADER_BYTES, Chunk, form_type, read_chunks, write_form

INDEX_ENTRY = struct.Struct(">4sII")


def is_blorb(data: bytes) -> bool:
    return form_type(data) == b"IFRS"


def write_blorb(resources: list[tuple[bytes, int, Chunk]], others: list[Chunk]) -> bytes:
    """Each resource has a usage and a number, under which the index lists it."""
    index = len(resources).to_bytes(4)
    blank_index = Chunk(b"RIdx", index + bytes(INDEX_ENTRY.size * len(resources)))
    offset = FORM_HEADER_BYTES + blank_index.size
    for usage, number, chunk in resources:
        index += INDEX_ENTRY.pack(usage, number, offset)
        offset += chunk.size
    return write_form(b"IFRS", [Chunk(b"RIdx", index), *(chunk for _, _, chunk in resources), *others])


def extract_story(data: bytes) -> bytes:
    chunks = {chunk.offset: chunk for chunk in read_chunks(data)}
    index = next((chunk.body[4:] for chunk in chunks.values() if chunk.name == b"RIdx"), None)
    if index is None or len(index) % INDEX_ENTRY.size:
        raise FormatError("its resource index is missing or damaged")
    for usage, number, offset in INDEX_ENTRY.iter_unpack(index):
        if (usage, number) == (b"Exec", 0):
            if offset not in chunks:
                raise FormatError("its resource index points at no chunk")
            if chunks[offset].name != b"ZCOD":
                raise FormatError("its story is for another machine than the Z-machine, such as Glulx")
            return chunks[offset].body
    raise FormatError("it holds no story")
