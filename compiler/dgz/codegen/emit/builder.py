"""Collects the code of one routine, and keeps track of where failure leads from the point that it has reached."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Final, NamedTuple

from dgz.codegen.abi.callees import Callee, SupportRoutine
from dgz.codegen.abi.symbols import HEAP, TRAIL
from dgz.codegen.emit.backtracking import Choice, LastSolution, Level, Mark, Relay, State, Version, common_level
from dgz.codegen.emit.origin import Origin
from dgz.ir import nodes
from dgz.ir.effects import ALLOCATES, BINDS, STOPS, SideEffect
from dgz.ir.operands import Operand as Value
from dgz.ir.operands import Slot
from dgz.optimise.survey import COLLECTING, PRINTING
from dgz.zcode.instructions import Code, Global, Instr, Label, Operand, Place, Temp
from dgz.zcode.liveness import live_on_entry, number_temps
from dgz.zcode.regalloc.recycle import recycle_temps

if TYPE_CHECKING:
    from dgz.codegen.emit.attempt import Attempt
    from dgz.codegen.emit.routine import Routines

UNDEFINED: Final = Global("undefined")


class End(NamedTuple):
    """A path through the code that has been left open, to be joined with others."""

    code: Code
    state: State
    heat: float


@dataclass(eq=False, slots=True)
class Junction:
    """Paths that part at `start` and will meet again."""

    start: Code = field(default_factory=list)
    ends: list[End] = field(default_factory=list)
    meeting: Label = field(default_factory=Label)


@dataclass(eq=False, slots=True)
class Frame:
    """One activation of a variant: the routine's own, or one that is inlined into it."""

    variant: nodes.Variant
    entry: State
    cleanup_depth: int
    parent: Frame | None = None
    is_tail: bool = False  # its solutions are those of its parent
    keeps_frame: bool = False  # as in the call that was inlined
    owns_region: bool = True  # no frame of the routine around it needs anything on the heap later
    region: Temp | None = None  # where its collections begin, if its caller may have handed over its own region
    commits: bool = False  # its caller drops the choices that it leaves
    outer_locals: int = 0  # locals that the frames around it occupy
    heat: float = 0  # how often it is entered, as in `Frequencies`
    origin: Origin | None = None
    operands: dict[Slot, Operand] = field(default_factory=dict)
    results: list[Temp] = field(default_factory=list)
    cut_flags: list[Temp] = field(default_factory=list)  # one for each open condition with a (just) in it
    open_inputs: list[Mark] = field(default_factory=list)  # those that may have unbound parts, as they came in
    loop_counters: dict[tuple[int, int], Temp] = field(default_factory=dict)  # since the last (just)
    exits: Junction = field(default_factory=Junction)
    # For a loop:
    head: Label | None = None
    at_head: State | None = None
    older: set[Value] = field(default_factory=set)  # slots whose values were there before the loop began
    holes: dict[int, tuple[Operand, Temp]] = field(default_factory=dict)  # by output: its first pair and its last

    def and_enclosing(self) -> Iterator[Frame]:
        frame: Frame | None = self
        while frame is not None:
            yield frame
            frame = frame.parent


