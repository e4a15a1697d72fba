"""A model of what a story costs under Ozmoo: the cycles of the 6502, and the blocks that are read from disk.

The two describe two machines. Cycles are those of a Commodore 64 with a RAM expansion, which holds the whole story.
Page faults are those of a stock one, where each waits about a second for the disk. docs/performance.md says how far
the figures can be trusted.
"""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable
from math import ceil
from typing import Final, NamedTuple

from dgz.workbench.measure.c64 import BLOCK_BYTES, Layout
from dgzvm.core.dictionary import Dictionary
from dgzvm.core.memory import signed
from dgzvm.core.objects import ObjectLayout
from dgzvm.core.text import Text
from dgzvm.cpu.decoder import IMPLIED, Instruction
from dgzvm.cpu.opcodes import CALL, VARIABLE
from dgzvm.formats.opcodes import opcodes_of
from dgzvm.formats.story import Header, Story
from dgzvm.probes import Probes

CYCLES_PER_SECOND: Final = 985_248  # of a PAL machine
PAGE_BYTES: Final = 256  # what the 6502 can index from one pointer, and what Ozmoo copies from the expansion
MOST_PAGES: Final = 102  # that Ozmoo keeps of the expansion
COLUMNS: Final = 40

# Every instruction is fetched and dispatched, and its operands are read one by one.
INSTRUCTION: Final = 122
CONSTANT_OPERAND: Final = 65
VARIABLE_OPERAND: Final = 85
TYPES_OF_A_2OP: Final = 90  # the byte that a large constant or a third operand needs
RESULT: Final = 65
BRANCH: Final = 10
TRANSFER: Final = 55  # control goes anywhere but to the next instruction
# What some instructions do besides.
CALL_AND_RETURN: Final = 470
LOCAL: Final = 35
NAMED_VARIABLE: Final = 70
WORK: Final = {
    **dict.fromkeys(("loadw", "storeb", "scan_table", "copy_table", "get_sibling", "get_child", "dec_chk"), 150),
    **dict.fromkeys(("loadb", "test_attr", "set_attr", "clear_attr", "jin", "get_parent", "push", "jump"), 80),
    **dict.fromkeys(("storew", "remove_obj"), 230),
    **dict.fromkeys(("mul", "random", "insert_obj", "get_prop", "get_prop_addr", "put_prop"), 450),
    **dict.fromkeys(("div", "mod", "print_num", "erase_line", "print_unicode", "encode_text"), 1000),
    "erase_window": 30_000,
}
# The work that grows with the data.
SIBLING: Final = 150  # passed on the way to an object that is leaving its parent
TABLE_ENTRY: Final = 160
COPIED_BYTE: Final = 100
CLEARED_BYTE: Final = 30
TEXT_WORD: Final = 410  # three Z-characters
ABBREVIATION: Final = 500
CHARACTER: Final = 220
SCROLL: Final = 37_000  # moving 24 rows of characters, and of their colours
DICTIONARY_STEP: Final = 450
UNDO_PAGE: Final = 250
# Code and data are read through pointers, which must be set again for each new page.
OTHER_CODE_PAGE: Final = 80
OTHER_PAGE: Final = 100
PAGE_FROM_EXPANSION: Final = 380

_TWO_OPERANDS: Final = frozenset(opcode.name for opcode in opcodes_of(5) if opcode.form == "2OP")


class _Cache:
    """It drops what was used least recently."""

    def __init__(self, room: int) -> None:
        self._room = room
        self._held: OrderedDict[int, None] = OrderedDict()

    def misses(self, item: int) -> bool:
        if item in self._held:
            self._held.move_to_end(item)
            return False
        self._held[item] = None
        if len(self._held) > self._room:
            self._held.popitem(last=False)
        return True


class _String(NamedTuple):
    zscii: str
    cycles: int  # of decoding it
    addresses: list[int]  # that are read, in order


