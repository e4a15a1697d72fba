"""Decoding of text files as editors save them. Sources and command scripts both come through here."""

import codecs
import re
import unicodedata
from typing import Final, NamedTuple

# UTF-32 first: its little-endian mark begins with that of UTF-16.
_MARKS: Final = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


class NotText(ValueError):
    """The bytes are no text in any encoding that we read."""

    def __init__(self, reason: str, line: int | None = None) -> None:
        super().__init__(reason)
        self.line = line


class Decoded(NamedTuple):
    text: str  # lines end in "\n" and accents are composed
    guessed: bool  # the bytes were not valid Unicode and were read as Windows-1252


def decode(data: bytes) -> Decoded:
    """Reads UTF-8, UTF-16 or UTF-32 with or without a byte-order mark, or else Windows-1252."""
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None) or _unmarked_encoding(data)
    guessed = False
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as problem:
        if encoding != "utf-8" or _mostly_utf8(data):
            line = _unify_newlines(problem.object[: problem.start].decode(problem.encoding, "replace")).count("\n") + 1
            name = encoding.upper().removesuffix("-SIG")
            raise NotText(f"byte 0x{problem.object[problem.start]:02X} is not valid {name}", line) from None
        try:
            text, guessed = data.decode("cp1252"), True
        except UnicodeDecodeError:
            raise NotText("it is not UTF-8, UTF-16 or Windows-1252") from None
    if "\0" in text:
        raise NotText("it holds binary data")
    return Decoded(_compose(_unify_newlines(text)), guessed)


def _unmarked_encoding(data: bytes) -> str:
    """UTF-16 shows in the zero halves of its ASCII characters, which are all even or all odd."""
    even, odd = data[0:4096:2].count(0), data[1:4096:2].count(0)
    if max(even, odd) * 16 > min(len(data), 4096) and min(even, odd) * 8 < max(even, odd):
        return "utf-16-be" if even > odd else "utf-16-le"
    return "utf-8"


def _mostly_utf8(data: bytes) -> bool:
    """A damaged UTF-8 file read as Windows-1252 would garble all of its other accents."""
    text = data.decode("utf-8", "replace")
    damaged = text.count("\ufffd")
    return len(text) - len(text.encode("ascii", "ignore")) - damaged >= damaged


def _unify_newlines(text: str) -> str:
    return re.sub(r"\r(?:\r?\n)?", "\n", text) if "\r" in text else text


def _compose(text: str) -> str:
    """Joins accents to their letters, but keeps what NFC would swap for a look-alike, such as the Greek `;`."""
    if unicodedata.is_normalized("NFC", text):
        return text
    kept = "".join(char for char in set(text) if not unicodedata.is_normalized("NFC", char))
    pattern = f"[^{re.escape(kept)}]{{1,4096}}" if kept else r"(?s).{1,4096}"
    # Normalising is quadratic in a run of accents, so it is done in pieces that end before a base character.
    return re.sub(pattern + "[\u0300-\u036f\u1160-\u11ff\u3099\u309a]{0,8}", _normalize, text)


def _normalize(match: re.Match[str]) -> str:
    return unicodedata.normalize("NFC", match[0])
