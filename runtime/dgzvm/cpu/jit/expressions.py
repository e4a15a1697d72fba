"""Python source for the operations that are worth writing out in line. The rest call `operations.py`.

Only numbers and fixed names go into the source. The names in capitals are described in `tables.py`, `W` is
`Memory.words`, and `t` is scratch. An operand is a constant, or the source of a variable.
"""

from dgzvm.core.memory import signed
from dgzvm.core.objects import ObjectLayout
from dgzvm.core.operations import PURE
from dgzvm.formats.story import HEADER_SIZE, Story

Operand = int | str
COMMON_OFFSETS = frozenset(range(2, 18, 2))  # each has tables of its own, which spares an addition


def operation_name(name: str) -> str:
    return f"op_{name}"


def less(left: Operand, right: Operand) -> str:
    if isinstance(right, int) and right < 0x8000:
        return f"{left}>32767" if right == 0 else f"not {right}<={left}<32768"
    if isinstance(left, int) and left < 0x8000:
        return f"{left}<{right}<32768"
    return f"{_rank(left)}<{_rank(right)}"


def _rank(operand: Operand) -> Operand:
    return operand ^ 0x8000 if isinstance(operand, int) else f"ORDER[{operand}]"


def add(left: Operand, right: Operand) -> str:
    return f"WRAP{right}[{left}]" if right in (1, 0xFFFF) else f"WRAP[{_sum(left, right)}]"


def _sum(left: Operand, right: Operand) -> str:
    if left == 0:
        return f"{right}"
    return f"{left}" if right == 0 else f"{left}+{right}"


def _equal(value: Operand, *others: Operand) -> str:
    if len(others) == 1:
        return f"{value}=={others[0]}"
    if all(isinstance(other, int) for other in others):
        return f"{value} in {others}"
    return " or ".join(f"{value}=={other}" for other in others)


def _arithmetic(name: str, operands: list[Operand]) -> str | None:
    match name, operands:
        case "je", _:
            return _equal(*operands)
        case "jz", [value]:
            return f"not {value}"
        case "jl", [left, right]:
            return less(left, right)
        case "jg", [left, right]:
            return less(right, left)
        case "test", [bits, int(mask)] if mask.bit_count() == 1:
            return f"{bits}>32767" if mask == 0x8000 else f"{bits}&{mask}"
        case "test", [bits, mask]:
            return f"{bits}&{mask}=={mask}"
        case "or", [left, right]:
            return f"{left}|{right}"
        case "and", [left, right]:
            return f"{left}&{right}"
        case "not", [bits]:
            return f"{bits}^65535"
        case "add", [left, right]:
            return add(left, right)
        case "sub", [left, int(right)]:
            return add(left, -right & 0xFFFF)
        case "sub", [left, right]:
            return f"WRAP[{left}-{right}]"
        case "mul", [left, right]:
            return f"{left}*{right}&65535"
        case "div" | "mod", [left, int(right)] if 0 < right < 0x8000:
            sign = "//" if name == "div" else "%"
            return f"{left}{sign}{right} if {left}<32768 else {operation_name(name)}({left},{right})"
        case "log_shift" | "art_shift", [value, int(places)] if places < 16:
            return f"{value}<<{places}&65535"
        case "log_shift", [value, int(places)] if signed(places) < 0:
            return f"{value}>>{-signed(places)}"
        case "log_shift", [value, str(places)]:
            return f"{value}>>65536-{places} if {places}>32767 else {operation_name(name)}({value},{places})"
        case "push", [value]:
            return f"{value}"
    return None


class Expressions:
    def __init__(self, story: Story) -> None:
        self._story = story
        self._skew = story.globals & 1
        self._objects = ObjectLayout(story)

    def source(self, name: str, operands: list[Operand], speculate: bool) -> str:
        """An expression for the operation's result, or a statement if it has none.

        With `speculate`, it may raise in the unusual case, before it has changed anything.
        """
        if name in PURE and name not in ("div", "mod") and all(isinstance(operand, int) for operand in operands):
            return str(int(PURE[name](*operands) or 0))
        source = _arithmetic(name, operands)
        if source is None and speculate:
            source = self._memory_access(name, operands) or self._object_access(name, operands)
        return source or f"{operation_name(name)}({','.join(map(str, operands))})"

    def _memory_access(self, name: str, operands: list[Operand]) -> str | None:
        match name, operands:
            case "loadw", [table, index]:
                return self._word("READ", table, index) or self._straddling_word(table, index)
            case "storew", [table, index, value] if word := self._word("WRITE", table, index):
                return f"{word}={value}"
            case "loadb", [int(table), int(index)]:
                return self._byte_at("", table + index) if table + index <= 0xFFFF else None
            case "loadb", [table, index]:
                address = _sum(table, index)
                return f"W[READ[{address}-1]]&255 if (t:=READ[{address}]) is None else W[t]>>8"
        return None

    def _word(self, lookup: str, table: Operand, index: Operand) -> str | None:
        """None if the word is known to be out of the lookup table's reach."""
        if isinstance(table, str):
            offset = 2 * index if isinstance(index, int) else f"2*{index}"
            if offset in COMMON_OFFSETS:
                return f"W[{lookup}{offset}[{table}]]"
            return f"W[{lookup}[{_sum(table, offset)}]]"
        if table & 1 != self._skew:
            return None
        if isinstance(index, str):
            return f"W[{lookup}_NTH[{_sum(table >> 1, index)}]]"
        address = table + 2 * index
        if address > 0xFFFF:
            return f"W[{lookup}[{address}]]"
        if lookup == "WRITE" and not HEADER_SIZE <= address < self._story.static_base - 1:
            return None
        return f"W[{(address + self._skew) >> 1}]"

    def _straddling_word(self, table: Operand, index: Operand) -> str:
        assert isinstance(table, int)
        return f"(W[(t:=READ_NTH[{_sum((table - 1 & 0xFFFF) >> 1, index)}])]&255)<<8|W[t+1]>>8"

    def _byte_at(self, base: str, address: int) -> str:
        index, odd = divmod(address + self._skew, 2)
        return f"W[{base}{index}]{'&255' if odd else '>>8'}"

    def _object_access(self, name: str, operands: list[Operand]) -> str | None:
        layout = self._objects
        if layout.small or layout.entry_zero + self._skew < 0:
            return None
        odd = (layout.entry_zero + self._skew) & 1
        links = {"get_parent": layout.parent, "get_sibling": layout.sibling, "get_child": layout.child}
        match name, operands:
            case "test_attr" | "set_attr" | "clear_attr", [number, int(attribute)] if attribute < layout.attributes:
                index, bit = divmod(attribute + 8 * odd, 16)
                word, mask = f"W[{_sum(f'OBJECT[{number}]', index)}]", 0x8000 >> bit
                if name == "test_attr":
                    return f"{word}&{mask}"
                return f"{word}|={mask}" if name == "set_attr" else f"{word}&={mask ^ 0xFFFF}"
            case "test_attr" | "set_attr" | "clear_attr", [number, str(computed)]:
                sign = {"test_attr": "&", "set_attr": "|=", "clear_attr": "&=65535^"}[name]
                return f"W[OBJECT[{number}]+ATTRIBUTE_WORD[{computed}]]{sign}ATTRIBUTE_BIT[{computed}]"
            case "jin", [number, parent]:
                return f"({self._object_access('get_parent', [number])})=={parent}"
            case _, [number] if name in links:
                place = f"OBJECT[{number}]+{links[name] // 2}"
                return f"(W[(t:={place})]&255)<<8|W[t+1]>>8" if odd else f"W[{place}]"
        return None
