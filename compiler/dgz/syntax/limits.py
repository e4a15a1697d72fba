"""How large and how deep a source may be. docs/messages.md states these."""

from typing import Final

MAX_SOURCE_BYTES: Final = 8 * 1024 * 1024  # all the files of a build together
MAX_TOKENS: Final = 500_000  # queries, brackets and runs of text, in all the files together
MAX_NESTING: Final = 200
MAX_ELSEIFS: Final = 1000  # around any one statement
MAX_NUMBER: Final = 16383
MAX_PARAMETERS: Final = 12
MAX_ERRORS: Final = 100  # then the rest of the file goes unread
