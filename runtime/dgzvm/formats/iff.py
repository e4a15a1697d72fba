"""The container format of Blorb and Quetzal files."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dgzvm.errors import FormatError

FORM_HEADER_BYTES = 12


class Chunk(NamedTuple):
    name: bytes
    body: bytes
    offset: int = 0

    @property
    def size(self) -> int:
        """In a file, with its name, its length and its padding."""
        return 8 + len(self.body) + len(self.body) % 2


def form_type(data: bytes) -> bytes | None:
    return data[8:12] if data.startswith(b"FORM") else None


def read_chunks(data: bytes) -> Iterator[Chunk]:
    end = 8 + int.from_bytes(data[4:8])
    if end > len(data) + 1:  # Some writers count a final pad byte and leave it out.
        raise FormatError(f"it is cut short: {len(data)} of {end} bytes")
    offset = FORM_HEADER_BYTES
    while offset + 8 <= end:
        name, length = data[offset : offset + 4], int.from_bytes(data[offset + 4 : offset + 8])
        body = data[offset + 8 : offset + 8 + length]
        if len(body) < length:
            raise FormatError(f"the chunk at byte {offset} runs past the end of the file")
        chunk = Chunk(name, body, offset)
        yield chunk
        offset += chunk.size


def write_form(kind: bytes, chunks: Iterable[Chunk]) -> bytes:
    body = kind + b"".join(name + len(body).to_bytes(4) + body + bytes(len(body) % 2) for name, body, _ in chunks)
    return b"FORM" + len(body).to_bytes(4) + body
