"""Tells the author of dictionary words that the player will not be able to type."""

from __future__ import annotations

import re

from dgz.diagnostics import Report, Span
from dgz.program.model import Program
from dgz.zcode.text.charset import Charset, is_showable


def warn_of_refused_characters(program: Program, charset: Charset, report: Report) -> None:
    for character in charset.refused:
        word = next((word for word in (*program.dictionary, *program.endings) if character in word), None)
        code = f"U+{ord(character):04X}"
        name = f"`{character}` ({code})" if character.isprintable() else code
        if is_showable(character):
            reason, help = "--basic-zscii leaves out", "build without --basic-zscii, or spell it otherwise"
        else:
            reason, help = "the Z-machine has no code for", "only characters up to U+FFFF can be typed"
        if word is None:
            report.warning(f"a word separator has no effect, because {reason} {name}", help=help)
        else:
            report.warning(f"`{word}` can never be typed, because {reason} {name}", _place(word, report), help)


def _place(word: str, report: Report) -> Span | None:
    """Where the word first stands outside a comment, unless it was written with escapes."""
    pattern = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)", re.IGNORECASE)
    for path, text in report.sources.items():
        for match in pattern.finditer(text):
            start = text.rfind("\n", 0, match.start()) + 1
            if text.find("%%", start, match.start()) < 0:
                return Span(path, text.count("\n", 0, start) + 1, match.start() - start + 1, len(match[0]))
    return None
