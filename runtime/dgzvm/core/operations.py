"""What each instruction does, except for those that touch variables, control flow or the whole machine.

An operation takes and returns unsigned words. If its instruction branches, it does so when the result is true.
"""

import operator
from collections.abc import Callable
from typing import Any

from dgzvm.core.dictionary import Tokeniser
from dgzvm.core.memory import Memory, signed
from dgzvm.core.objects import Objects
from dgzvm.core.randomness import Generator
from dgzvm.core.text import Text
from dgzvm.errors import Fault
from dgzvm.formats.story import Header, Story
from dgzvm.io.output import Output
from dgzvm.io.screen import Screen

Operation = Callable[..., Any]
TIME_GAME_FLAG = 2
WORD_FIELDS = 0x82


def divide(dividend: int, divisor: int) -> int:
    if not divisor:
        raise Fault("division by zero")
    return int(signed(dividend) / signed(divisor)) & 0xFFFF


def log_shift(value: int, places: int) -> int:
    return value >> 0x10000 - places if places & 0x8000 else value << min(places, 16) & 0xFFFF


def art_shift(value: int, places: int) -> int:
    return log_shift(signed(value), places) & 0xFFFF


def nothing(*operands: int) -> None:
    pass


PURE: dict[str, Operation] = {
    "je": lambda value, *others: value in others,
    "jz": operator.not_,
    "jl": lambda left, right: left ^ 0x8000 < right ^ 0x8000,
    "jg": lambda left, right: left ^ 0x8000 > right ^ 0x8000,
    "test": lambda bits, mask: bits & mask == mask,
    "or": operator.or_,
    "and": operator.and_,
    "not": lambda bits: bits ^ 0xFFFF,
    "add": lambda left, right: left + right & 0xFFFF,
    "sub": lambda left, right: left - right & 0xFFFF,
    "mul": lambda left, right: left * right & 0xFFFF,
    "div": divide,
    "mod": lambda left, right: left - divide(left, right) * right & 0xFFFF,
    "log_shift": log_shift,
    "art_shift": art_shift,
    "push": lambda value: value,
    "piracy": lambda: True,
    "nop": nothing,
    "pop": nothing,
    "buffer_mode": nothing,
    "set_body_class": nothing,
    "embed": nothing,
    "show_progress": nothing,
}


class Operations:
    def __init__(self, story: Story, memory: Memory, text: Text, screen: Screen, output: Output, strict: bool) -> None:
        self._story = story
        self._memory = memory
        self._text = text
        self._screen = screen
        self._output = output
        self._objects = Objects(story, memory, strict)
        self.tokeniser = Tokeniser(story, memory, text)

    def by_name(self, generator: Generator) -> dict[str, Operation]:
        owners: list[tuple[object, str]] = [
            (self, "loadw loadb storew storeb scan_table copy_table encode_text print_obj verify"),
            (self, "split_window get_cursor show_status sound_effect"),
            (self._objects, "jin get_parent get_sibling get_child insert_obj remove_obj test_attr set_attr clear_attr"),
            (self._objects, "get_prop get_prop_addr get_prop_len get_next_prop put_prop"),
            (self._output, "print_addr print_paddr print_char print_num print_unicode print_table new_line"),
            (self._output, "check_unicode output_stream print_astral"),
            (self._output.areas, "begin_target open_area close_area close_areas clear_part measure_area drop_emphasis"),
            (self._screen, "set_window erase_window erase_line set_cursor"),
            (self._screen, "set_text_style set_colour set_true_colour set_font"),
            (self.tokeniser, "tokenise"),
            (generator, "random"),
        ]
        methods = {name: getattr(owner, name) for owner, names in owners for name in names.split()}
        return PURE | methods | {"print": self._output.print_addr, "print_ret": self._output.print_line}

    def loadw(self, table: int, index: int) -> int:
        return self._memory.word(self._memory.wrapped(table + 2 * index))

    def loadb(self, table: int, index: int) -> int:
        return self._memory.byte(self._memory.wrapped(table + index))

    def storew(self, table: int, index: int, value: int) -> None:
        self._memory.set_word(self._memory.wrapped(table + 2 * index), value)

    def storeb(self, table: int, index: int, value: int) -> None:
        self._memory.set_byte(self._memory.wrapped(table + index), value)

    def scan_table(self, wanted: int, table: int, length: int, form: int = WORD_FIELDS) -> int:
        memory, step = self._memory, form & 0x7F
        first, straddles = divmod(table + memory.skew, 2)
        if form == WORD_FIELDS and not straddles and table + 2 * length <= 0x10000:
            words = memory.words[first : first + length]
            return table + 2 * words.index(wanted) if wanted in words else 0
        read = memory.word if form & 0x80 else memory.byte
        for index in range(length):
            address = memory.wrapped(table + step * index)
            if read(table + step * index) == wanted:
                return address
        return 0

    def copy_table(self, source: int, target: int, size: int) -> None:
        memory, length = self._memory, abs(signed(size))
        memory.check_table(source, length)
        if not target:
            memory.write(source, bytes(length))
        elif signed(size) < 0 and source < target < source + length:
            # A forward copy over its own source repeats the start.
            period = target - source
            memory.write(target, (memory.read(source, period) * (length // period + 1))[:length])
        else:
            memory.write(target, memory.read(source, length))

    def encode_text(self, table: int, length: int, start: int, target: int) -> None:
        self._memory.check_table(table + start, length)
        self._memory.write(target, self._text.encode(self._memory.read(table + start, length)))

    def _name(self, number: int) -> str:
        address = self._objects.name_address(number)
        return "" if address is None else self._text.string(address)

    def print_obj(self, number: int) -> None:
        self._output.write(self._name(number))

    def verify(self) -> bool:
        return self._story.checksum() == self._story.word(Header.CHECKSUM)

    def split_window(self, lines: int) -> None:
        self._screen.split_window(lines)
        if self._story.version == 3:
            self._screen.erase_window(1)

    def get_cursor(self, table: int) -> None:
        row, column = self._screen.cursor()
        self._memory.set_word(table, row & 0xFFFF)
        self._memory.set_word(table + 2, column)

    def show_status(self) -> None:
        if self._story.version > 3:
            return
        place, first, second = (self._memory.word(self._story.globals + 2 * index) for index in range(3))
        if self._story.version == 3 and self._memory.byte(Header.FLAGS_1) & TIME_GAME_FLAG:
            progress = f"Time: {(first - 1) % 12 + 1}:{second:02} {'am' if first < 12 else 'pm'}"
        else:
            progress = f"Score: {signed(first)}  Moves: {second}"
        name = self._name(place) if place else ""
        self._screen.windows.status = (self._output.charset.to_unicode(name).replace("\n", " "), progress)

    def sound_effect(self, number: int = 1, *details: int) -> None:
        if number in (1, 2):
            self._screen.bleep()