class Builder:
    """`emit_node` is the function in dispatch.py, which cannot be imported here because it imports this."""

    def __init__(
        self, routines: Routines, attempt: Attempt, frame: Frame, emit_node: Callable[[Builder, nodes.Node], None]
    ) -> None:
        plan = routines.plan
        self.options = plan.options
        self.survey = plan.survey
        self.io = plan.io
        self.data = plan.data
        self.space = plan.data.space
        self.storage = plan.storage
        self.gc_points = plan.gc_points
        self.routines = routines
        self.remarks = routines.remarks
        self.attempt = attempt
        self._emit_node = emit_node

        self.frame = self.root = frame
        self.state = frame.entry
        self.reachable = True
        self.present_heat = 0.0  # of the latest operation
        self.commits = False  # the choices that the present operation leaves are dropped right after it
        self.modes = plan.survey.facts[frame.variant].output
        self.barrier = frame.entry.fail
        self.cleanups: list[Code] = []  # what leaving each enclosing area or collection takes
        self.sum: Temp | None = None  # of the innermost collection, if that is an (accumulate)
        self.origin: Origin | None = Origin(frame.variant.predicate.name, None, None)
        self._main: list[Instr | Label | Code] = []
        self._cold: list[Instr | Label | Code] = []
        self._out = self._main
        self._choices: list[Choice] = []
        self._with_selector: list[tuple[Junction, Relay]] = []
        self._shared: dict[object, Label] = {}

    def block(self, block: nodes.Block, commits: bool = False) -> None:
        last = len(block) - 1
        while last > 0 and isinstance(block[last], nodes.Move):
            last -= 1
        origin, runs = self.origin, self.survey.frequencies.runs
        for index, node in enumerate(block):
            if not self.reachable:
                break
            self.commits = commits and index >= last
            if node in runs:
                self.present_heat = self.heat(node)
            self._emit_node(self, node)
        self.origin = origin

    def finish(self) -> Code:
        for choice in reversed(self._choices):
            choice.finish()
        with_selector = [junction for junction, relay in self._with_selector if relay.code]
        if with_selector:
            self._bound_lifetimes(with_selector)
        return recycle_temps(self._flattened(), self.options.tuning)

    def _bound_lifetimes(self, with_selector: list[Junction]) -> None:
        """What one path keeps for its choices looks live on the others too, and so back to the routine's entry.

        A write that is later removed ends that where the paths part.
        """
        code = recycle_temps(self._flattened(), self.options.tuning)
        temps = number_temps(code, [])
        on_entry = live_on_entry(code)
        unwritten: set[object] = {temp for temp in temps if temp.bit & on_entry}
        starts = {id(junction.start): junction for junction in with_selector}
        outermost: Junction | None = None
        for item in self._main:
            outermost = outermost or starts.get(id(item))
            if outermost is None:
                continue
            for each in item if isinstance(item, list) and item is not outermost.start else (item,):
                if each is outermost.meeting:
                    outermost = None
                    break
                if type(each) is Instr and each.store in unwritten:
                    unwritten.remove(each.store)
                    outermost.start.append(Instr("move", (UNDEFINED,), each.store))

    def _flattened(self) -> Code:
        """With the placeholders filled in. An instruction without an origin takes that of the one before."""
        code: Code = []
        for item in self._main + self._cold:
            if type(item) is Instr or type(item) is Label:
                code.append(item)
            else:
                code += item
        origin = None
        for instr in code:
            if type(instr) is Instr:
                origin = instr.origin = instr.origin or origin
        return code

    # Operands

    @property
    def printing(self) -> bool:
        return PRINTING in self.modes

    @property
    def collecting(self) -> bool:
        return COLLECTING in self.modes

    def heat(self, node: nodes.Node) -> float:
        """How often this copy of an operation runs."""
        frequencies = self.survey.frequencies
        if frequencies.counted is not None and node in frequencies.counted:
            return frequencies.counted[node]
        return self.frame.heat * frequencies.runs[node]

    def loop_counter(self, number: int = 0) -> Temp:
        """A temporary for the generator that is about to make its choice.

        Two at the same depth are never open together. Liveness cannot see that once their paths have joined.
        """
        return self.frame.loop_counters.setdefault((self.state.fail.depth, number), Temp())

    def pays(self, node: nodes.Node, *, cycles_saved: float, bytes_added: float) -> bool:
        """Whether faster code for an operation is worth its size."""
        price = bytes_added * self.options.tuning.cycles_per_byte
        return self.options.optimise and self.heat(node) * cycles_saved > price

    def operand(self, value: Value) -> Operand:
        return self.frame.operands[value] if isinstance(value, Slot) else self.data.value(value)

    def target(self, slot: Slot) -> Temp:
        temp = self.frame.operands.get(slot)
        if not isinstance(temp, Temp):
            temp = self.frame.operands[slot] = Temp()
        return temp

    # Instructions

    def emit(self, op: str, *args: Operand, store: Place | None = None) -> None:
        self._out.append(Instr(op, args, store, origin=self.origin))

    def compute(self, op: str, *args: Operand) -> Temp:
        result = Temp()
        self.emit(op, *args, store=result)
        return result

    def move(self, source: Operand, target: Place) -> None:
        self.emit("move", source, store=target)

    def call(self, routine: Callee, *args: Operand, store: Place | None = None) -> None:
        self.extend([routine.call(*args, store=store)])

    def call_with_effects(self, routine: SupportRoutine, *args: Operand, store: Place | None = None) -> None:
        """Also notes what it may have done to the heap and the trail."""
        self.call(routine, *args, store=store)
        self.changed(routine.effects)

    def branch(self, op: str, *args: Operand, to: Label, when: bool = True, store: Place | None = None) -> None:
        self._out.append(Instr(op, args, store, to, when, origin=self.origin))

    def extend(self, code: Sequence[Instr | Label]) -> None:
        for item in code:
            if type(item) is Instr:
                item.origin = self.origin
            self._out.append(item)

    def label(self, label: Label) -> None:
        self._out.append(label)

    def placeholder(self, code: Code) -> None:
        """Emits a list that may be filled in later."""
        self._out.append(code)

    def leave(self, op: str, *args: Operand) -> None:
        self.emit(op, *args)
        self.reachable = False

    def jump(self, target: Label) -> None:
        self.branch("jump", to=target)
        self.reachable = False

    @contextmanager
    def out_of_line(self, label: Label) -> Iterator[None]:
        """Emits code out of the way, at the end of the routine."""
        saved = self._out, self.reachable, self.state
        self._out = [label]
        self.reachable = True
        yield
        self._cold += self._out
        self._out, self.reachable, self.state = saved

    def shared(self, key: object, write: Callable[[], None]) -> Label:
        """The label of code that `write` emits out of line, once for each key."""
        if key not in self._shared:
            self._shared[key] = Label()
            with self.out_of_line(self._shared[key]):
                write()
        return self._shared[key]

    def overflow(self, routine: SupportRoutine) -> Label:
        """Where to go to report that a heap is full."""

        def write() -> None:
            self.call(routine)
            self.leave("unreachable")

        return self.shared(routine, write)

    # Failure

    def fail(self) -> None:
        self.jump(self.state.failure())

    def fail_if(self, op: str, *args: Operand, when: bool = True, store: Place | None = None) -> None:
        self.branch(op, *args, to=self.state.failure(), when=when, store=store)

    def stop_label(self) -> Label:
        return self.barrier.label(STOPS, failing=False)

    def changed(self, effects: SideEffect) -> None:
        if effects:
            fail, trail, heap, variables = self.state
            if BINDS in effects:
                trail = Level(Version())
            if ALLOCATES in effects:
                heap = Level(Version())
            self.state = State(fail, trail, heap, variables)

    def made_variables(self) -> None:
        self.state = self.state._replace(variables=True)

    def mark(self) -> State:
        """Makes it possible to come back to the heap and the trail as they are here."""
        fail, trail, heap, variables = self.state
        if trail.mark is None or heap.mark is None:
            self.state = State(fail, self._marked(trail, TRAIL), self._marked(heap, HEAP), variables)
        return self.state

    def _marked(self, level: Level, register: Global) -> Level:
        if level.mark is not None:
            return level
        mark = Mark(register)
        self.placeholder(mark.code)
        return Level(level.version, mark)

    def push_choice(self, catches_stop: bool = False) -> tuple[Choice, State]:
        """Returns the choice, and the state in which its alternative begins."""
        before = self.mark()
        choice = Choice(before.trail, before.heap, before.variables, None if catches_stop else self.barrier)
        choice.depth = before.fail.depth + 1
        self.track(choice)
        self.commit(choice)
        return choice, before

    def take(self, choice: Choice, state: State) -> None:
        """Goes on with the alternative, if anything leads there."""
        assert not self.reachable
        self.placeholder(choice.code)
        self.state, self.reachable = state, choice.reachable
        if not self.reachable:
            self.emit("unreachable")

    @contextmanager
    def loop(self) -> Iterator[State]:
        """What is emitted inside runs now, and again at each later failure. If it fails itself, the loop is over.

        Gives the state before its choice.
        """
        choice, self.state = self.push_choice()
        choice.entered_from_above = True
        self.placeholder(choice.code)
        yield self.state
        self.state = self.state._replace(fail=choice)

    def last_solution_if(self, before: State, op: str, *args: Operand, when: bool = True) -> None:
        """Says when the choice that was just made in `before` can only pass a failure on."""
        last = self.state.fail.last_solution = LastSolution([], Instr(op, args, when=not when), before)
        self.placeholder(last.code)

    def boundary_argument(self) -> list[Operand]:
        """For a support routine that binds. Without the argument it trails every binding."""
        boundary = self.state.boundary()
        return [] if boundary == HEAP else [boundary]

    def relay(self, onward: list[State], cleanup: Code, selector: Temp | None = None) -> Relay:
        relay = Relay(self.state, onward, cleanup, selector)
        self.track(relay)
        self._cold.append(relay.code)
        return relay

    def track(self, choice: Choice) -> None:
        self._choices.append(choice)

    def commit(self, fail: Choice) -> None:
        state = self.state
        if fail is not state.fail:
            self.state = State(fail, state.trail, state.heap, state.variables)

    # Joins

    def junction(self) -> Junction:
        junction = Junction()
        self.placeholder(junction.start)
        return junction

    def pause(self, junction: Junction, committed_to: Choice | None = None) -> None:
        """Leaves the present path open, if it is reachable."""
        if not self.reachable:
            return
        if committed_to is None:
            self.state.fail.keep()
        else:
            self.commit(committed_to)
        junction.ends.append(End([], self.state, self.present_heat))
        self.placeholder(junction.ends[-1].code)
        self.reachable = False

    def join(self, junction: Junction) -> None:
        """If the paths left different choices behind, a later failure finds its own by a number that each sets."""
        assert not self.reachable
        ends = junction.ends
        if not ends:
            return
        states = [end.state for end in ends]
        trail, heap = common_level([each.trail for each in states]), common_level([each.heap for each in states])
        self.state = State(states[0].fail, trail, heap, any(each.variables for each in states))
        if any(each.fail is not states[0].fail for each in states):
            selector = Temp()
            weights = dict.fromkeys(states, 0.0)
            for end in ends:
                weights[end.state] += end.heat
            onward = sorted(weights, key=weights.__getitem__, reverse=True)
            for end in ends:
                end.code.append(Instr("move", (onward.index(end.state),), selector))
            relay = self.relay(onward, [], selector)
            relay.paths_in += [(end.code, end.state) for end in ends]
            relay.weights = [weights[state] for state in onward]
            self.commit(relay)
            self._with_selector.append((junction, relay))
        meeting = junction.meeting
        for end in ends:
            end.code.append(Instr("jump", target=meeting))
        self.label(meeting)
        self.reachable = True

    def branches(self, ends: Junction, cases: Sequence[tuple[Label, nodes.Block]]) -> None:
        """Emits blocks that a dispatch has jumped to."""
        state, commits = self.state, self.commits
        for label, block in cases:
            self.label(label)
            self.state, self.reachable = state, True
            self.block(block, commits)
            self.pause(ends, state.fail if commits else None)
        self.join(ends)
