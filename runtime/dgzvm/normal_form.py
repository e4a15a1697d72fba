"""Gives text one form, whichever system wrote it."""

import re
import unicodedata


def normalise(text: str) -> str:
    """Ends each line in "\\n", and joins accents to their letters."""
    return _compose(re.sub(r"\r(?:\r?\n)?", "\n", text))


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
