"""Keeps the numbers of closures across a reload.

A closure is a list that begins with its number, and the front end counts them in the order of the source. An edit
would then make a closure that is stored in a variable, or held by a running rule, mean another one.
"""

from difflib import SequenceMatcher

from dgz.language.builtins import CLOSURES
from dgz.program import model, walk
from dgz.program.model import Program, Term


class ClosureNumbers:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._numbers = {number: number for number in _closures(program)}
        self._unused = max(self._numbers, default=-1) + 1

    def renumber(self, program: Program) -> dict[int, int]:
        """For each closure of an edited program, the number that it has, or had before it was itself edited."""
        if program is self._program:
            return self._numbers
        before = [(_spelling(rule, self._program), self._numbers[n]) for n, rule in _closures(self._program).items()]
        after = [(_spelling(rule, program), number) for number, rule in _closures(program).items()]
        numbers = _paired(before, after)
        for _, number in after:
            if number not in numbers:
                numbers[number] = self._unused
                self._unused += 1
        self._program, self._numbers = program, numbers
        return numbers


def _paired(before: list[tuple[str, int]], after: list[tuple[str, int]]) -> dict[int, int]:
    """Closures that are spelt alike are the same, and so are those that have taken each other's places."""
    moved = dict(before)
    numbers = {number: moved.pop(spelling) for spelling, number in after if spelling in moved}
    taken = set(numbers.values())
    matcher = SequenceMatcher(None, [spelling for spelling, _ in before], [spelling for spelling, _ in after], False)
    for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        gone = [number for _, number in before[old_start:old_end] if number not in taken]
        come = [number for _, number in after[new_start:new_end] if number not in numbers]
        if len(gone) == len(come):
            numbers.update(zip(come, gone, strict=True))
    return numbers


def _closures(program: Program) -> dict[int, model.Rule]:
    rules = [rule for predicate in program.predicates if predicate.name == CLOSURES for rule in predicate.rules]
    heads = [rule.head[0].items[0] if isinstance(rule.head[0], model.List) else None for rule in rules]
    return {head.value: rule for head, rule in zip(heads, rules, strict=True) if isinstance(head, model.Number)}


def _spelling(rule: model.Rule, program: Program) -> str:
    """What a rule says, without what an edit elsewhere can change: lines, and the numbers of objects and closures."""
    parts = [_term_spelling(term, program.objects) for term in rule.head]
    for goal in walk.walk(rule.body):
        match goal:
            case model.Text(text) | model.Builtin(text):
                parts.append(text)
            case model.Query(predicate) | model.Now(predicate):
                parts.append(predicate.name)
        parts += [type(goal).__name__, *(_term_spelling(term, program.objects) for term in walk.terms(goal))]
    return " ".join(parts)


def _term_spelling(term: Term | None, objects: list[str]) -> str:
    match term:
        case model.Object(number):
            return "#" + objects[number - 1]
        case model.Number(names_closure=True):
            return "closure"
        case model.List(items, tail):
            return f"[{' '.join([_term_spelling(item, objects) for item in items])} | {_term_spelling(tail, objects)}]"
    return repr(term)
