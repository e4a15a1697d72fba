"""Tests at run time whether choices that look open at compile time have any alternative left.

A choice is *spent* if a failure would only pass through it: the branch taken left none, or a generator has given its
last solution. dialogc has dropped it by then, so a loop or a return behind it must take no memory here either.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from dgz.codegen.emit.backtracking import Choice
from dgz.codegen.emit.builder import Builder
from dgz.zcode.instructions import Label


def may_be_spent(newest: Choice, base: Choice) -> bool:
    """Whether there are choices above `base`, and all of them can turn out to be spent."""
    return newest is not base and newest in _leading_to(newest, base)


@contextmanager
def if_choices_are_spent(builder: Builder, base: Choice) -> Iterator[None]:
    """What is emitted inside runs if `base` turns out to be the newest choice. It must leave by a jump or a pause."""
    state, some_left = builder.state, Label()
    choices = _leading_to(state.fail, base)
    labels = {choice: Label() for choice in choices}
    for choice in reversed(choices[1:]):
        builder.label(labels[choice])
        if choice.last_solution is not None:
            more = choice.last_solution.test
            builder.branch(more.op, *more.args, to=labels[choice.last_solution.before.fail], when=not more.when)
        elif choice.passes_on is not None:
            selector, onward = choice.passes_on
            for number, earlier in onward.items():
                if earlier in labels:
                    builder.branch("je", selector, number, to=labels[earlier])
        builder.branch("jump", to=some_left)
    builder.label(labels[base])
    builder.commit(base)
    yield
    assert not builder.reachable
    builder.label(some_left)
    builder.state, builder.reachable = state, True


def _leading_to(newest: Choice, base: Choice) -> list[Choice]:
    """The choices from which a failure may pass straight through to `base`. That is first, and the newest is last."""
    leading, seen = [base], {base}

    def visit(choice: Choice) -> None:
        seen.add(choice)
        onward = _onward(choice)
        for earlier in onward:
            if earlier not in seen:
                visit(earlier)
        if any(earlier in leading for earlier in onward):
            leading.append(choice)

    visit(newest)
    return leading


def _onward(choice: Choice) -> list[Choice]:
    if choice.last_solution is not None:
        return [choice.last_solution.before.fail]
    return [] if choice.passes_on is None else list(choice.passes_on[1].values())
