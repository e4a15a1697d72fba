"""Turns an image into a story file of version 5 or 8."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Final

from dgz.zcode.errors import CodeError, LimitError, TooLarge, describe_largest
from dgz.zcode.heat.levels import LEVELS, levels_of_data
from dgz.zcode.image import Image
from dgz.zcode.instructions import Instr, Routine, Symbol
from dgz.zcode.link.assemble import Assembly, assemble
from dgz.zcode.link.encode import Encoder
from dgz.zcode.link.memory import MOST_ADDRESSABLE, Filler, Memory, filled_in
from dgz.zcode.link.order import arrange
from dgz.zcode.link.placement import Placement
from dgz.zcode.link.printing import with_encodable_text
from dgz.zcode.link.reaching import Reaching
from dgz.zcode.link.segments import Segment, Stretch, split
from dgz.zcode.link.tight.chaining import chained
from dgz.zcode.link.tight.gaps import fill_gaps
from dgz.zcode.link.tight.measured import Measured
from dgz.zcode.reach import reachable
from dgz.zcode.text.encoder import TextEncoder
from dgzvm.formats.story import HEADER_SIZE, Header, WideStory

# Routines and strings start at multiples of this, and the header counts the file in these units.
PACKING: Final = {5: 4, 8: 8}


@dataclass(frozen=True, slots=True)
class Story:
    data: bytes
    symbols: dict[str, int]  # the byte address of each routine, string and table, and the value of each constant
    globals: dict[str, int]  # the byte address of each global
    routines: dict[str, range]  # the bytes of each routine's first segment, in order of address
    detached: list[tuple[str, range]]  # likewise, the other segments: cold code, and the rest of a huge routine
    origins: list[tuple[int, object]]  # sorted by address; each holds until the next, and None where there is none
    sizes: dict[str, int]  # bytes by purpose, which add up to the file
    dynamic_sizes: dict[str, int]  # the same for dynamic memory alone

    @property
    def dynamic_bytes(self) -> int:
        return sum(self.dynamic_sizes.values())

    @property
    def segments(self) -> list[range]:
        return [*self.routines.values(), *(extent for _, extent in self.detached)]


def link(image: Image, may_outgrow: bool = False) -> Story:
    """Links what `image.main` reaches. Raises LimitError if that does not fit. The image is left as it was.

    If it `may_outgrow` its format and does, the data is a `WideStory`, which only dgzvm can run.
    """
    if image.version not in PACKING:
        raise CodeError(f"cannot link version {image.version}")
    image = with_encodable_text(image)
    try:
        return _Linker(image, PACKING[image.version]).link()
    except TooLarge as too_large:
        if not may_outgrow:
            raise
        try:
            story = _Linker(image, WideStory.PACKING).link()
        except TooLarge:
            raise too_large from None
        return replace(story, data=WideStory(story.data))


class _Linker:
    def __init__(self, image: Image, packing: int) -> None:
        self.image = image
        self.packing = packing
        self.names = reachable(image)
        self.needed = set(self.names)
        self.text = TextEncoder(image.charset, image.abbreviations, image.spelt_out)
        self.memory = Memory(image, self.names, self.text)
        self.addresses = dict(self.memory.addresses)
        self.sizes = Counter(self.memory.sizes)
        self.encoder = Encoder(self.early_value_of, self.memory.global_numbers, self.text)

    def early_value_of(self, symbol: Symbol) -> int | None:
        """None for what is placed later, so that the size of an instruction does not depend on the order."""
        return self._value_among(self.memory.addresses, symbol)

    def value_of(self, symbol: Symbol) -> int:
        value = self._value_among(self.addresses, symbol)
        assert value is not None
        return value

    def _value_among(self, addresses: dict[str, int], symbol: Symbol) -> int | None:
        name, offset = symbol
        for _ in range(len(self.image.constants) + 1):
            if name in addresses:
                return (addresses[name] // self._address_unit(name) + offset) & 0xFFFF
            value = self.image.constants.get(name)
            if not isinstance(value, Symbol):
                return None if value is None else (value + offset) & 0xFFFF
            name, offset = value.name, offset + value.offset
        raise CodeError(f"the constant {name} is defined by itself")

    def _address_unit(self, name: str) -> int:
        """Routines and strings have packed addresses, abbreviations word addresses, and tables byte addresses."""
        if name in self.image.routines or name in self.image.strings:
            return self.packing
        return 2 if name in self.memory.abbreviations else 1

    def link(self) -> Story:
        image = self.image
        # The first instruction must be addressable. The byte before it makes it look like a routine to tools.
        start = assemble([Instr("call", (Symbol(image.main),)), Instr("quit")], b"\0", self.encoder)
        needed = self.memory.addressable_bytes + start.size + 1
        if needed > MOST_ADDRESSABLE:
            raise LimitError("addressable memory is full", "bytes", needed, MOST_ADDRESSABLE, self.memory.sizes)
        placement, assemblies = self._place_code(self.memory.size + start.size)
        strings = self._place_strings(placement)
        self._count(start.size + sum(assembly.size for assembly in assemblies.values()), assemblies)
        size = placement.aligned_end
        self.sizes["padding"] += size - self.sizes.total()
        self._check_size(size, assemblies)

        self.encoder.patch(self.value_of)
        parts = {self.memory.size: b"".join(start.pieces), **strings}
        for segment, address in placement.segments.items():
            if assemblies[segment].size:
                parts[address] = b"".join(assemblies[segment].pieces)
        data = self.memory.contents(self.value_of)
        data += bytes(size - len(data))
        for address, filler in placement.fillers:
            data[address : address + filler.size] = filled_in(filler.data, self.value_of)
        for address, part in parts.items():
            data[address : address + len(part)] = part
        self._write_header(data)
        return self._story(bytes(data), placement, assemblies)

    def _place_code(self, start: int) -> tuple[Placement, dict[Segment, Assembly]]:
        routines = [routine for name, routine in self.image.routines.items() if name in self.needed]
        groups = arrange(map(self._split, routines))
        if self.image.is_tight:
            self._tighten([segment for group in groups for segment in group])
        reaching = Reaching(groups, self.encoder)
        fillers: list[list[Filler]] = [[] for _ in range(LEVELS)]
        levels = levels_of_data(self.image)
        coldest = max(levels.values(), default=0)
        for filler in self.memory.fillers:
            # Any text may need any abbreviation.
            fillers[0 if filler.name in self.memory.abbreviations else levels.get(filler.name, coldest)].append(filler)
        placement = reaching.settle(lambda assemblies: Placement(start, self.packing, assemblies, fillers))
        self.addresses.update((filler.name, address) for address, filler in placement.fillers)
        for segment, address in placement.segments.items():
            if segment.is_entry:
                self.addresses[segment.routine.name] = address
        return placement, reaching.assemblies

    def _tighten(self, segments: list[Segment]) -> None:
        for segment in segments:
            segment.code = chained(Measured(segment.code, self.encoder))
        fill_gaps(segments, self.packing, self.encoder)

    def _split(self, routine: Routine) -> list[Stretch]:
        try:
            return split(routine, self.encoder)
        except CodeError as error:
            raise CodeError(f"in {routine.name}: {error}") from None

    def _place_strings(self, placement: Placement) -> dict[int, bytes]:
        shared: dict[bytes, int] = {}
        for name, text in self.image.strings.items():
            if name in self.needed:
                encoded = self.text.encode(text)
                if encoded not in shared:
                    shared[encoded] = placement.aligned_end
                    placement.end = placement.aligned_end + len(encoded)
                    self.sizes["text"] += len(encoded)
                self.addresses[name] = shared[encoded]
        return {address: encoded for encoded, address in shared.items()}

    def _count(self, code_size: int, segments: Iterable[Segment]) -> None:
        inline_text = sum(
            len(self.text.encode(instr.text))
            for segment in segments
            for instr in segment.code
            if type(instr) is Instr and instr.text
        )
        self.sizes["code"] += code_size - inline_text
        self.sizes["text"] += inline_text

    def _check_size(self, size: int, assemblies: dict[Segment, Assembly]) -> None:
        limit = 0xFFFF * self.packing
        if size > limit:
            version = self.image.version
            sizes: Counter[str] = Counter()
            for segment, assembly in assemblies.items():
                sizes[segment.routine.name] += assembly.size
            largest = describe_largest(sizes)
            advice = f"Largest routines, with their text: {largest}."
            if version == 5:
                advice += " The z8 format holds twice as much."
            raise TooLarge(
                f"the story is too large for the z{version} format", "bytes", size, limit, self.sizes, advice
            )

    def _write_header(self, data: bytearray) -> None:
        image = self.image
        if len(image.serial) != 6 or not image.serial.isascii():
            raise CodeError(f"the serial number {image.serial!r} is not six ASCII characters")
        data[0] = image.version
        data[Header.SERIAL : Header.SERIAL + 6] = image.serial.encode()
        words = self.memory.header_words | {
            Header.RELEASE: image.release,
            Header.HIGH_BASE: self.memory.size,
            Header.START: self.memory.size + 1,
            Header.FLAGS_2_WORD: image.flags2,
            Header.LENGTH: len(data) // self.packing,
            Header.CHECKSUM: sum(data[HEADER_SIZE:]),
        }
        for address, word in words.items():
            data[address : address + 2] = (word & 0xFFFF).to_bytes(2)

    def _story(self, data: bytes, placement: Placement, assemblies: dict[Segment, Assembly]) -> Story:
        symbols = {name: address for name, address in self.addresses.items() if not name.startswith("@")}
        for name in self.image.constants:
            if (value := self._value_among(self.addresses, Symbol(name))) is not None:
                symbols.setdefault(name, value)
        routines, detached, origins = {}, [], []
        for segment, address in placement.segments.items():
            assembly = assemblies[segment]
            extent = range(address, address + assembly.size)
            if not extent:
                continue
            if segment.is_entry:
                routines[segment.routine.name] = extent
            else:
                detached.append((segment.routine.name, extent))
            origins += [(address + offset, origin) for offset, origin in assembly.origins]
        return Story(
            data=data,
            symbols=symbols,
            globals={name[1:]: address for name, address in self.addresses.items() if name.startswith("@")},
            routines=routines,
            detached=detached,
            origins=origins,
            sizes=dict((+self.sizes).most_common()),
            dynamic_sizes=self.memory.dynamic_sizes,
        )
