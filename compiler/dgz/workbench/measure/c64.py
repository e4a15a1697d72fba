"""A stock Commodore 64 with Ozmoo, its Z-machine, as release 15.7 builds it by default.

The interpreter and its stack come first in RAM, and then the story's dynamic memory, which must end below the
input and output registers. The rest of RAM holds other blocks of the story, and those that do not fit are read from
disk when they are needed.
"""

from math import ceil
from typing import Final, NamedTuple

from dgzvm.formats.story import Story

BLOCK_BYTES: Final = 512
STACK_WORDS: Final = 512
MOST_STACK_USED: Final = STACK_WORDS - 1  # a call fails if it leaves no word free
IO_REGISTERS: Final = 0xD000
END_OF_RAM: Final = 0x10000
# Where dynamic memory starts, by the story's version: Ozmoo is assembled for one version at a time.
STORY_START: Final = {1: 0x3C00, 2: 0x3E00, 3: 0x3E00, 4: 0x3E00, 5: 0x4200, 7: 0x4400, 8: 0x4400}


class Layout(NamedTuple):
    """How one story lies in the machine's memory."""

    dynamic_bytes: int
    most_dynamic_bytes: int
    static_blocks: int  # all that are not dynamic
    room: int  # how many of those RAM can hold at once

    @classmethod
    def of(cls, story: Story) -> "Layout":
        start = STORY_START[story.version]
        dynamic_blocks = ceil(story.static_base / BLOCK_BYTES)
        return cls(
            dynamic_bytes=story.static_base,
            most_dynamic_bytes=IO_REGISTERS - start,
            static_blocks=ceil(len(story.data) / BLOCK_BYTES) - dynamic_blocks,
            room=max(0, (END_OF_RAM - start) // BLOCK_BYTES - dynamic_blocks),
        )

    @property
    def fits(self) -> bool:
        return self.dynamic_bytes <= self.most_dynamic_bytes

    @property
    def resident_blocks(self) -> int:
        return min(self.room, self.static_blocks)
