import struct
from xml.etree import ElementTree

import pytest

from dgz.package.blorb import CoverError, Metadata, blorb, read_cover
from dgz.zcode.link.linker import link
from tests.compiler.zcode.stories import image_of

STORY = link(image_of('routine main\nprint_ret "Hello"')).data
JPEG = bytes.fromhex("ffd8 ffe0 0004 0000 ffc0 000b 08 0078 00a0 01 011100")
METADATA = Metadata(
    ifid="0A0B0C0D-0000-4000-8000-000000000000",
    title="Salt & <Pepper>\0",
    author="",
    release_date="2026-01-01",
    compiler="dgz",
    compiler_version="1",
    description="One.\n\nTwo\nlines.",
)


def png(width, height):
    return b"\x89PNG\r\n\x1a\n" + struct.pack(">I4sII", 13, b"IHDR", width, height) + bytes(9)


def chunks(data):
    assert (data[:4], int.from_bytes(data[4:8]), data[8:12]) == (b"FORM", len(data) - 8, b"IFRS")
    found, at = {}, 12
    while at < len(data):
        kind, size = struct.unpack_from(">4sI", data, at)
        found[kind] = (at, data[at + 8 : at + 8 + size])
        at += 8 + size + size % 2
    return found


def test_the_index_points_at_the_story_and_the_cover():
    found = chunks(blorb(STORY, METADATA, read_cover(png(120, 130), "A cellar")))
    index = list(struct.iter_unpack(">4sII", found[b"RIdx"][1][4:]))
    assert index == [(b"Exec", 0, found[b"ZCOD"][0]), (b"Pict", 1, found[b"PNG "][0])]
    assert (found[b"ZCOD"][1], found[b"PNG "][1], found[b"Fspc"][1]) == (STORY, png(120, 130), b"\0\0\0\1")
    assert found[b"RDes"][1].endswith(b"A cellar")


def test_metadata_stays_text():
    record = ElementTree.fromstring(chunks(blorb(STORY, METADATA))[b"IFmd"][1])
    assert record.findtext(".//{*}title") == "Salt & <Pepper>"
    assert record.findtext(".//{*}author") == "Anonymous"
    assert list(record.find(".//{*}description").itertext()) == ["One.", "Two lines."]


def test_the_size_of_a_jpeg():
    cover = read_cover(JPEG)
    assert (cover.format, cover.width, cover.height) == ("jpg", 160, 120)


@pytest.mark.parametrize(
    ("data", "message"),
    [(b"GIF89a", "neither"), (png(1, 1)[:20], "damaged PNG"), (JPEG[:9], "damaged JPEG"), (png(1201, 5), "1201 x 5")],
)
def test_bad_covers(data, message):
    with pytest.raises(CoverError, match=message):
        read_cover(data)
