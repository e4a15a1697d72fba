"""Compares what a story says with what it is expected to say."""

import difflib
import re
import textwrap
from typing import Final

CONTEXT_WORDS: Final = 8
_WIDTH: Final = 100
_ESCAPE_SEQUENCE: Final = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_ANY_SERIAL: Final = re.compile(r"\b(?:\d\d[01]\d[0-3]\d|DEBUG)\b")
_COMPILER: Final = (
    r"Dialog\s+(?:compiler(?:\s+dgz)?|Interactive\s+Debugger\s+\(dgdebug\)|debugger\s+dgz)\s+version\s+\S*[^\s.,)]"
)


def without_styles(text: str) -> str:
    return _ESCAPE_SEQUENCE.sub("", text)


def without_stamps(expected: str, actual: str, serial: str) -> tuple[str, str]:
    """Masks the parts of a banner that change with no change to the story. `serial` is that of the story in play."""
    # A number that the story still prints is its own text, however like a serial it looks.
    recorded = {*_ANY_SERIAL.findall(expected)} - {*_ANY_SERIAL.findall(actual)}
    return _masked(expected, {serial, *recorded}), _masked(actual, {serial})


def _masked(text: str, serials: set[str]) -> str:
    serial = rf"\b(?:{'|'.join(map(re.escape, serials))})\b"
    for pattern, replacement in [
        (_COMPILER, "<compiler>"),
        (rf"\b\d{{1,5}}(\D{{1,32}}?){serial}", r"<release>\1<serial>"),  # a release and then a serial, in any language
        (r"(\b(?:Release|RELEASE):?\s+)\d+\b", r"\1<release>"),
        (r"(\brelease:?\s+)\d+\b(?! [a-z])", r"\1<release>"),  # but not "you release 3 doves"
        (serial, "<serial>"),
    ]:
        text = re.sub(pattern, replacement, text)
    return text


def significant_lines(transcript: str) -> list[str]:
    """Editors add and remove white space at the ends of lines and files, so it does not count."""
    return [line.rstrip() for line in transcript.rstrip().split("\n")]


def differences(expected: str, actual: str, serial: str) -> list[str]:
    """The hunks of a unified diff. The head of each names the last command before it."""
    old, new = map(significant_lines, without_stamps(expected, actual, serial))
    if old == new:
        return []
    lines = []
    for hunk in difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(2):
        first = next(start for tag, start, *_ in hunk if tag != "equal")
        command = next((line for line in reversed(old[:first]) if line.startswith(">")), None)
        lines.append(f"@@ line {first + 1}" + (f", after {command}" if command else ""))
        for tag, old_start, old_end, new_start, new_end in hunk:
            lines += (("  " if tag == "equal" else "- ") + line for line in old[old_start:old_end])
            lines += ("+ " + line for line in new[new_start:new_end] if tag != "equal")
    return lines


def significant_words(text: str) -> list[str]:
    """dgdebug and Frotz may break a line after a hyphen, and a recording may end before the last prompt or after it."""
    joined = re.sub(r"(?<=-)\s+", "", text)
    return joined.rstrip("> \n").split()


def word_differences(expected: str, actual: str, serial: str) -> list[str]:
    """Each passage that differs, as it was and as it is. Line breaks and styles do not count."""
    old, new = map(significant_words, without_stamps(without_styles(expected), without_styles(actual), serial))
    if old == new:
        return []
    lines = []
    for hunk in difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(CONTEXT_WORDS):
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = hunk[0], hunk[-1]
        for sign, words in [("- ", old[old_start:old_end]), ("+ ", new[new_start:new_end])]:
            lines += textwrap.wrap(" ".join(words) or "(nothing)", _WIDTH, initial_indent=sign, subsequent_indent=sign)
    return lines
