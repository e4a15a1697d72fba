"""What has been learnt about a story's code. Machines that play the same story share it."""

from collections import Counter
from functools import lru_cache
from itertools import count
from types import CodeType

from dgzvm.cpu.decoder import Instruction
from dgzvm.cpu.jit.region import MAX_HEIGHT, Entry, Region
from dgzvm.cpu.jit.tables import plain_globals
from dgzvm.cpu.jit.translator import Instruments, Translation, Translator
from dgzvm.cpu.opcodes import VARIABLE
from dgzvm.formats.story import Story

# Translating an instruction costs about as much as interpreting it this many times.
HOT = 24


class Library:
    def __init__(self, story: Story, instruments: Instruments) -> None:
        self.seen: dict[int, Instruction] = {}  # every instruction outside dynamic memory that has run
        self.translations: dict[int, Translation] = {}  # by serial; one that has been replaced may still be running
        self._story = story
        self._instruments = instruments
        self._unusual: set[int] = set()  # instructions whose quick form has raised
        self._heat: dict[Entry, int] = {}
        self._current: dict[Entry, Translation] = {}
        self._by_file_name: dict[str, Translation] = {}
        self._serials = count()
        self._setbacks: Counter[int] = Counter()  # by serial: how often it has had to hand over to the interpreter

    def visit(self, entry: Entry) -> Translation | None:
        """Notes that an entry is about to run, and returns its translation if it is hot."""
        heat = self._heat[entry] = self._heat.get(entry, 0) + 1
        if heat < HOT or entry.address not in self.seen or entry.height >= MAX_HEIGHT:
            return None
        return self._current.get(entry) or self._translate(entry)

    def translation_of(self, code: CodeType) -> Translation | None:
        return self._by_file_name.get(code.co_filename)

    def _translate(self, entry: Entry) -> Translation:
        serial, story = next(self._serials), self._story
        region = Region(entry, self.seen, plain_globals(story), self._is_barred)
        translation = Translator(serial, story, entry, region, self._unusual, self._instruments).translate()
        self._current[entry] = self.translations[serial] = translation
        self._by_file_name[translation.code.co_filename] = translation
        return translation

    def _is_barred(self, instruction: Instruction) -> bool:
        # A variable whose number is computed is taken to be a global that nobody watches.
        computed = instruction.kind == VARIABLE and instruction.operands[0] < 0
        doubtful = instruction.address in self._unusual or bool(self._instruments.watched)
        return (computed and doubtful) or instruction.address in self._instruments.breaks

    def note_exit(self, translation: Translation, address: int) -> bool:
        """Notes that a translation ran into code that it lacks. Returns whether to ask for a new one."""
        return address in translation.gaps and address in self.seen and self._set_back(translation, 1)

    def note_trap(self, translation: Translation, address: int) -> bool:
        """Notes that the quick form of an instruction raised. Returns whether to ask for a new translation."""
        self._unusual.add(address)
        return self._set_back(translation, 8)

    def _set_back(self, translation: Translation, cost: int) -> bool:
        self._setbacks[translation.serial] += cost
        # The larger it is, the more it takes to pay for doing it again.
        if self._setbacks[translation.serial] < HOT + 2 * len(translation.sites):
            return False
        if self._current.get(translation.entry) is translation:
            del self._current[translation.entry]
        return True


shared_library = lru_cache(maxsize=4)(Library)