class Model:
    """Give `probes` to one machine. `before_instruction(address)` runs before that instruction's costs are added."""

    def __init__(self, story: Story, before_instruction: Callable[[int], None] | None = None) -> None:
        self.cycles = 0
        self.page_faults = 0
        self.probes = Probes()
        self.probes.on_step = self._step
        self._story = story
        self._before_instruction = before_instruction
        self._objects = ObjectLayout(story)
        room = max(2, Layout.of(story).room)
        self._blocks, self._pages = _Cache(room), _Cache(MOST_PAGES)
        self._dynamic_pages = ceil(story.static_base / BLOCK_BYTES) * BLOCK_BYTES // PAGE_BYTES
        self._known: dict[int, tuple[int, Callable[[list[int]], None] | None]] = {}
        self._strings: dict[int, _String] = {}
        self._next = self._code_page = self._page = 0
        self._line_to_look_up: tuple[int, int] | None = None  # the text buffer and the dictionary
        self._in_upper_window = False
        self._tables_open = 0  # of output stream 3
        self._line = ""  # what the main window shows in its last row

    def _step(self, instruction: Instruction, values: list[int]) -> None:
        if self._line_to_look_up:  # by now it has been typed
            self._look_up(*self._line_to_look_up)
        address = instruction.address
        if self._before_instruction:
            self._before_instruction(address)
        known = self._known.get(address)
        if known is None:
            known = self._known[address] = _fixed_cycles(instruction), self._further_work(instruction)
        self.cycles += known[0] if address == self._next else known[0] + TRANSFER
        self._next = instruction.next
        if address // PAGE_BYTES != self._code_page:
            self._run_at(address)
        if instruction.results_at // PAGE_BYTES != self._code_page:
            self._run_at(instruction.results_at)  # its operands reach into the next page
        if known[1]:
            known[1](values)

    def _run_at(self, address: int) -> None:
        self._code_page = address // PAGE_BYTES
        self.cycles += OTHER_CODE_PAGE
        self._read(address)

    def _read(self, address: int) -> None:
        page = address // PAGE_BYTES
        if page == self._page:
            return
        self._page = page
        if page >= self._dynamic_pages:
            self.cycles += OTHER_PAGE
            if self._pages.misses(page):
                self.cycles += PAGE_FROM_EXPANSION
            if self._blocks.misses(address // BLOCK_BYTES):
                self.page_faults += 1

    def _further_work(self, instruction: Instruction) -> Callable[[list[int]], None] | None:
        """What depends on the operands. An instruction is served by the method of its name, if there is one."""
        if instruction.kind == CALL:
            return self._call
        method: Callable[[list[int]], None] | None = getattr(self, f"_on_{instruction.name}", None)
        return method

    def _call(self, values: list[int]) -> None:
        header = values[0] * self._story.packing
        if 0 < header < len(self._story.data):
            self.cycles += LOCAL * self._story.data[header]

    def _on_loadw(self, values: list[int]) -> None:
        self._read(values[0] + 2 * values[1] & 0xFFFF)

    def _on_loadb(self, values: list[int]) -> None:
        self._read(values[0] + values[1] & 0xFFFF)

    def _on_scan_table(self, values: list[int]) -> None:
        wanted, table, length, form = [*values, 0x82][:4]
        memory, step = self.probes.memory, form & 0x7F
        read = memory.word if form & 0x80 else memory.byte
        for index in range(length):
            self.cycles += TABLE_ENTRY
            self._read(table + step * index)
            if read(table + step * index) == wanted:
                break

    def _on_copy_table(self, values: list[int]) -> None:
        source, target, length = values[0], values[1], abs(signed(values[2]))
        self.cycles += length * (COPIED_BYTE if target else CLEARED_BYTE)
        if target:
            for address in range(source, source + length):
                self._read(address)

    def _on_remove_obj(self, values: list[int]) -> None:
        layout, word = self._objects, self.probes.memory.word
        leaving = values[0]
        if leaving and (parent := word(layout.entry_zero + layout.entry_size * leaving + layout.parent)):
            sibling = word(layout.entry_zero + layout.entry_size * parent + layout.child)
            self.cycles += SIBLING
            while sibling not in (leaving, 0):
                sibling = word(layout.entry_zero + layout.entry_size * sibling + layout.sibling)
                self.cycles += SIBLING

    _on_insert_obj = _on_remove_obj

    def _on_save_undo(self, values: list[int]) -> None:
        self.cycles += UNDO_PAGE * self._dynamic_pages

    _on_restore_undo = _on_save_undo

    # Input

    def _on_read(self, values: list[int]) -> None:
        self._line = ""
        self.cycles += SCROLL
        if values[1]:
            self._line_to_look_up = values[0], 0

    def _on_tokenise(self, values: list[int]) -> None:
        self._look_up(values[0], values[2])

    def _look_up(self, text_buffer: int, dictionary: int) -> None:
        """A binary search for each word."""
        self._line_to_look_up = None
        memory = self.probes.memory
        dictionary = dictionary or self._story.word(Header.DICTIONARY)
        head = dictionary + 1 + memory.byte(dictionary)
        entry_bytes, entries = memory.byte(head), abs(signed(memory.word(head + 1)))
        line = memory.read(text_buffer + 2, memory.byte(text_buffer + 1))
        for word in Dictionary(dictionary, memory).word_pattern.findall(line):
            key = Text(self._story, memory).encode(word)
            low, high = 0, entries
            while low < high:
                middle = (low + high - 1) // 2
                address = head + 3 + entry_bytes * middle
                self.cycles += DICTIONARY_STEP
                self._read(address)
                entry = memory.read(address, len(key))
                if entry == key:
                    break
                low, high = (middle + 1, high) if entry < key else (low, middle)

    # Output

    def _on_set_window(self, values: list[int]) -> None:
        self._in_upper_window = values[0] != 0

    def _on_output_stream(self, values: list[int]) -> None:
        if abs(signed(values[0])) == 3:
            self._tables_open = max(0, self._tables_open + (1 if values[0] == 3 else -1))

    def _on_print(self, values: list[int]) -> None:
        string = self._strings.get(values[0]) or self._decoded(values[0])
        self.cycles += string.cycles
        for address in string.addresses:
            self._read(address)
        self._show(string.zscii)

    _on_print_addr = _on_print

    def _on_print_ret(self, values: list[int]) -> None:
        self._on_print(values)
        self._show("\r")

    def _on_print_paddr(self, values: list[int]) -> None:
        self._on_print([values[0] * self._story.packing])

    def _on_print_char(self, values: list[int]) -> None:
        self._show(chr(values[0]))

    _on_print_unicode = _on_print_char

    def _on_print_num(self, values: list[int]) -> None:
        self._show(str(signed(values[0])))

    def _on_new_line(self, values: list[int]) -> None:
        self._show("\r")

    def _show(self, zscii: str) -> None:
        """The screen is taken to be full, so that each new row scrolls it."""
        self.cycles += CHARACTER * len(zscii)
        if self._in_upper_window or self._tables_open:
            return
        for character in zscii:
            self._line += character
            if character == "\r":
                self._line = ""
                self.cycles += SCROLL
            elif len(self._line) > COLUMNS:
                last_break = max(self._line.rfind(" "), self._line.rfind("-"))
                self._line = self._line[last_break + 1 :] if last_break >= 0 else character
                self.cycles += SCROLL

    def _decoded(self, start: int) -> _String:
        memory = self.probes.memory
        zscii = Text(self._story, memory).string(start)  # this also checks that the string is well formed
        cycles, addresses = 0, []
        bank = escaped = 0
        in_punctuation = False
        for address in range(start, len(self._story.data), 2):
            word = memory.word(address)
            cycles += TEXT_WORD
            addresses.append(address)
            for zchar in (word >> 10 & 31, word >> 5 & 31, word & 31):
                if bank:
                    entry = self._story.word(Header.ABBREVIATIONS) + 2 * (32 * (bank - 1) + zchar)
                    inner = self._strings.get(2 * memory.word(entry)) or self._decoded(2 * memory.word(entry))
                    cycles += ABBREVIATION + inner.cycles
                    addresses += [entry, *inner.addresses]
                    bank = 0
                elif escaped:
                    escaped -= 1
                elif in_punctuation and zchar == 6:
                    escaped, in_punctuation = 2, False  # the next two spell a ZSCII code
                else:
                    bank = zchar if zchar <= 3 else 0
                    in_punctuation = zchar == 5
            if word & 0x8000:
                break
        string = _String(zscii, cycles, addresses)
        if start >= self._story.static_base:
            self._strings[start] = string
        return string


def _fixed_cycles(instruction: Instruction) -> int:
    name, operands = instruction.name, instruction.operands
    if name in IMPLIED or name in ("print", "print_ret"):
        operands = ()
    cycles = INSTRUCTION + WORK.get(name, 0)
    cycles += sum([VARIABLE_OPERAND if operand < 0 else CONSTANT_OPERAND for operand in operands])
    if name in _TWO_OPERANDS and (len(operands) > 2 or max(operands) > 0xFF):
        cycles += TYPES_OF_A_2OP
    if instruction.kind == CALL:
        cycles += CALL_AND_RETURN
    elif instruction.kind == VARIABLE:
        cycles += NAMED_VARIABLE
    if instruction.store is not None:
        cycles += RESULT
    if instruction.branch_when is not None:
        cycles += BRANCH
    return cycles
