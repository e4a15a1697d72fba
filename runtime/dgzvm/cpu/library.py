"""What has been learnt about a story's code. Machines that play the same story share it."""

from functools import lru_cache

from dgzvm.cpu.decoder import Instruction
from dgzvm.cpu.region import MAX_HEIGHT, Entry, Region
from dgzvm.cpu.translator import Instruments, Translation, Translator, plain_globals
from dgzvm.story import Story

# Translating an instruction costs about as much as interpreting it this many times.
HOT = 24


class Library:
    def __init__(self, story: Story, instruments: Instruments) -> None:
        self.seen: dict[int, Instruction] = {}  # every instruction outside dynamic memory that has run
        self._story = story
        self._instruments = instruments
        self._unusual: set[int] = set()  # instructions whose quick form has raised
        self._heat: dict[Entry, int] = {}
        self._translations: dict[Entry, Translation] = {}

    def visit(self, entry: Entry) -> Translation | None:
        """Notes that an entry is about to run, and returns its translation if it is hot."""
        heat = self._heat[entry] = self._heat.get(entry, 0) + 1
        if heat < HOT or entry.address not in self.seen or entry.height >= MAX_HEIGHT:
            return None
        if entry not in self._translations:
            region = Region(entry, self.seen, plain_globals(self._story))
            translator = Translator(self._story, entry, region, self._unusual, self._instruments)
            self._translations[entry] = translator.translate()
        return self._translations[entry]

    def note_exit(self, translation: Translation, address: int) -> bool:
        """Notes that a translation ran into code that it lacks. Returns whether to ask for a new one."""
        return address in translation.gaps and address in self.seen and self._set_back(translation, 1)

    def note_trap(self, translation: Translation, address: int) -> bool:
        """Notes that the quick form of an instruction raised. Returns whether to ask for a new translation."""
        self._unusual.add(address)
        return self._set_back(translation, 8)

    def _set_back(self, translation: Translation, cost: int) -> bool:
        translation.setbacks += cost
        # The larger it is, the more it takes to pay for doing it again.
        if translation.setbacks < HOT + 2 * len(translation.sites):
            return False
        if self._translations.get(translation.entry) is translation:
            del self._translations[translation.entry]
        return True


shared_library = lru_cache(maxsize=4)(Library)
