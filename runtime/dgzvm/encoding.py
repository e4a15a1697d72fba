"""Turns bytes into text: sources, project files, scripts, gold files and piped input."""

from math import inf
from typing import NamedTuple

from charset_normalizer import from_bytes

from dgzvm.normal_form import normalise


class NotText(ValueError):
    """The bytes are no text in any encoding that we read."""


class Decoded(NamedTuple):
    text: str
    is_windows_1252: bool


def decode(data: bytes) -> Decoded:
    """Lines end in "\\n", and accents are composed."""
    text, is_windows_1252 = decode_verbatim(data)
    return Decoded(normalise(text), is_windows_1252)


def decode_uniform(data: bytes) -> str:
    """As `decode`, but refuses a file to which a line was added in another encoding: one of them would be misread."""
    text, is_windows_1252 = decode(data)
    if is_windows_1252:
        first_line: dict[bool, int] = {}  # by whether it is UTF-8
        for number, line in enumerate(data.splitlines(), 1):
            if not line.isascii():
                first_line.setdefault(line.decode(errors="ignore").encode() == line, number)
        if len(first_line) > 1:
            raise NotText(f"line {first_line[True]} is UTF-8, and line {first_line[False]} is not")
    return text


def decode_verbatim(data: bytes) -> Decoded:
    """As an editor shows it."""
    # The library's statistics take short files, and punctuation, for Chinese in UTF-16. So it gets no sample to judge,
    # and UTF-16 without a mark is a candidate only if there is a zero byte, whose place gives the byte order.
    zero = data.rfind(0)
    unmarked = ["utf_8", "cp1252"] if zero < 0 else [("utf_16_be", "utf_16_le")[zero % 2]]
    encodings = ["utf_16", "utf_32", *unmarked]
    match = from_bytes(
        data, cp_isolation=encodings, chunk_size=0, threshold=inf, preemptive_behaviour=False, steps=1
    ).best()
    if match is None or "\0" in str(match):
        raise NotText("it is binary, or not valid UTF-8, UTF-16 or Windows-1252")
    return Decoded(str(match), match.encoding == "cp1252")
