"""The built-in predicates that act on the screen, read input, or save and restore the game."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from dgz.evaluate import events
from dgz.evaluate.goals.output import OUTSIDE_MAIN_TEXT, refuse_inside
from dgz.evaluate.goals.shapes import run_test
from dgz.evaluate.observer import Place
from dgz.evaluate.pauses import Pause, Paused
from dgz.evaluate.points import Outcome, Point, Step
from dgz.evaluate.terms import Frame
from dgz.evaluate.values import Value, resolve
from dgz.language.builtins import CAN_EMBED_NUMBER, LAYOUT
from dgz.program import model

if TYPE_CHECKING:
    from dgz.evaluate.machine import Machine

_IN_MAIN_TEXT_ONLY: Final = frozenset({"clear", "clear all", "clear status bar", "save $", "save undo $"})
_WITH_RESULT: Final = frozenset(
    {"get input $", "get key $", "save $", "save undo $", "current div width $", "current div height $"}
)
_SAVED, _RESTORED = 0, 1  # the results of (save $) and (save undo $)


def builtin(machine: Machine, point: Point, goal: model.Builtin) -> None:
    name, host = goal.name, machine.host
    if name.startswith("interpreter supports ") or name in ("transcript on", "transcript active"):
        run_test(point, lambda frame: host.holds(name))
        return
    if name == CAN_EMBED_NUMBER:
        resource = point.code.terms.builder(goal.args[0])
        run_test(point, lambda frame: host.can_embed(resolve(resource(frame))))
        return
    command = _command(machine, point, goal)
    if name in _WITH_RESULT:
        into = point.code.terms.builder(goal.args[0])

        def give(frame: Frame, result: Value | None) -> Outcome:
            return (point.next, frame) if result is not None and machine.heap.unify(into(frame), result) else None

        point.retry = give

    def step(frame: Frame) -> Outcome:
        place = Place(point, frame)
        match name:
            case "current div width $" | "current div height $":
                return give(frame, host.measure(name))
            case "get input $" | "get key $":
                command(frame)
                raise Paused(Pause("line" if name == "get input $" else "key", place))
            case "save undo $":
                command(frame)
                machine.save_undo(place)
                return give(frame, _SAVED)
            case "save $":
                command(frame)
                return give(frame, _SAVED if machine.save(place) else None)
            case "undo":
                if not machine.can_undo:
                    return None
                return _come_back(machine) if machine.undo() else (point.next, frame)
            case "restore":
                command(frame)
                return _come_back(machine) if machine.restore_save() else (point.next, frame)
            case "restart":
                command(frame)
                machine.restart()
                return machine.place
            case "breakpoint":
                raise Paused(Pause("breakpoint", place))
        status = resolve(place.value(goal.args[0])) if goal.args else 0
        raise Paused(Pause("quit", place, status if type(status) is int else 0))

    is_plain = name not in _WITH_RESULT | {"undo", "restore", "restart", "breakpoint", "quit", "quit $"}
    point.step = command if is_plain else step


def _come_back(machine: Machine) -> Outcome:
    """The machine is now at the goal that saved its state."""
    point, frame = machine.place
    return point.retry(frame, _RESTORED)


def _command(machine: Machine, point: Point, goal: model.Builtin) -> Step:
    """Passes the built-in on to the host."""
    name, span, after, show = goal.name, goal.span, point.next, machine.host.show
    inputs = [] if name in _WITH_RESULT else [point.code.terms.builder(arg) for arg in goal.args]
    is_silenced = name in LAYOUT or name in machine.host.silenced
    needs_main_text = name in _IN_MAIN_TEXT_ONLY

    def step(frame: Frame) -> Outcome:
        if needs_main_text:
            refuse_inside(machine, OUTSIDE_MAIN_TEXT)
        if not is_silenced or machine.scope.words is None:
            args = tuple([machine.heap.copy(build(frame))[0] for build in inputs]) if inputs else ()
            show(events.Command(name, args, span))
        return after, frame

    return step
