"""The web pages that dgz builds: how one holds its story, and what the operands of its private opcodes mean."""

import base64
import re
import zlib
from enum import IntEnum

from dgzvm.errors import FormatError

_PACKED_STORY = re.compile(rb'<script id="story-data" type="application/json">\{"story":"([^"]*)"')
_LARGEST_STORY = 1 << 20


class AreaKind(IntEnum):
    """The first operand of open_area. The second is the number of a style class, from 1, or of a resource."""

    DIV = 0
    SPAN = 1
    STATUS = 2
    INLINE_STATUS = 3
    LINK = 4  # it types what has been printed since begin_target
    SELF_LINK = 5  # it types its own text
    RESOURCE_LINK = 6


class Part(IntEnum):
    """The operand of clear_part."""

    TEXT = 0
    ALL = 1
    STATUS = 2
    LINKS = 3
    OLD = 4
    DIV = 5


class Dimension(IntEnum):
    """The operand of measure_area."""

    WIDTH = 0
    HEIGHT = 1


def pack_story(story: bytes) -> str:
    return base64.b64encode(zlib.compress(story, 9)).decode()


def is_page(data: bytes) -> bool:
    return data.startswith(b"<!doctype html>")


def extract_story(page: bytes) -> bytes:
    packed = _PACKED_STORY.search(page)
    if packed is None:
        raise FormatError("it was not built by dgz")
    try:
        return zlib.decompressobj().decompress(base64.b64decode(packed[1]), _LARGEST_STORY)
    except (ValueError, zlib.error):
        raise FormatError("its story is damaged") from None
