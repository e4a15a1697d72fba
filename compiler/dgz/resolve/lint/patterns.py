"""Compares the patterns in rule heads."""

from itertools import islice, product
from typing import Final

from dgz.program.model import List, Term, Var
from dgz.program.terms import make_list
from dgz.resolve.draft import Body, Call, Rule

_MOST_ALTERNATIVES: Final = 64

Head = tuple[Term, ...]


def is_plain_slashes(call: Call) -> bool:
    """Whether it stands for slashes such as `#a/#b`, and not `$X/#a/#b`, which also name the value."""
    return call.slashes and isinstance(call.args[1], List) and not isinstance(call.args[1].items[0], Var)


def without_slashes(rule: Rule) -> tuple[list[Head], Body]:
    """A head for each choice among the rule's slashes, and the rest of its body. Too many are left as they are."""
    if not any(type(goal) is Call and goal.slashes for goal in rule.body):
        return [rule.head], rule.body
    options: dict[int, tuple[Term, ...]] = {}
    rest = []
    for goal in rule.body:
        match goal:
            case Call(args=(Var(index), List(items))) if is_plain_slashes(goal):
                options[index] = items
            case _:
                rest.append(goal)
    choices = list(islice(product(*options.values()), _MOST_ALTERNATIVES + 1))
    if len(choices) > _MOST_ALTERNATIVES:
        return [rule.head], rule.body
    bindings = [dict(zip(options, choice, strict=True)) for choice in choices]
    return [tuple(_substitute(term, each) for term in rule.head) for each in bindings], tuple(rest)


def _substitute(term: Term, bindings: dict[int, Term]) -> Term:
    if isinstance(term, List):
        return make_list(tuple(_substitute(item, bindings) for item in term.items), _substitute(term.tail, bindings))
    return bindings.get(term.index, term) if isinstance(term, Var) else term


def covers(general: Head, special: Head, bindings: dict[int, Term]) -> bool:
    """Whether all that matches `special` matches `general`. `bindings` gets the values of its variables."""
    for ours, theirs in zip(general, special, strict=True):
        if type(ours) is Var:
            is_covered = bindings.setdefault(ours.index, theirs) == theirs
        elif type(ours) is List and type(theirs) is List and len(ours.items) <= len(theirs.items):
            count = len(ours.items)
            rest = make_list(theirs.items[count:], theirs.tail)
            is_covered = covers((*ours.items, ours.tail), (*theirs.items[:count], rest), bindings)
        else:
            is_covered = ours == theirs
        if not is_covered:
            return False
    return True


def may_unify(first: Term, second: Term) -> bool:
    """It takes each use of a variable for a new one."""
    if type(first) is Var or type(second) is Var:
        return True
    if type(first) is not List or type(second) is not List:
        return first == second
    count = min(len(first.items), len(second.items))
    return all(map(may_unify, first.items, second.items)) and may_unify(
        make_list(first.items[count:], first.tail), make_list(second.items[count:], second.tail)
    )
