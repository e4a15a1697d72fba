"""Reads text as editors save it: sources, scripts, gold files and piped input."""

import re
import unicodedata
from math import inf
from typing import Final, NamedTuple

from charset_normalizer import CharsetMatch, from_bytes

_UNMARKED_UTF_16: Final = ["utf_16_le", "utf_16_be"]
_ENCODINGS: Final = ["utf_8", "utf_16", "utf_32", "cp1252", *_UNMARKED_UTF_16]


class NotText(ValueError):
    """The bytes are no text in any one encoding that we read."""

    def __init__(self, reason: str, line: int | None = None) -> None:
        super().__init__(reason)
        self.line = line


class Decoded(NamedTuple):
    text: str  # lines end in "\n" and accents are composed
    is_windows_1252: bool


def decode(data: bytes) -> Decoded:
    # With no threshold, a source is not refused for having more punctuation than prose has.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=inf, preemptive_behaviour=False)
    readings = (reading for match in matches for reading in (match, *match.submatch))
    reading = next(filter(_is_text, readings), None)
    if reading is None:
        raise _refusal(data)
    return Decoded(_compose(_unify_newlines(str(reading))), reading.encoding == "cp1252")


def _is_text(reading: CharsetMatch) -> bool:
    text = str(reading)
    if "\0" in text:
        return False
    if reading.encoding in _UNMARKED_UTF_16:
        # Nearly any few bytes spell Chinese in UTF-16, but without so much as a space or a line break.
        return min(text) <= "~"
    return reading.encoding != "cp1252" or not _is_mostly_utf8(bytes(reading.raw))


def _is_mostly_utf8(data: bytes) -> bool:
    """A UTF-8 file with a stray byte, read as Windows-1252, would have all of its other accents garbled."""
    valid = data.decode("utf-8", "ignore")
    stray_bytes = len(data) - len(valid.encode())
    accents = len(valid) - len(valid.encode("ascii", "ignore"))
    return accents > 0 and accents >= stray_bytes


def _refusal(data: bytes) -> NotText:
    if b"\0" in data:
        return NotText("it holds binary data, or damaged UTF-16")
    before_stray_byte = re.split("[\udc80-\udcff]", data.decode("utf-8", "surrogateescape"), maxsplit=1)[0]
    line = _unify_newlines(before_stray_byte).count("\n") + 1
    if _is_mostly_utf8(data):
        return NotText(f"line {line} is not UTF-8, unlike the rest", line)
    return NotText("it is not valid UTF-8 or Windows-1252", line)


def _unify_newlines(text: str) -> str:
    return re.sub(r"\r(?:\r?\n)?", "\n", text) if "\r" in text else text


def _compose(text: str) -> str:
    """Joins accents to their letters, but keeps what NFC would swap for a look-alike, such as the Greek `;`."""
    if unicodedata.is_normalized("NFC", text):
        return text
    kept = "".join(char for char in set(text) if not unicodedata.is_normalized("NFC", char))
    pattern = f"[^{re.escape(kept)}]{{1,256}}" if kept else r"(?s).{1,256}"
    # Normalising is quadratic in a run of accents, so it is done in pieces that end before a base character.
    return re.sub(pattern + "[\u0300-\u036f\u1160-\u11ff\u3099\u309a]{0,8}", _normalize, text)


def _normalize(match: re.Match[str]) -> str:
    return unicodedata.normalize("NFC", match[0])
