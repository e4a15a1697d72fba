"""How large and how deep a source may be. docs/messages.md states these."""

from typing import Final

from dgz.diagnostics import Span
from dgz.language.limits import MAX_NUMBER as MAX_NUMBER
from dgz.language.limits import MAX_PARAMETERS as MAX_PARAMETERS

MAX_SOURCE_BYTES: Final = 8 * 1024 * 1024  # all the files of a build together
MAX_TOKENS: Final = 500_000  # queries, brackets and runs of text, in all the files together
MAX_WORDS: Final = 1_000_000  # words, punctuation marks and values, in one file
MAX_DIFFERENT_WORDS: Final = 200_000
MAX_NESTING: Final = 200
MAX_ELSEIFS: Final = 1000  # around any one statement
MAX_ERRORS: Final = 100  # then the rest of the file goes unread
MAX_CONTROLS: Final = 1000  # a file with more control characters is not text


class LimitExceeded(Exception):
    """Its args are a message, a span and a way to put it right."""


def too_deep(span: Span) -> LimitExceeded:
    help = "move the inner part into a rule of its own"
    return LimitExceeded(f"this is nested more than {MAX_NESTING} levels deep", span, help)


def too_much(message: str, span: Span) -> LimitExceeded:
    return LimitExceeded(message, span, "no story file can hold that much: check that this is the file you meant")
