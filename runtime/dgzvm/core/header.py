"""The fields of the header that the interpreter fills in (section 11 of the Standard)."""

from dgzvm.core.memory import Memory
from dgzvm.formats.story import Header, Story
from dgzvm.io.screen import ENDLESS, Screen

# Flags 1, up to version 3
NO_STATUS_LINE, CAN_SPLIT, PROPORTIONAL = 0x10, 0x20, 0x40
# Flags 1, from version 4
COLOUR, BOLD_ITALIC_AND_FIXED, TIMER = 0x01, 0x1C, 0x80
# Flags 2
PLAYER_SETTINGS = 0x03  # the transcript and fixed pitch, which outlast a restart or a restore
AVAILABLE = 0x57  # all but pictures, mouse and sound

# The one machine on which Beyond Zork draws its frames without special characters (section 16 of the Standard).
APPLE_IIE, REVISION = 2, ord("M")
STANDARD = 0x0101
BLACK, WHITE = 2, 9
FLAGS_3, TRUE_FOREGROUND, TRUE_BACKGROUND = 4, 5, 6  # places in the header extension


def describe_interpreter(story: Story, memory: Memory, screen: Screen, player_settings: int) -> None:
    if story.version <= 3:
        flags = memory.byte(Header.FLAGS_1) & ~(NO_STATUS_LINE | PROPORTIONAL) | CAN_SPLIT
    else:
        flags = BOLD_ITALIC_AND_FIXED
        if screen.has_timer:
            flags |= TIMER
        if screen.has_colour and story.version >= 5:
            flags |= COLOUR
        memory.set_word(Header.INTERPRETER, APPLE_IIE << 8 | REVISION)
    memory.set_byte(Header.FLAGS_1, flags)
    memory.set_word(Header.STANDARD, STANDARD)
    if story.version >= 5:
        memory.set_word(Header.FONT_SIZE, 0x0101)
        memory.set_word(Header.DEFAULT_COLOURS, BLACK << 8 | WHITE)
    for index, value in ((FLAGS_3, 0), (TRUE_FOREGROUND, 0x7FFF), (TRUE_BACKGROUND, 0)):
        if (field := story.extension(index)) and field + 1 < story.static_base:
            memory.set_word(field, value)
    describe_size(story, memory, screen)
    memory.set_byte(Header.FLAGS_2, memory.byte(Header.FLAGS_2) & AVAILABLE & ~PLAYER_SETTINGS | player_settings)


def describe_size(story: Story, memory: Memory, screen: Screen) -> None:
    width, height = min(screen.width, 255), min(screen.height, ENDLESS)
    if story.version >= 4:
        memory.set_byte(Header.LINES, height)
        memory.set_byte(Header.COLUMNS, width)
    if story.version >= 5:
        memory.set_word(Header.WIDTH, width)
        memory.set_word(Header.HEIGHT, height)
