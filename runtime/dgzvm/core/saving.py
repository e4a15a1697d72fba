"""The instructions that replace the whole state of a story: save, restore, undo and restart."""

from collections import deque
from typing import NamedTuple

from dgzvm.core.header import PLAYER_SETTINGS, describe_interpreter
from dgzvm.core.memory import Memory
from dgzvm.cpu.decoder import Decoder, Instruction
from dgzvm.cpu.frames import Frame
from dgzvm.cpu.processor import Processor
from dgzvm.errors import Fault, FormatError
from dgzvm.formats.quetzal import SavedGame, read_save, write_save
from dgzvm.formats.story import Header, Story
from dgzvm.io.areas import Areas
from dgzvm.io.files import FileKind, Files
from dgzvm.io.screen import Screen

UNDO_LEVELS = 64
FAILED, SAVED, RESTORED = 0, 1, 2


class Moment(NamedTuple):
    """Dynamic memory and the call stack. It is never changed, so it can be gone back to any number of times."""

    words: list[int]
    frames: list[Frame]


def read_game(story: Story, data: bytes, stack_limit: int) -> SavedGame:
    """Raises `FormatError` unless the story can go on from the save."""
    game = read_save(story, data, stack_limit)
    if game.results_at >= story.static_base and not _follows_save(story, game.results_at):
        raise FormatError("it is damaged: it goes on from a place where the story does not save")
    return game


def _follows_save(story: Story, results_at: int) -> bool:
    decoder = Decoder(story, Memory(story, strict=False))
    try:
        instruction = decoder.instruction(results_at - (3 if story.version >= 5 else 1))
    except Fault:
        return False
    return instruction.name == "save" and instruction.results_at == results_at


class Saving:
    def __init__(self, story: Story, memory: Memory, processor: Processor, screen: Screen, files: Files) -> None:
        self.undo: deque[tuple[Moment, int]] = deque(maxlen=UNDO_LEVELS)  # with the address of its store byte
        self._story = story
        self._memory = memory
        self._processor = processor
        self._screen = screen
        self._files = files

    def moment(self) -> Moment:
        return Moment(self._memory.dynamic_words(), [frame.copy() for frame in self._processor.frames])

    def go_back(self, moment: Moment) -> None:
        settings = self._player_settings()
        self._memory.load_dynamic_words(moment.words)
        self._processor.frames = [frame.copy() for frame in moment.frames]
        describe_interpreter(self._story, self._memory, self._screen, settings)

    def restart(self) -> None:
        self._load(self._story.data[: self._story.static_base], [Frame(self._story.start, 0, 0, [], [])])

    def refuse(self, instruction: Instruction) -> None:
        self._finish(instruction.results_at, FAILED)

    def save_undo(self, instruction: Instruction) -> None:
        self.undo.append((self.moment(), instruction.results_at))
        self._finish(instruction.results_at, SAVED)

    def restore_undo(self, instruction: Instruction) -> None:
        if not self.undo:
            self.refuse(instruction)
            return
        moment, results_at = self.undo.pop()
        self.go_back(moment)
        Areas(self._screen).close_areas()
        self._finish(results_at, RESTORED)

    def save(self, instruction: Instruction, table: int = 0, size: int = 0, name: int = 0, ask: int = 1) -> None:
        if instruction.operands:
            saved = self._files.write(FileKind.DATA, self._memory.read(table, size), self._name(name), bool(ask))
        else:
            game = SavedGame(self._memory.dynamic_bytes(), self._processor.frames, instruction.results_at)
            saved = self._files.write(FileKind.SAVE, write_save(self._story, game))
        self._finish(instruction.results_at, SAVED if saved else FAILED)

    def restore(self, instruction: Instruction, table: int, size: int = 0, name: int = 0, ask: int = 1) -> None:
        """The form with operands, which reads a table. The engine chooses a game, as that may change the story."""
        data = (self._files.read(FileKind.DATA, self._name(name), bool(ask)) or b"")[:size]
        self._memory.write(table, data)
        self._finish(instruction.results_at, len(data))

    def resume(self, game: SavedGame) -> None:
        self._load(game.memory, game.frames)
        Areas(self._screen).close_areas()
        if self._story.version == 3:
            self._screen.split_window(0)
        self._finish(game.results_at, RESTORED)

    def _name(self, address: int) -> str:
        return self._memory.read(address + 1, self._memory.byte(address)).decode("latin-1") if address else ""

    def _player_settings(self) -> int:
        return self._memory.byte(Header.FLAGS_2) & PLAYER_SETTINGS

    def _load(self, dynamic: bytes, frames: list[Frame]) -> None:
        settings = self._player_settings()
        self._memory.load_dynamic_bytes(dynamic)
        self._processor.frames = frames
        describe_interpreter(self._story, self._memory, self._screen, settings)

    def _finish(self, results_at: int, value: int) -> None:
        self._processor.finish(results_at, value, branches=self._story.version <= 3)
