"""Constant data in static memory: lists, tables and word maps."""

from collections.abc import Callable, Sequence
from functools import cache

from dgz.codegen.abi.values import ZERO, ValueSpace
from dgz.codegen.plan.hashing import HashedKeys, hash_keys
from dgz.codegen.plan.overlap import OverlappingWordMaps
from dgz.codegen.plan.tables_in_code import define_column, define_word_map
from dgz.ir.operands import Constant, Constants
from dgz.program.model import Nil, Number, Object, Word, WordMap
from dgz.tuning import Tuning
from dgz.zcode.errors import LimitError
from dgz.zcode.image import Datum, Image, Table
from dgz.zcode.instructions import Symbol


class StaticData:
    def __init__(
        self,
        image: Image,
        space: ValueSpace,
        constants: Constants,
        word_value: Callable[[str], int],
        maps_in_code: bool,
        tuning: Tuning,
    ) -> None:
        self.space = space
        self.constants = constants
        # In words, for the constant lists. A long word's value reaches less far.
        self.room = space.first_reference - space.first_static
        self._image = image
        self._word_value = word_value
        self._cycles_per_byte = tuning.cycles_per_byte
        self._overlapping_maps = OverlappingWordMaps(image) if tuning.overlaps_tables else None
        self._maps_in_code = maps_in_code
        self._words: list[Datum] = []
        self._pairs: dict[Constant, int] = {}
        self._tables: dict[bytes | tuple[Datum, ...], Symbol] = {}
        self._word_maps: dict[WordMap, Symbol] = {}
        # Word maps have most of their entries in common.
        self._key_of_word = cache(lambda text: self.key_value(constants.atom(Word(text))))
        self._object = cache(lambda number: constants.atom(Object(number)))
        image.tables["CONSTANT_LISTS"] = Table("CONSTANT_LISTS", self._words, "first static", "constant lists")

    def value(self, constant: Constant) -> int:
        if constant.ending:
            cell = self.value(self.constants.pair(constant.key, constant.ending))
            value = cell + self.space.to_extended
            if value >= self.space.first_word:
                self.room = min(self.room, self.space.largest_heap - self.space.heap)
            return value
        if constant.parts is None:
            return self.key_value(constant)
        unplaced = []
        rest = constant
        while rest.parts and rest not in self._pairs:
            unplaced.append(rest)
            rest = rest.parts[1]
        for pair in reversed(unplaced):
            parts = [self.value(part) for part in pair.parts or ()]
            self._pairs[pair] = self.space.first_static + len(self._words)
            self._words += parts
        return self._pairs[constant]

    def key_value(self, constant: Constant) -> int:
        """The value that an atom is compared as: for a word, without its ending."""
        match constant.atom:
            case Object(number):
                return number
            case Word(text):
                return self._word_value(text)
            case Number(value):
                return ZERO + value
            case Nil():
                return self.space.nil
            case None:
                return 0  # a blank

    def column(self, values: Sequence[int]) -> tuple[str, Symbol]:
        """The instruction that gives a value by its index, and that instruction's first operand."""
        if not self.constants.uses_tables:
            return "call", define_column(self._image, f"column_{len(self._image.routines)}", values)
        if all(0 <= value < 256 for value in values):
            return "loadb", self._shared(bytes(values), "fact tables")
        return "loadw", self.words(values)

    def scan_starts(self, keys: Symbol, hashed: HashedKeys) -> Symbol:
        return self.words(_addresses(keys, hashed.starts))

    def words(self, values: Sequence[Datum], purpose: str = "fact tables") -> Symbol:
        return self._shared(tuple(values), purpose)

    def word_map(self, word_map: WordMap) -> Symbol:
        if word_map not in self._word_maps:
            always = self._objects(word_map.always or (), self.constants.nil)
            entries: dict[int, tuple[int, ...] | None] = {}
            for word, objects in word_map.objects_of.items():
                key = self._key_of_word(word)
                earlier = entries.get(key, ())  # words that the dictionary cuts short can share a key
                entries[key] = None if objects is None or earlier is None else tuple(dict.fromkeys(earlier + objects))
            if self._maps_in_code:
                name = f"word_map_{len(self._word_maps)}"
                self._word_maps[word_map] = define_word_map(self._image, name, entries, self.value(always))
            else:
                self._word_maps[word_map] = self._map_table(entries, always)
        return self._word_maps[word_map]

    def words_lacking(self) -> int:
        """By how many words the constant lists outrun the values that can point at them."""
        return len(self._words) - self.room

    def check(self) -> None:
        if len(self._words) > self.room:
            advice = "A smaller -H leaves more room for them."
            raise LimitError("there are too many constant lists", "words", len(self._words), self.room, advice=advice)

    def _map_table(self, entries: dict[int, tuple[int, ...] | None], always: Constant) -> Symbol:
        """`candidates` in objects.zasm has the layout."""
        rows = list(entries.items()) or [(0, None)]  # not every interpreter can scan an empty table
        if self._overlapping_maps is not None:
            values = [(key, self._candidates(objects, always)) for key, objects in rows]
            return self._overlapping_maps.add(values, self.value(always))
        hashed = hash_keys([key for key, _ in rows], self._cycles_per_byte)
        rows = [rows[index] for index in hashed.order]
        lists = [self._candidates(objects, always) for _, objects in rows]
        words = self.words([*(key for key, _ in rows), *lists], "word maps")
        header = [len(rows), self.value(always), hashed.mask, hashed.span]
        return self.words([*header, *_addresses(words, hashed.starts)], "word maps")

    def _candidates(self, objects: tuple[int, ...] | None, always: Constant) -> int:
        """0 stands for too many. A lone object is not yet put on `always`, which saves its pair."""
        if objects is None:
            return 0
        return objects[0] if len(objects) == 1 else self.value(self._objects(objects, always))

    def _objects(self, numbers: Sequence[int], tail: Constant) -> Constant:
        return self.constants.list(list(map(self._object, numbers)), tail)

    def _shared(self, data: bytes | tuple[Datum, ...], purpose: str) -> Symbol:
        if data not in self._tables:
            name = f"TABLE_{len(self._tables)}"
            self._image.tables[name] = Table(name, data if isinstance(data, bytes) else list(data), purpose=purpose)
            self._tables[data] = Symbol(name)
        return self._tables[data]


def _addresses(words: Symbol, indices: Sequence[int]) -> list[Symbol]:
    return [Symbol(words.name, 2 * index) for index in indices]
