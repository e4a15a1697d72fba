"""The Z-machine can address only 64 KB of data. Code lies beyond that, so a large story moves data into code."""

from enum import Enum, auto


class Economy(Enum):
    """In the order in which they are tried. Each saves more memory than the last, for a larger or slower story."""

    NONE = auto()
    NAMES_IN_CODE = auto()  # object names and word maps; and -O0 takes no more memory than an optimised build
    TABLES_IN_CODE = auto()  # fact tables too

    @property
    def saves_memory(self) -> bool:
        return self is not Economy.NONE

    @property
    def uses_tables(self) -> bool:
        return self is not Economy.TABLES_IN_CODE
