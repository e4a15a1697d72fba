"""The built-in predicates that can run at compile time."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from itertools import repeat
from typing import Final

from dgz.program.model import NIL, Nil, Number, Object, Word
from dgz.resolve.evaluation.heap import Cell, Heap, Pair, Value, chain
from dgz.syntax.limits import MAX_NUMBER

# One solution: the pairs of values to unify.
Solution = tuple[tuple[Value, Value], ...]

_TYPES: Final[dict[str, tuple[type, ...]]] = {
    "number $": (Number,),
    "word $": (Word,),
    "empty $": (Nil,),
    "nonempty $": (Pair,),
    "list $": (Nil, Pair),
    "bound $": (Number, Word, Object, Nil, Pair),
    "unknown word $": (),
}
_COMPARISONS: Final = {"$ < $": operator.lt, "$ > $": operator.gt}
_ARITHMETIC: Final[dict[str, Callable[[int, int], int]]] = {
    "$ plus $ into $": operator.add,
    "$ minus $ into $": operator.sub,
    "$ times $ into $": lambda a, b: a * b & MAX_NUMBER,
    "$ divided by $ into $": lambda a, b: a // b if b else -1,
    "$ modulo $ into $": lambda a, b: a % b if b else -1,
}
_FAILING: Final = frozenset({"fail", "interpreter supports links"})
_WITHOUT_EFFECT: Final = frozenset({"breakpoint", "clear links", "clear div", "clear old"})


class Primitives:
    def __init__(self, heap: Heap, object_count: int, separators: str) -> None:
        self._heap = heap
        self._object_count = object_count
        self._separators = separators
        self._seed = 1

    def draw(self, count: int) -> int:
        """Draws from Borland's congruential generator, as dialogc does, so that every build is the same."""
        self._seed = (self._seed * 22695477 + 1) & 0xFFFFFFFF
        return (self._seed >> 16 & 0x7FFF) % count

    def solutions(self, name: str, args: list[Value]) -> Iterator[Solution] | None:
        """None if the built-in needs a running story."""
        holds = self._test(name, args)
        if holds is not None:
            return iter([()] * holds)
        match name, args:
            case "$ = $", [left, right]:
                return iter([((left, right),)])
            case "repeat forever", _:
                return repeat(())
            case "object $", [value]:
                return (((value, Object(number + 1)),) for number in range(self._object_count))
            case "$ is one of $", [value, among]:
                return (((value, pair.head),) for pair in self._pairs(among))
            case "append $ $ $", [front, back, whole]:
                items, tail = self._heap.items(front)
                return iter([((tail, NIL), (whole, chain(items, back)))])
            case "split $ by $ into $ and $", [whole, keywords, left, right]:
                return self._split(whole, keywords, left, right)
        if name in _ARITHMETIC or name in ("random from $ to $ into $", "split word $ into $", "join words $ into $"):
            result = self._compute(name, args[:-1])
            return iter([] if result is None else [((args[-1], result),)])
        return None

    def _test(self, name: str, args: list[Value]) -> bool | None:
        if name in _TYPES:
            return isinstance(args[0], _TYPES[name])
        if name in _COMPARISONS:
            a, b = args
            return isinstance(a, Number) and isinstance(b, Number) and bool(_COMPARISONS[name](a.value, b.value))
        if name == "fully bound $":
            return self._heap.ground(args[0]) is not None
        if name == "object $" and not isinstance(args[0], Cell):
            return isinstance(args[0], Object)
        return False if name in _FAILING else True if name in _WITHOUT_EFFECT else None

    def _compute(self, name: str, inputs: list[Value]) -> Value | None:
        match name, inputs:
            case "random from $ to $ into $", [Number(low), Number(high)]:
                return Number(low + self.draw(high - low + 1)) if low <= high else None
            case _, [Number(a), Number(b)]:
                return Number(result) if 0 <= (result := _ARITHMETIC[name](a, b)) <= MAX_NUMBER else None
            case "split word $ into $", [Word(text) | Number(text)]:
                self._heap.steps += len(str(text))
                return chain([_word_or_number(character) for character in str(text)])
            case "join words $ into $", [Pair() as parts]:
                return self._join(*self._heap.items(parts))
        return None

    def _join(self, parts: list[Value], tail: Value) -> Value | None:
        texts = [str(p.value) if isinstance(p, Number) else p.text if isinstance(p, Word) else " " for p in parts]
        if tail != NIL or sum(map(len, texts)) > 256:
            return None
        if len(parts) == 1 and isinstance(parts[0], Word):
            return parts[0]
        if any(len(text) == 1 and (text <= " " or text in self._separators) for text in texts):
            return None
        return _word_or_number("".join(texts))

    def _pairs(self, value: Value) -> Iterator[Pair]:
        while isinstance(value := self._heap.resolve(value), Pair):
            self._heap.step()
            yield value
            value = value.tail

    def _split(self, whole: Value, keywords: Value, left: Value, right: Value) -> Iterator[Solution]:
        choices = self._heap.items(keywords)[0] if isinstance(keywords, Pair | Nil) else [keywords]
        before: list[Value] = []
        for pair in self._pairs(whole):
            if self._heap.resolve(pair.head) in choices:
                self._heap.steps += len(before)
                yield (left, chain(before)), (right, pair.tail)
            before.append(pair.head)


def _word_or_number(text: str) -> Value:
    is_number = text.isascii() and text.isdigit() and int(text) <= MAX_NUMBER
    return Number(int(text)) if is_number else Word(text)
