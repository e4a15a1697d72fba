"""The limits that Dialog itself sets, on any machine."""

from typing import Final

MAX_NUMBER: Final = 16383
MAX_OBJECTS: Final = 16383
MAX_PARAMETERS: Final = 12
