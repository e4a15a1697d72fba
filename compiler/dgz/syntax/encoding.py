"""Decoding of text files as editors save them. Sources and command scripts both come through here."""

import codecs
import re
import unicodedata
from typing import Final, NamedTuple

from dgz.syntax.limits import MAX_CONTROLS

# UTF-32 first: its little-endian mark begins with that of UTF-16.
_MARKS: Final = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
# From the surrogate that stands for an undecodable byte. Five bytes have no character, and stay surrogates.
_WINDOWS_1252: Final = {0xDC00 + byte: bytes([byte]).decode("cp1252", "surrogateescape") for byte in range(0x80, 0x100)}
_CONTROL: Final = re.compile(r"[\x01-\x08\x0b\x0e-\x1f\x7f]")
_UNDEFINED: Final = re.compile("[\udc80-\udcff]")


class NotText(ValueError):
    """The bytes are no text in any encoding that we read."""

    def __init__(self, reason: str, line: int | None = None) -> None:
        super().__init__(reason)
        self.line = line


class Decoded(NamedTuple):
    text: str  # lines end in "\n" and accents are composed
    guessed_from: int | None  # where in it the first character stands that was read as Windows-1252
    mixed: bool = False  # the others were read as UTF-8


def decode(data: bytes) -> Decoded:
    """Reads UTF-8, UTF-16 or UTF-32 with or without a byte-order mark, and Windows-1252 where it is not UTF-8."""
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None) or _unmarked_encoding(data)
    guessed_from, mixed = None, False
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as problem:
        before = _tidy(problem.object[: problem.start].decode(problem.encoding, "replace"))
        text, guessed_from = data.decode(encoding, "surrogateescape" if "8" in encoding else "replace"), len(before)
        mixed = encoding == "utf-8-sig" or _mostly_utf8(text)
        text = (text if mixed else data.decode("ascii", "surrogateescape")).translate(_WINDOWS_1252)
        if "\0" not in text and ("8" not in encoding or _UNDEFINED.search(text)):
            name = "UTF-8 or Windows-1252" if "8" in encoding else encoding.upper()
            raise NotText(f"it is not valid {name}", before.count("\n") + 1) from None
    if "\0" in text or _CONTROL.subn("", text, count=MAX_CONTROLS + 1)[1] > MAX_CONTROLS:
        raise NotText("it holds binary data")
    return Decoded(_tidy(text), guessed_from, mixed)


def _tidy(text: str) -> str:
    return _compose(_unify_newlines(text))


def _unmarked_encoding(data: bytes) -> str:
    """UTF-16 shows in the zero halves of its ASCII characters, which are all even or all odd."""
    even, odd = data[0:4096:2].count(0), data[1:4096:2].count(0)
    if max(even, odd) * 16 > min(len(data), 4096) and min(even, odd) * 8 < max(even, odd):
        return "utf-16-be" if even > odd else "utf-16-le"
    return "utf-8"


def _mostly_utf8(text: str) -> bool:
    """A UTF-8 file with a stray byte, read as Windows-1252, would have all of its other accents garbled."""
    stray = len(text) - len(text.encode("utf-8", "ignore").decode())
    return len(text) - len(text.encode("ascii", "ignore")) - stray >= stray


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
