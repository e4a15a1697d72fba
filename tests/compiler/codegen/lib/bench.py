"""A story that calls any one support routine when a key is pressed, with heaps that a test can fill and read."""

from functools import cache
from importlib.resources import files

from dgz.codegen.abi.values import FIRST_CHARACTER, ZERO, ValueSpace, is_number
from dgz.zcode.image import Image, Table
from dgz.zcode.instructions import Symbol
from dgz.zcode.link.linker import link
from dgz.zcode.zasm import Library
from dgzvm import Machine
from dgzvm.core.memory import signed
from dgzvm.probes import Probes
from tests.compiler.codegen.lib.model import (
    CHARACTERS,
    NIL,
    OBJECTS,
    STATIC_TERMS,
    WORDS,
    Bound,
    Extended,
    Pair,
    Static,
    Variable,
    list_of,
)

HEAP, AUX, LONG_TERM = 600, 200, 120
HEAP_FULL, AUX_FULL, NOT_BOUND, LONG_TERM_FULL = 1, 2, 4, 6
SPACE = ValueSpace(len(OBJECTS), len(WORDS), HEAP, LONG_TERM)
TO_REFERENCE, TO_EXTENDED = (SPACE.constants()[name] for name in ("TO_REFERENCE", "TO_EXTENDED"))
ATOMS = {atom: number for number, atom in enumerate([*OBJECTS, NIL], 1)}
ATOMS |= {word: value for value, word in enumerate(WORDS, SPACE.first_word)}
ATOMS |= {character: FIRST_CHARACTER + ord(character) for character in CHARACTERS}
_NAMES = {value: atom for atom, value in ATOMS.items()}

_FILES = ["terms", "lists", "findall", "flat", "long_term", "gc"]
_DRIVER = """
global heap FIRST_STATIC
global heap_floor FIRST_PAIR
global trail AUX_SIZE
table CALL dynamic words 6
table VARIABLES dynamic words 4

routine main | key
    loadw EVERYTHING 0 -> key
  next:
    read_char 1 -> key
    call attempt -> @error
    jump next

routine attempt
    catch -> @evaluation
    loadw CALL 5 -> sp
    loadw CALL 4 -> sp
    loadw CALL 3 -> sp
    loadw CALL 2 -> sp
    loadw CALL 1 -> sp
    loadw CALL 0 -> sp
    call sp sp sp sp sp sp -> @result
    rfalse

routine runtime_error code
    throw code @evaluation
"""


class RunTimeError(Exception):
    pass


@cache
def _started():
    sources = {name: files("dgz.codegen.lib").joinpath(f"{name}.zasm").read_text(encoding="utf-8") for name in _FILES}
    lines = [line.split() for source in sources.values() for line in source.splitlines()]
    routines = dict.fromkeys(words[1] for words in lines if words[:1] == ["routine"])
    image = Image(8, "main")
    static, addresses = [], {}

    def lay_out(term):
        if not isinstance(term, Pair | Extended):
            return _atom(term)
        parts = [lay_out(part) for part in vars(term).values()]
        static.extend(parts)
        return SPACE.first_static + len(static) - 2 + TO_EXTENDED * isinstance(term, Extended)

    for term in STATIC_TERMS:
        addresses[term] = lay_out(term)
    image.tables = {
        "HEAP": Table("HEAP", bytes(2 + 2 * HEAP), "last dynamic"),
        "CONSTANT_LISTS": Table("CONSTANT_LISTS", static, "first static"),
        "AUX": Table("AUX", bytes(2 * AUX), "dynamic"),
        "LONG_TERM": Table("LONG_TERM", bytes(2 * LONG_TERM), "dynamic"),
        "EVERYTHING": Table("EVERYTHING", [Symbol(name) for name in [*routines, "VARIABLES"]]),
    }
    image.constants.update(SPACE.constants(), AUX_SIZE=AUX, LONG_TERM_SIZE=LONG_TERM)
    image.constants.update({name: Symbol("HEAP", 2 + offset) for name, offset in SPACE.bases().items()})
    assert Library({**sources, "driver": _DRIVER}).supply(image) == []
    story, probes = link(image), Probes()
    machine = Machine(story.data, stack_limit=128, probes=probes, limit=2_000_000)
    return story, machine, probes.memory, machine.snapshot(), addresses


def _atom(term):
    return ZERO + term if isinstance(term, int) else ATOMS[term]


class Bench:
    """There is one machine, so a new bench ends the use of the last."""

    def __init__(self):
        self.story, self._machine, self._memory, start, self._static = _started()
        self._machine.restore(start)
        self._variables = {}

    def __getitem__(self, name):
        return signed(self._memory.word(self.story.globals[name]))

    def __setitem__(self, name, value):
        self._memory.set_word(self.story.globals[name], value & 0xFFFF)

    def address(self, table, index=0):
        return (self.story.symbols[table] + 2 * index) & 0xFFFF

    def peek(self, table, index):
        return signed(self._memory.word(self.address(table, index)))

    def poke(self, table, index, value):
        self._memory.set_word(self.address(table, index), value & 0xFFFF)

    def call(self, routine, *args):
        for index, word in enumerate([self.story.symbols[routine] // 8, *args, 0, 0, 0, 0, 0][:6]):
            self.poke("CALL", index, word)
        self._machine.press("a")
        if self["error"]:
            raise RunTimeError(self["error"])
        return self["result"]

    def apply(self, routine, *terms):
        return self.call(routine, *map(self.put, terms))

    @property
    def used(self):
        return SPACE.first_static - self["heap"]

    def leave_free(self, words):
        self["heap_floor"] = self["heap"] - words

    def allocate(self, *words):
        self["heap"] -= len(words)
        assert self["heap"] >= self["heap_floor"]
        for index, word in enumerate(words):
            self.poke("HEAD", self["heap"] + index, word)
        return self["heap"]

    def put(self, term):
        """The value of a term, which is built on the heap. Variables of the same name are the same."""
        match term:
            case Static():
                return self._static[term.term]
            case Pair():
                return self.allocate(self.put(term.head), self.put(term.tail))
            case Extended():
                return self.allocate(self.put(term.stem), self.put(term.ending)) + TO_EXTENDED
            case Bound():
                return self.allocate(self.put(term.term)) + TO_REFERENCE
            case Variable():
                if term not in self._variables:
                    self._variables[term] = self.allocate(self["heap"] - 1 + TO_REFERENCE) + TO_REFERENCE
                return self._variables[term]
        return _atom(term)

    def cell(self, reference):
        assert reference >= SPACE.first_reference
        return self._word(reference - TO_REFERENCE)

    def get(self, value):
        """The plain term that a value stands for. A variable is named by its reference."""
        if value >= SPACE.first_reference:
            return Variable(value) if self.cell(value) == value else self.get(self.cell(value))
        if value > SPACE.nil:
            return Pair(self.get(self._word(value)), self.get(self._word(value + 1)))
        if value < SPACE.first_word:
            parts = self.get(value - TO_EXTENDED)
            return Extended(parts.head, parts.tail)
        return value - ZERO if is_number(value) else _NAMES[value]

    def has_references(self, value):
        if value >= SPACE.first_reference:
            return True
        return value > SPACE.nil and any(self.has_references(self._word(value + part)) for part in (0, 1))

    def get_all(self, values):
        return list_of(map(self.get, values))

    def _word(self, place):
        assert place >= self["heap"], "a value points into the free part of the heap"
        return self.peek("HEAD", place)
