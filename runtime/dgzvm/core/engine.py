"""A whole Z-machine, joined to any screen and files. It runs until the story wants input, and is then given some."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from dgzvm.core.header import describe_size
from dgzvm.core.memory import Memory
from dgzvm.core.operations import Operations
from dgzvm.core.randomness import Generator
from dgzvm.core.saving import UNDO_LEVELS, Moment, Saving, read_game
from dgzvm.core.text import Text
from dgzvm.cpu.frames import STACK_LIMIT, Meter
from dgzvm.cpu.interpreter import Request
from dgzvm.cpu.processor import Processor
from dgzvm.errors import Fault, FormatError
from dgzvm.formats.quetzal import Identity
from dgzvm.formats.story import Story, load_story
from dgzvm.formats.zscii import NEWLINE, printable
from dgzvm.io.files import FileKind, Files
from dgzvm.io.keyboard import Keyboard, Prompt, Replay, key_of_line, recorded
from dgzvm.io.output import Output
from dgzvm.io.screen import Screen, Windows
from dgzvm.probes import Probes

TIMED_OUT = 0  # stands for the key, when an interrupt routine ends the input

# Finds the build of the story that a save belongs to. The game then goes on in that build.
OtherBuilds = Callable[[Identity], bytes | None]


class Counters(NamedTuple):
    instructions: int
    worst_turn: int  # the most instructions between two requests for input
    inputs: int
    peak_stack_words: int  # with four for each frame, as in Frotz
    dynamic_bytes: int
    story_bytes: int


class Turns(NamedTuple):
    inputs: int = 0
    began_at: int = 0  # on the instruction count
    worst: int = 0


class Interrupt(NamedTuple):
    """Input that waits while its interrupt routine runs."""

    prompt: Prompt
    typed: str
    floor: int  # how many frames lie below the routine


class EngineState(NamedTuple):
    moment: Moment
    undo: tuple[tuple[Moment, int], ...]
    prompt: Prompt | None
    interrupts: tuple[Interrupt, ...]
    replay: tuple[str, ...]
    windows: Windows
    screen_selected: bool
    tables: tuple[int, ...]
    random_state: int
    turns: Turns
    instructions: int
    peak_stack_words: int


class Engine:
    def __init__(
        self,
        story: Story,
        screen: Screen,
        files: Files,
        *,
        seed: int | None = None,
        limit: int | None = None,
        strict: bool = False,
        stack_limit: int = STACK_LIMIT,
        probes: Probes | None = None,
        history: list[str] | None = None,
        other_builds: OtherBuilds | None = None,
    ) -> None:
        self.screen = screen
        self.prompt: Prompt | None = None  # None before the start and after the end
        self._probes = probes or Probes()
        self.meter = Meter(min(stack_limit, STACK_LIMIT), self._probes.frame_words)
        self.meter.set_limit(limit)
        self._own_story = story
        self._other_builds = other_builds
        self._files = files
        self._strict = strict
        self._generator = probes.generator if probes and probes.generator else Generator(seed)
        self._replay = Replay(files)
        self._replay.lines += history or []
        self._history = history
        self._interrupts: list[Interrupt] = []
        self._turns = Turns()
        self._install(story)

    def _install(self, story: Story) -> None:
        """Makes the parts that belong to one story file."""
        self.story = story
        self.memory = memory = Memory(story, self._strict)
        text = Text(story, memory)
        self.output = Output(story, memory, text, self.screen, self._files)
        self._operations = Operations(story, memory, text, self.screen, self.output, self._strict)
        by_name = self._operations.by_name(self._generator)
        self.processor = Processor(story, memory, by_name, self.meter, self._probes)
        self._saving = Saving(story, memory, self.processor, self.screen, self._files)
        self._keyboard = Keyboard(story, memory, self.output, self._operations.tokeniser)

    def start(self) -> None:
        with self._running():
            self._restart()

    def enter_line(self, line: str, terminator: int = NEWLINE) -> None:
        """Answers the prompt with a line, which is echoed. A prompt for a key takes its first character."""
        prompt = self._waiting_prompt()
        with self._running():
            self._answer(prompt, printable(line), terminator)

    def press(self, key: int) -> None:
        """Answers a prompt for a key with a ZSCII code."""
        prompt = self._waiting_prompt()
        with self._running():
            self._finish_input(prompt, "", key)

    def tick(self, typed: str = "") -> None:
        """Runs the prompt's interrupt routine. If that lets the input go on, `prompt` is the same object again."""
        prompt = self._waiting_prompt()
        with self._running():
            self._interrupts.append(Interrupt(prompt, printable(typed), len(self.processor.frames)))
            self.processor.push_call(prompt.interrupt)

    def replaying(self) -> bool:
        return bool(self._replay.lines)

    def counters(self) -> Counters:
        meter, turns, story = self.meter, self._turns, self.story
        worst = max(turns.worst, meter.count - turns.began_at)
        return Counters(meter.count, worst, turns.inputs, meter.peak, story.static_base, len(story.data))

    def state(self) -> EngineState:
        return EngineState(
            self._saving.moment(),
            tuple(self._saving.undo),
            self.prompt,
            tuple(self._interrupts),
            tuple(self._replay.lines),
            self.screen.windows.copy(),
            self.output.screen_selected,
            tuple(self.output.tables),
            self._generator.state,
            self._turns,
            self.meter.count,
            self.meter.peak,
        )

    def load_state(self, state: EngineState) -> None:
        self._saving.go_back(state.moment)
        self.memory.load_dynamic_words(state.moment.words)  # even the flags that outlast a story's own restore
        self.output.follow_transcript_flag()
        self._saving.undo = deque(state.undo, UNDO_LEVELS)
        self.prompt = state.prompt
        self._interrupts = list(state.interrupts)
        self._replay.lines = deque(state.replay)
        self.screen.windows = state.windows.copy()
        self.output.screen_selected, self.output.tables = state.screen_selected, list(state.tables)
        self._generator.state = state.random_state
        self._turns = state.turns
        self.meter.rewind(state.instructions, state.peak_stack_words)

    def _waiting_prompt(self) -> Prompt:
        assert self.prompt is not None, "the story is not waiting for input"
        return self.prompt

    @contextmanager
    def _running(self) -> Iterator[None]:
        """After the body, runs on to the next prompt. A fault in either gets its address."""
        self.prompt = None
        try:
            yield
            self._run()
        except Fault as fault:
            if fault.address is None and self.processor.frames:
                fault.address = self.processor.frames[-1].pc
            raise

    def _run(self) -> None:
        while self.prompt is None:
            outcome = self.processor.run(self._interrupts[-1].floor if self._interrupts else 0)
            if isinstance(outcome, int):
                self._end_interrupt(bool(outcome))
            elif outcome.instruction.name == "quit":
                return
            else:
                self._carry_out(outcome)

    def _carry_out(self, request: Request) -> None:
        instruction, name = request.instruction, request.instruction.name
        if name in ("read", "read_char"):
            self._ask(self._keyboard.prompt(instruction, request.operands))
        elif name == "restart":
            self._restart()
        elif name == "input_stream":
            self._replay.select(request.operands[0])
            self.processor.frames[-1].pc = instruction.next
        elif self._interrupts:  # Section 6.1.1.3: a saved state could not say what the interrupt returns to.
            self._saving.refuse(instruction)
        elif name == "restore" and not instruction.operands:
            if not self._restore_game():
                self._saving.refuse(instruction)
        else:
            getattr(self._saving, name)(instruction, *request.operands)

    def _restore_game(self) -> bool:
        data = self._files.read(FileKind.SAVE)
        if data is None:
            return False
        try:
            story = self._story_with(Identity.of_save(data))
            game = read_game(story, data, self.meter.stack_limit)
        except FormatError as problem:
            self._files.complain(f"That file cannot be restored: {problem}.")
            return False
        if story is not self.story:
            self._install(story)
            self.screen.windows = Windows()
            if story is not self._own_story:
                self._files.complain("That game was saved in another release of this story, and goes on in it.")
        self._saving.resume(game)
        return True

    def _story_with(self, identity: Identity) -> Story:
        """Failing that, the present story, which will refuse the save."""
        for story in (self.story, self._own_story):
            if Identity.of_story(story.data) == identity:
                return story
        other = self._other_builds(identity) if self._other_builds else None
        return load_story(other) if other else self.story

    def _restart(self) -> None:
        if self.story is not self._own_story:
            self._install(self._own_story)
        self._interrupts.clear()
        self.output.screen_selected, self.output.tables = True, []
        self.screen.windows = Windows()
        self.screen.erase_main()
        self._saving.restart()

    def _ask(self, prompt: Prompt) -> None:
        if prompt.wants_line:
            self._operations.show_status()
        self._turns = Turns(self._turns.inputs, self.meter.count, self.counters().worst_turn)
        if not self._replay.lines:
            self.prompt = prompt
            return
        line, key = self._replay.peek()
        if prompt.wants_line:
            self._answer(prompt, printable(line), key)
        else:
            self._finish_input(prompt, "", self.output.charset.code(line[0]) if line else key)

    def _answer(self, prompt: Prompt, line: str, terminator: int) -> None:
        echo = line + "\n" if terminator == NEWLINE else line
        self.screen.echo(echo)
        if prompt.wants_line:
            self.output.transcribe(echo)
            self._finish_input(prompt, line, terminator)
        else:
            self._finish_input(prompt, "", key_of_line(line, self.output.charset))

    def _end_interrupt(self, ends_input: bool) -> None:
        prompt, typed, _ = self._interrupts.pop()
        if not ends_input:
            self.prompt = prompt
        elif prompt.wants_line:
            self._answer(prompt, typed, TIMED_OUT)
        else:
            self._finish_input(prompt, "", TIMED_OUT)

    def _finish_input(self, prompt: Prompt, line: str, key: int) -> None:
        self._turns = self._turns._replace(inputs=self._turns.inputs + 1)
        self.screen.input_received()
        describe_size(self.story, self.memory, self.screen)
        if self._replay.lines:
            self._replay.lines.popleft()
        else:
            self.output.record(recorded(line, key))
            if self._history is not None:
                self._history.append(recorded(line, key))
        if prompt.wants_line:
            self._keyboard.store_line(prompt, prompt.begun + line, tokenise=key != TIMED_OUT)
        if prompt.instruction.store is None:
            self.processor.frames[-1].pc = prompt.instruction.next
        else:
            self.processor.finish(prompt.instruction.results_at, key)
