"""Lists the code of any story file that the interpreter can load."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping
from typing import Final

from dgzvm.core.memory import Memory, signed
from dgzvm.core.text import Text
from dgzvm.cpu.decoder import IMPLIED, Instruction
from dgzvm.cpu.opcodes import CALL, VARIABLE
from dgzvm.disassembler.explore import CodeMap, destination
from dgzvm.errors import Fault, StoryError
from dgzvm.formats.opcodes import FIRST_GLOBAL
from dgzvm.formats.story import Header, load_story
from dgzvm.formats.zscii import Charset, printable

__all__ = ["StoryError", "disassemble"]

REMARK_COLUMN: Final = 60
_TAKE_ADDRESSES: Final = frozenset(
    {"loadw", "loadb", "storew", "storeb", "scan_table", "copy_table", "read", "tokenise"}
)
_SIGNED: Final = frozenset({"jl", "jg", "add", "sub", "mul", "div", "mod", "log_shift", "art_shift", "output_stream"})


def disassemble(
    zcode: bytes,
    routines: Mapping[int, str] | None = None,
    tables: Mapping[int, str] | None = None,
    globals: Mapping[int, str] | None = None,
    remark: Callable[[int], str] = lambda address: "",
) -> Iterator[str]:
    """Routines and tables are named by byte address, and globals by number. A remark is shown where it changes."""
    return _Listing(zcode, routines or {}, tables or {}, globals or {}).lines(remark)


class _Listing:
    def __init__(
        self, zcode: bytes, routines: Mapping[int, str], tables: Mapping[int, str], globals: Mapping[int, str]
    ) -> None:
        self.story = load_story(zcode)
        self.code = CodeMap(self.story, routines)
        self.routines = routines
        self.tables = tables
        self.globals = globals
        self.text = Text(self.story, Memory(self.story))
        self.charset = Charset(self.story)

    def lines(self, remark: Callable[[int], str]) -> Iterator[str]:
        story, code = self.story, self.code
        serial = printable(story.data[Header.SERIAL : Header.SERIAL + 6].decode("latin-1"))
        yield f"; version {story.version}, release {story.word(Header.RELEASE)}, serial {serial}"
        yield f"; {story.length:,} bytes, of which {story.static_base:,} are dynamic; {len(code.routines):,} routines"
        targets = set(map(destination, code.instructions.values()))
        shown = ""
        for address in sorted({*code.routines, *code.instructions, *code.faults}):
            if address in code.routines:
                variables = (f"L{number + 1}" for number in range(code.routines[address]))
                yield ""
                yield printable(" ".join([f"{address:05x}  routine", self.routine(address), *variables]))
                shown = ""
            if address == story.start:
                yield from ("", "; the story starts here")
            if address in code.faults:
                yield f"{address:05x}    ; {code.faults[address]}"
            elif address in code.instructions:
                line = f"{address:05x}{':' if address in targets else ' '}   {self.spell(code.instructions[address])}"
                said = remark(address)
                yield printable(f"{line:{REMARK_COLUMN}} ; {said}" if said and said != shown else line)
                shown = said

    def spell(self, instruction: Instruction) -> str:
        name = instruction.name
        words = [name, *self.operands(instruction)]
        if instruction.store is not None and name != "push":
            words += ["->", self.variable(instruction.store)]
        if instruction.branch_when is not None and name != "print_ret":
            target = {0: "rfalse", 1: "rtrue"}.get(instruction.target) or f"{instruction.target:05x}"
            words.append(("?" if instruction.branch_when else "?~") + target)
        return " ".join(words)

    def operands(self, instruction: Instruction) -> list[str]:
        name, operands = instruction.name, instruction.operands
        if name in IMPLIED or not operands:
            return []
        words = [self.operand(operand, name) for operand in operands]
        first = self.code.constant(operands[0])
        if name in ("print", "print_ret"):
            return [self.string(operands[0])]
        if name == "jump" and (target := destination(instruction)) is not None:
            return [f"{target:05x}"]
        if name == "print_addr" and first is not None:
            words.append(self.string(first))
        elif name == "print_paddr" and first is not None:
            words.append(self.string(first * self.story.packing + self.story.string_offset))
        elif name == "print_char" and 32 <= operands[0] < 127:
            words[0] = repr(chr(operands[0]))
        elif instruction.kind == VARIABLE:
            words[0] = self.variable(operands[0]) if operands[0] >= 0 else f"[{words[0]}]"
        elif instruction.kind == CALL and (callee := self.code.callee(instruction)) in self.code.routines:
            words[0] = self.routine(callee) if operands[0] >= 0 else f"[{self.routine(callee)}]"
        return words

    def operand(self, operand: int, opcode: str) -> str:
        if operand < 0:
            return self.variable(~operand)
        if opcode in _TAKE_ADDRESSES and operand > 255:
            return self.tables.get(operand) or hex(operand)
        if operand < 0x4000:
            return str(operand)
        return str(signed(operand)) if opcode in _SIGNED and operand > 0xF000 else hex(operand)

    def variable(self, number: int) -> str:
        if number < FIRST_GLOBAL:
            return f"L{number}" if number else "sp"
        return f"@{self.globals[number]}" if number in self.globals else f"G{number - FIRST_GLOBAL}"

    def routine(self, address: int) -> str:
        return self.routines.get(address) or f"R{address:05x}"

    def string(self, address: int) -> str:
        try:
            return json.dumps(self.charset.to_unicode(self.text.string(address)), ensure_ascii=False)
        except Fault as fault:
            return f"<{fault.cause}>"
