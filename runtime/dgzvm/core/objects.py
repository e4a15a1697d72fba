"""The object tree, attributes and properties (section 12 of the Standard)."""

from collections.abc import Iterator

from dgzvm.core.memory import Memory
from dgzvm.errors import Fault
from dgzvm.formats.story import Header, Story


class ObjectLayout:
    """Where the fields of an object's entry lie."""

    def __init__(self, story: Story) -> None:
        self.small = story.version <= 3
        self.defaults = story.word(Header.OBJECTS)
        self.entry_size = 9 if self.small else 14
        self.attributes = 32 if self.small else 48
        self.parent, self.sibling, self.child, self.properties = (4, 5, 6, 7) if self.small else (6, 8, 10, 12)
        self.entry_zero = self.defaults + 2 * (31 if self.small else 63) - self.entry_size


class Objects:
    """Many published stories touch object 0 by mistake. Unless `strict`, it has nothing and ignores changes."""

    def __init__(self, story: Story, memory: Memory, strict: bool) -> None:
        self._memory = memory
        self._layout = layout = ObjectLayout(story)
        self._strict = strict
        self._link = memory.byte if layout.small else memory.word
        self._set_link = memory.set_byte if layout.small else memory.set_word
        # A guess at the sibling before each object, checked before use. It saves walking a family of hundreds.
        self._elders: dict[int, int] = {}

    def _exists(self, number: int) -> bool:
        if self._strict and not number:
            raise Fault("use of object 0")
        return number != 0

    def _entry(self, number: int) -> int:
        return self._layout.entry_zero + self._layout.entry_size * number

    def get_parent(self, number: int) -> int:
        return self._link(self._entry(number) + self._layout.parent) if self._exists(number) else 0

    def get_sibling(self, number: int) -> int:
        return self._link(self._entry(number) + self._layout.sibling) if self._exists(number) else 0

    def get_child(self, number: int) -> int:
        return self._link(self._entry(number) + self._layout.child) if self._exists(number) else 0

    def jin(self, number: int, parent: int) -> bool:
        return self.get_parent(number) == parent

    def remove_obj(self, number: int) -> None:
        if not self._exists(number):
            return
        zero, size, link = self._layout.entry_zero, self._layout.entry_size, self._link
        parents, siblings, children = zero + self._layout.parent, zero + self._layout.sibling, zero + self._layout.child
        if not (parent := link(parents + size * number)):
            return
        younger = link(siblings + size * number)
        if (first := link(children + size * parent)) == number:
            self._set_link(children + size * parent, younger)
        else:
            elder = self._elders.get(number)
            if not (elder and link(siblings + size * elder) == number and link(parents + size * elder) == parent):
                elder = self._find_elder(first, number)
            self._set_link(siblings + size * elder, younger)
            self._elders[younger] = elder
        self._set_link(parents + size * number, 0)
        self._set_link(siblings + size * number, 0)

    def _find_elder(self, first: int, number: int) -> int:
        elder = first
        for _ in range(0x10000):
            if not elder:
                break
            younger = self.get_sibling(elder)
            self._elders[younger] = elder
            if younger == number:
                return elder
            elder = younger
        raise Fault(f"the object tree is damaged: object {number} is not among its parent's children")

    def insert_obj(self, number: int, parent: int) -> None:
        if self._exists(parent) and self._exists(number):
            self.remove_obj(number)
            entry, child = self._entry(number), self._entry(parent) + self._layout.child
            younger = self._link(child)
            self._set_link(entry + self._layout.parent, parent)
            self._set_link(entry + self._layout.sibling, younger)
            self._set_link(child, number)
            self._elders[younger] = number

    def test_attr(self, number: int, attribute: int) -> bool:
        address = self._entry(number) + attribute // 8
        return self._exists(number) and self._memory.byte(address) & 0x80 >> attribute % 8 != 0

    def set_attr(self, number: int, attribute: int) -> None:
        if self._exists(number) and attribute < self._layout.attributes:
            address = self._entry(number) + attribute // 8
            self._memory.set_byte(address, self._memory.byte(address) | 0x80 >> attribute % 8)

    def clear_attr(self, number: int, attribute: int) -> None:
        if self._exists(number) and attribute < self._layout.attributes:
            address = self._entry(number) + attribute // 8
            self._memory.set_byte(address, self._memory.byte(address) & ~(0x80 >> attribute % 8))

    def name_address(self, number: int) -> int | None:
        if not self._exists(number):
            return None
        table = self._memory.word(self._entry(number) + self._layout.properties)
        return table + 1 if self._memory.byte(table) else None

    def _properties(self, number: int) -> Iterator[tuple[int, int]]:
        """The number and the data address of each property."""
        byte, small = self._memory.byte, self._layout.small
        address = self._memory.word(self._entry(number) + self._layout.properties)
        address += 1 + 2 * byte(address)
        while property_number := (size := byte(address)) & (31 if small else 63):
            address += 2 if size & 0x80 and not small else 1
            yield property_number, address & 0xFFFF
            address += self.get_prop_len(address)

    def get_prop_len(self, address: int) -> int:
        if not address:
            return 0
        size = self._memory.byte(address - 1)
        if self._layout.small:
            return (size >> 5) + 1
        return (size & 63 or 64) if size & 0x80 else (size >> 6) + 1

    def get_prop_addr(self, number: int, wanted: int) -> int:
        if self._exists(number):
            for property_number, address in self._properties(number):
                if property_number == wanted:
                    return address
        return 0

    def get_prop(self, number: int, wanted: int) -> int:
        if address := self.get_prop_addr(number, wanted):
            return self._memory.byte(address) if self.get_prop_len(address) == 1 else self._memory.word(address)
        return self._memory.word((self._layout.defaults + 2 * (wanted - 1)) & 0xFFFF) if number else 0

    def put_prop(self, number: int, wanted: int, value: int) -> None:
        if address := self.get_prop_addr(number, wanted):
            write = self._memory.set_byte if self.get_prop_len(address) == 1 else self._memory.set_word
            write(address, value)
        elif number:
            raise Fault(f"object {number} has no property {wanted} to write")

    def get_next_prop(self, number: int, previous: int) -> int:
        if not self._exists(number):
            return 0
        numbers = [0, *(property_number for property_number, _ in self._properties(number)), 0]
        if previous not in numbers:
            raise Fault(f"object {number} has no property {previous} to go on from")
        return numbers[numbers.index(previous) + 1]
