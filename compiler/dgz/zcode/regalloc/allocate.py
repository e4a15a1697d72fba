"""Gives locals to the temporaries of a routine, by colouring their interference graph."""

from __future__ import annotations

from dgz.tuning import DEFAULT_TUNING, Tuning
from dgz.zcode.errors import CodeError
from dgz.zcode.instructions import LOCALS, Code, Instr, Operand, Routine, Temp, Variable
from dgz.zcode.liveness import first_variables, liveness, loop_depths, number_temps, written
from dgz.zcode.opt.passes import optimise_allocated
from dgz.zcode.opt.stack import use_stack
from dgz.zcode.regalloc.spill import Spiller, spill
from dgz.zcode.verify import verify_routine

MOST_PARAMS = 7


def allocate(
    routine: Routine,
    spiller: Spiller | None = None,
    quick: bool = False,
    verify: bool = False,
    tuning: Tuning = DEFAULT_TUNING,
) -> None:
    """Replaces every temporary by a local or the stack. Those that do not fit go where `spiller` says.

    Unless `quick`, it then lays out the blocks and combines instructions.
    """
    if len(routine.params) > MOST_PARAMS:
        raise CodeError(f"{routine.name} has {len(routine.params)} parameters; the most is {MOST_PARAMS}")
    graph = _InterferenceGraph(routine.code, routine.params)
    colours = graph.colour(graph.groups)
    if max(colours.values(), default=0) >= len(LOCALS):
        graph, colours = _spill_until_it_fits(routine, graph, spiller)
    routine.code = _rewrite(graph.code, {temp: LOCALS[colour] for temp, colour in colours.items()})
    routine.locals = max(colours.values(), default=-1) + 1
    if verify:
        verify_routine(routine, "allocation", allocated=True)
    if not quick:
        optimise_allocated(routine, verify, tuning)


class _Group:
    """Temporaries that will share a local. An interference is recorded on at least one of its two sides."""

    __slots__ = ("conflicts", "members", "param", "temps")

    def __init__(self, temp: Temp, conflicts: int, param: int | None) -> None:
        self.temps = [temp]
        self.members = temp.bit
        self.conflicts = conflicts
        self.param = param


class _InterferenceGraph:
    def __init__(self, code: Code, params: list[Temp]) -> None:
        self.params = params
        number_temps(code, params)
        live_after = liveness(code)
        self.on_entry = live_after[-1]
        self.code = use_stack(code, live_after)
        self._moves: list[tuple[int, Temp, Temp]] = []
        positions = {param: position for position, param in enumerate(params)}
        self._group_of = {
            temp: _Group(temp, conflicts & ~temp.bit, positions.get(temp))
            for temp, conflicts in self._conflicts(live_after).items()
        }
        self._coalesce()
        self.groups = list(dict.fromkeys(self._group_of.values()))

    def _conflicts(self, live_after: list[int]) -> dict[Temp, int]:
        on_entry = self.on_entry
        conflicts = dict.fromkeys(self.params, on_entry | first_variables(len(self.params)))
        for position, instr in enumerate(self.code):
            if type(instr) is not Instr:
                continue
            for arg in instr.args:
                if type(arg) is Temp and arg not in conflicts:
                    conflicts[arg] = 0
            changed = written(instr)
            if type(changed) is Temp:
                live = live_after[position]
                if instr.op == "move" and type(source := instr.args[0]) is Temp:
                    live &= ~source.bit
                    self._moves.append((position, source, changed))
                conflicts[changed] = conflicts.get(changed, 0) | live
        return conflicts

    def _coalesce(self) -> None:
        if len(self._moves) > 1:
            depths = loop_depths(self.code)
            self._moves.sort(key=lambda move: -depths[move[0]])
        for _, source, destination in self._moves:
            kept, other = self._group_of[source], self._group_of[destination]
            if kept is other or kept.conflicts & other.members or other.conflicts & kept.members:
                continue
            if len(kept.temps) < len(other.temps):
                kept, other = other, kept
            kept.temps += other.temps
            kept.members |= other.members
            kept.conflicts |= other.conflicts
            if kept.param is None:
                kept.param = other.param
            for temp in other.temps:
                self._group_of[temp] = kept

    def colour(self, groups: list[_Group], pin_params: bool = True) -> dict[Temp, int]:
        """Gives each group in turn the lowest colour that it can have. Parameters must come first, in order."""
        members: list[int] = []
        conflicts: list[int] = []
        colours: dict[Temp, int] = {}
        for group in groups:
            colour = group.param if pin_params and group.param is not None else 0
            while colour < len(members) and (members[colour] & group.conflicts or conflicts[colour] & group.members):
                colour += 1
            if colour == len(members):
                members.append(0)
                conflicts.append(0)
            members[colour] |= group.members
            conflicts[colour] |= group.conflicts
            for temp in group.temps:
                colours[temp] = colour
        return colours

    def most_used_first(self) -> list[_Group]:
        uses = dict.fromkeys(self.groups, 0)
        for instr, depth in zip(self.code, loop_depths(self.code), strict=False):
            if type(instr) is Instr:
                for operand in (*instr.args, instr.store):
                    if type(operand) is Temp:
                        uses[self._group_of[operand]] += 4 ** min(depth, 4)
        return sorted(self.groups, key=lambda group: -uses[group])


def _spill_until_it_fits(
    routine: Routine, graph: _InterferenceGraph, spiller: Spiller | None
) -> tuple[_InterferenceGraph, dict[Temp, int]]:
    """Spills more and more of the least used temporaries, until the rest and the code that reloads them fit."""
    if spiller is None:
        raise CodeError(f"{routine.name} needs more than {len(LOCALS)} locals, and has nowhere to spill them")
    ranks = graph.colour(graph.most_used_first(), pin_params=False)
    initial: dict[Temp, Operand] = {
        temp: temp if temp in routine.params else 0 for temp in ranks if temp.bit & graph.on_entry
    }
    code = graph.code
    for kept in reversed(range(min(len(LOCALS), max(ranks.values()) + 1))):
        slots = {temp: rank - kept for temp, rank in ranks.items() if rank >= kept}
        spilled = spill(code, slots, {temp: value for temp, value in initial.items() if temp in slots}, spiller)
        graph = _InterferenceGraph(spilled, routine.params)
        colours = graph.colour(graph.groups)
        if max(colours.values()) < len(LOCALS):
            return graph, colours
    raise CodeError(f"the code that spills the temporaries of {routine.name} needs too many locals itself")


def _rewrite(code: Code, homes: dict[Temp, Variable]) -> Code:
    result: Code = []
    for instr in code:
        if type(instr) is Instr and (instr.args or instr.store is not None):
            args = instr.args
            for arg in args:
                if type(arg) is Temp:
                    args = tuple([homes[arg] if type(arg) is Temp else arg for arg in args])
                    break
            store = homes[instr.store] if type(instr.store) is Temp else instr.store
            if instr.op == "move" and args[0] is store and instr.note is None:
                continue
            instr = Instr(instr.op, args, store, instr.target, instr.when, instr.text, instr.note, instr.origin)
        result.append(instr)
    return result
