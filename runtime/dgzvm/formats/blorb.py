"""Finds the story in a Blorb file."""

import struct

from dgzvm.errors import FormatError
from dgzvm.formats.iff import form_type, read_chunks

INDEX_ENTRY = struct.Struct(">4sII")


def is_blorb(data: bytes) -> bool:
    return form_type(data) == b"IFRS"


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
