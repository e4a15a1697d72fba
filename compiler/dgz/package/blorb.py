"""Wraps a story in a Blorb file, with its cover and its iFiction record (Treaty of Babel)."""

from __future__ import annotations

import io
import re
import struct
from dataclasses import dataclass
from typing import Final, Literal
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from dgzvm.formats.blorb import write_blorb
from dgzvm.formats.iff import Chunk
from dgzvm.formats.story import Header

LARGEST_COVER: Final = 1200
SMALLEST_COVER: Final = 120
WIDEST_ASPECT: Final = 2
COVER_NUMBER: Final = 1
PNG_SIGNATURE: Final = b"\x89PNG\r\n\x1a\n"
JPEG_SIGNATURE: Final = b"\xff\xd8\xff"
NOT_IN_XML: Final = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class CoverError(Exception):
    """The message continues a sentence that begins with the file's name."""


@dataclass(frozen=True, slots=True)
class Cover:
    data: bytes
    format: Literal["png", "jpg"]  # as iFiction names them
    width: int
    height: int
    description: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Metadata:
    ifid: str
    title: str
    author: str
    release_date: str  # YYYY-MM-DD
    compiler: str
    compiler_version: str
    headline: str | None = None
    group: str | None = None
    description: str | None = None  # an empty line ends a paragraph


def read_cover(data: bytes, description: str | None = None) -> Cover:
    import imagesize

    if not data.startswith((PNG_SIGNATURE, JPEG_SIGNATURE)):
        raise CoverError("is neither a PNG nor a JPEG image")
    is_png = data.startswith(PNG_SIGNATURE)
    width, height = imagesize.get(io.BytesIO(data), exif_rotation=False)
    if min(width, height) <= 0:
        raise CoverError(f"is a damaged {'PNG' if is_png else 'JPEG'} image")
    cover = Cover(data, "png" if is_png else "jpg", width, height, description)
    if max(cover.width, cover.height) > LARGEST_COVER:
        raise CoverError(
            f"is {cover.width} x {cover.height} pixels, and a cover is at most {LARGEST_COVER} x {LARGEST_COVER}"
        )
    return cover


def treaty_objection(cover: Cover) -> str | None:
    """What the Treaty of Babel requires of a cover that this one lacks. Interpreters show it all the same."""
    shorter, longer = sorted((cover.width, cover.height))
    if shorter < SMALLEST_COVER:
        return f"at least {SMALLEST_COVER} pixels a side"
    if longer > WIDEST_ASPECT * shorter:
        return f"an aspect within {WIDEST_ASPECT}:1"
    return None


def blorb(story: bytes, metadata: Metadata, cover: Cover | None = None) -> bytes:
    resources = [(b"Exec", 0, Chunk(b"ZCOD", story))]
    others = [Chunk(b"IFmd", ifiction(story, metadata, cover))]
    if cover is not None:
        resources.append((b"Pict", COVER_NUMBER, Chunk(b"PNG " if cover.format == "png" else b"JPEG", cover.data)))
        others.append(Chunk(b"Fspc", COVER_NUMBER.to_bytes(4)))
        if cover.description:
            text = cover.description.encode(errors="replace")
            others.append(Chunk(b"RDes", struct.pack(">I4sII", 1, b"Pict", COVER_NUMBER, len(text)) + text))
    return write_blorb(resources, others)


def ifiction(story: bytes, metadata: Metadata, cover: Cover | None = None) -> bytes:
    root = Element("ifindex", version="1.0", xmlns="http://babel.ifarchive.org/protocol/iFiction/")
    record = SubElement(root, "story")
    release = int.from_bytes(story[Header.RELEASE : Header.RELEASE + 2])
    _section(record, "identification", ifid=metadata.ifid, format="zcode")
    bibliographic = _section(
        record,
        "bibliographic",
        title=_plain(metadata.title) or "An Interactive Fiction",
        author=_plain(metadata.author) or "Anonymous",
        headline=metadata.headline,
        group=metadata.group,
    )
    if cover is not None:
        _section(
            record, "cover", format=cover.format, height=cover.height, width=cover.width, description=cover.description
        )
    _section(
        SubElement(SubElement(record, "releases"), "attached"),
        "release",
        releasedate=metadata.release_date,
        version=release,
        compiler=metadata.compiler,
        compilerversion=metadata.compiler_version,
    )
    _section(
        record,
        "colophon",
        generator=metadata.compiler,
        generatorversion=metadata.compiler_version,
        originated=metadata.release_date,
    )
    _section(
        record,
        "zcode",
        version=story[0],
        release=release,
        serial=story[Header.SERIAL : Header.SERIAL + 6].decode("ascii"),
        checksum=story[Header.CHECKSUM : Header.CHECKSUM + 2].hex(),
        compiler=f"{metadata.compiler} {metadata.compiler_version}",
        coverpicture=None if cover is None else COVER_NUMBER,
    )
    indent(root)
    _describe(bibliographic, metadata.description or "")
    # Some readers match the break as text, without a space.
    body = tostring(root, encoding="unicode").replace("<br />", "<br/>")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'.encode()


def _section(parent: Element, tag: str, **fields: str | int | None) -> Element:
    section = SubElement(parent, tag)
    for name, value in fields.items():
        if value is not None and (text := _plain(str(value))):
            SubElement(section, name).text = text
    return section


def _describe(bibliographic: Element, description: str) -> None:
    paragraphs = [text for paragraph in re.split(r"\n\s*\n", description) if (text := _plain(paragraph))]
    if paragraphs:
        element = SubElement(bibliographic, "description")
        element.text = paragraphs[0]
        for paragraph in paragraphs[1:]:
            SubElement(element, "br").tail = paragraph


def _plain(text: str) -> str:
    return re.sub(r"[ \t\r\n]+", " ", NOT_IN_XML.sub("", text)).strip(" ")
