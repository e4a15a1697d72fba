"""Saved games, in the Quetzal format (version 1.4)."""

import re
import struct
import zlib
from typing import NamedTuple

from dgzvm.cpu.frames import WORD, Frame
from dgzvm.errors import FormatError
from dgzvm.formats.iff import Chunk, form_type, read_chunks, write_form
from dgzvm.formats.story import Header, Story

FRAME_HEAD = struct.Struct(">3sBBBH")
DISCARDS_RESULT = 0x10
IDENTITY = struct.Struct("2s6s2s")
PC_SIZE = 3
# Quetzal has no checksum, so ours goes in an interpreter's own chunk: any system, no flags, and our name.
SEAL = b"    \0\0\0\0dgz "


class Identity(NamedTuple):
    """The fields of the header by which a save names its story."""

    release: bytes
    serial: bytes
    checksum: bytes

    @classmethod
    def of_story(cls, story: bytes) -> "Identity":
        fields = (Header.RELEASE, 2), (Header.SERIAL, 6), (Header.CHECKSUM, 2)
        return cls(*(story[start : start + size] for start, size in fields))

    @classmethod
    def of_save(cls, data: bytes) -> "Identity":
        return cls(*IDENTITY.unpack_from(_checked_chunks(data)[b"IFhd"]))


class SavedGame(NamedTuple):
    memory: bytes
    frames: list[Frame]
    results_at: int  # the store or branch bytes of the @save


def write_save(story: Story, game: SavedGame) -> bytes:
    changes = _xor(game.memory, story.data[: story.static_base]).rstrip(b"\0")
    chunks = [
        Chunk(b"IFhd", IDENTITY.pack(*Identity.of_story(story.data)) + game.results_at.to_bytes(PC_SIZE)),
        Chunk(b"CMem", re.sub(rb"\0{1,256}", lambda run: bytes([0, len(run[0]) - 1]), changes)),
        Chunk(b"Stks", b"".join(map(_write_frame, [None, *game.frames], game.frames))),
    ]
    # Here, one run of damage cannot both hide the seal and reach the data without spoiling the name of a chunk.
    chunks.insert(1, Chunk(b"IntD", _seal([chunk.body for chunk in chunks])))
    return write_form(b"IFZS", chunks)


def _checked_chunks(data: bytes) -> dict[bytes, bytes]:
    if form_type(data) != b"IFZS":
        raise FormatError("it is not a saved game")
    bodies: dict[bytes, bytes] = {}
    for name, body, _ in read_chunks(data):
        if name != b"IntD" or body.startswith(SEAL):
            bodies.setdefault(name, body)
    head, stacks = bodies.get(b"IFhd", b""), bodies.get(b"Stks")
    memory = bodies.get(b"CMem", bodies.get(b"UMem"))
    if len(head) < IDENTITY.size + PC_SIZE or memory is None or not stacks:
        raise FormatError("it is damaged: its header, memory or stack is missing")
    if b"IntD" in bodies and bodies[b"IntD"] != _seal([head, memory, stacks]):
        raise FormatError("it is damaged: its checksum is wrong")
    return bodies


def read_save(story: Story, data: bytes, stack_limit: int) -> SavedGame:
    bodies = _checked_chunks(data)
    head = bodies[b"IFhd"]
    if IDENTITY.unpack_from(head) != Identity.of_story(story.data):
        raise FormatError("it was saved from another story, or another release of this one")
    memory = _expand(story, bodies[b"CMem"]) if b"CMem" in bodies else bodies[b"UMem"]
    if len(memory) != story.static_base:
        raise FormatError("it is damaged: its memory is not the size of the story's")
    results_at = int.from_bytes(head[IDENTITY.size : IDENTITY.size + PC_SIZE])
    frames = _read_frames(bodies[b"Stks"], stack_limit)
    frames[-1].pc = frames[-1].return_pc = results_at
    if any(frame.return_pc >= len(story.data) for frame in frames):
        raise FormatError("it is damaged: it goes on from outside the story")
    return SavedGame(memory, frames, results_at)


def _seal(bodies: list[bytes]) -> bytes:
    return SEAL + zlib.crc32(b"".join(bodies)).to_bytes(4)


def _xor(left: bytes, right: bytes) -> bytes:
    return (int.from_bytes(left) ^ int.from_bytes(right)).to_bytes(len(left))


def _expand(story: Story, compressed: bytes) -> bytes:
    size = story.static_base
    if len(compressed) > 2 * size:
        raise FormatError("it is damaged: its memory is not the size of the story's")
    changes = re.sub(rb"(?s)\0(.)", lambda run: bytes(run[1][0] + 1), compressed)
    return _xor(changes.ljust(size, b"\0"), story.data[:size]) if len(changes) <= size else changes


def _write_frame(caller: Frame | None, frame: Frame) -> bytes:
    return_pc, store = (caller.return_pc, caller.store) if caller else (0, 0)
    flags = len(frame.locals)
    if store is None:
        flags |= DISCARDS_RESULT
    supplied = (1 << frame.argument_count) - 1
    words = frame.locals + frame.stack
    head = FRAME_HEAD.pack(return_pc.to_bytes(PC_SIZE), flags, store or 0, supplied, len(frame.stack))
    return head + struct.pack(f">{len(words)}H", *words)


def _read_frames(data: bytes, stack_limit: int) -> list[Frame]:
    frames: list[Frame] = []
    at = 0
    while at < len(data):
        try:
            return_pc, flags, store, supplied, height = FRAME_HEAD.unpack_from(data, at)
            local_count = flags & 15
            words = list(struct.unpack_from(f">{local_count + height}H", data, at + FRAME_HEAD.size))
        except struct.error:
            raise FormatError("it is damaged: its stack ends in the middle of a frame") from None
        at += FRAME_HEAD.size + 2 * len(words)
        if supplied & supplied + 1 or supplied > 0x7F:
            raise FormatError("it is damaged: a frame has a gap in its arguments")
        depth = 0
        if frames:
            caller = frames[-1]
            caller.pc = caller.return_pc = int.from_bytes(return_pc)
            caller.store = None if flags & DISCARDS_RESULT else store
            depth = caller.callee_depth()
        if depth // WORD + len(words) > stack_limit:
            raise FormatError(f"its stack is larger than the limit of {stack_limit} words")
        frames.append(Frame(0, depth, supplied.bit_length(), words[:local_count], words[local_count:]))
    return frames
