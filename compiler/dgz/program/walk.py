"""Questions about goals that their shape alone answers."""

from collections.abc import Iterable, Iterator
from typing import Final

from dgz.language.builtins import IS_ONE_OF, SYSTEM_BUILTINS, UNIFY
from dgz.program import bitsets, model
from dgz.program.model import Body, Goal, Term

_SIMPLE: Final = {model.Text, model.Print, model.Query, model.Builtin, model.Now}  # the commonest without bodies


def bodies(goal: Goal) -> tuple[Body, ...]:
    if type(goal) in _SIMPLE:
        return ()
    match goal:
        case model.If():
            return goal.condition, goal.then, goal.otherwise
        case model.Or() | model.Select():
            return goal.branches
        case model.Once() | model.Exhaust() | model.Stoppable() | model.Collect() | model.Area():
            return (goal.body,)
        case model.DetermineObject():
            return goal.generator, goal.words
    return ()


def terms(goal: Goal) -> tuple[Term | None, ...]:
    match goal:
        case model.Query() | model.Builtin() | model.Now():
            return goal.args
        case model.Print():
            return (goal.value,)
        case model.Collect():
            return goal.template, goal.into
        case model.DetermineObject():
            return goal.object, goal.input
        case model.Area():
            return goal.height, goal.destination
    return ()


def walk(body: Body) -> Iterator[Goal]:
    pending = [body]
    while pending:
        for goal in pending.pop():
            yield goal
            if type(goal) not in _SIMPLE:
                pending += bodies(goal)


def last_queries(body: Body) -> Iterator[model.Query]:
    """The queries after which a body has nothing left to do."""
    last = body[-1] if body else None
    if isinstance(last, model.Query):
        yield last
    elif isinstance(last, model.If):
        yield from last_queries(last.then)
        yield from last_queries(last.otherwise)
    elif isinstance(last, model.Or | model.Select):
        for branch in last.branches:
            yield from last_queries(branch)


def term_variables(term: Term | None) -> int:
    """The variables in a term, as a set of bits."""
    return terms_variables((term,))


def terms_variables(terms: Iterable[Term | None]) -> int:
    found = 0
    for term in terms:
        if type(term) is model.Var:
            found |= bitsets.only(term.index)
        elif type(term) is model.List:
            found |= terms_variables((*term.items, term.tail))
    return found


def indices(variables: int) -> Iterator[int]:
    """The members of a set of variables, from the lowest."""
    return bitsets.ascending(variables)


class VariableSets:
    """The variables in goals, as sets of bits, each worked out once."""

    def __init__(self) -> None:
        self._of_goal: dict[Goal, int] = {}

    def of(self, body: Body) -> int:
        found = 0
        for goal in body:
            own = self._of_goal.get(goal)
            if own is None:
                own = terms_variables(terms(goal))
                for inner in bodies(goal):
                    own |= self.of(inner)
                self._of_goal[goal] = own
            found |= own
        return found


def is_builtin(goal: Goal, name: str) -> bool:
    return isinstance(goal, model.Builtin) and goal.name == name


def surely_succeeds(goal: Goal) -> bool:
    """True for goals that succeed exactly once, whatever their arguments."""
    if isinstance(goal, model.Builtin):
        return goal.name in SYSTEM_BUILTINS and SYSTEM_BUILTINS[goal.name].result == "succeeds"
    return isinstance(goal, model.Text | model.Print | model.Now | model.BodyStyle)


def alternatives(goal: Goal) -> tuple[model.Var, tuple[Term, ...]] | None:
    """For a goal that unifies a variable with one of some atoms, as a slash does: that variable and the atoms."""
    if isinstance(goal, model.Builtin) and goal.name == IS_ONE_OF and goal.multi:
        variable, among = goal.args
        if isinstance(variable, model.Var) and isinstance(among, model.List) and among.tail == model.NIL:
            return (variable, among.items) if all(map(_is_atom, among.items)) else None
    if not isinstance(goal, model.Or):
        return None
    pairs = []
    for branch in goal.branches:
        if len(branch) != 1 or not isinstance(branch[0], model.Builtin) or branch[0].name != UNIFY:
            return None
        left, right = branch[0].args
        pairs.append((right, left) if _is_atom(left) else (left, right))
    variable = pairs[0][0] if pairs else model.NIL
    if isinstance(variable, model.Var) and all(left == variable and _is_atom(right) for left, right in pairs):
        return variable, tuple(right for _, right in pairs)
    return None


def _is_atom(term: Term) -> bool:
    return not isinstance(term, model.Var | model.List)
