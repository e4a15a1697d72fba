"""Finds a word or a list in a rule head that no query can give, when a near one can be given.

A list that is not typed by the player begins as a *literal*: a term in a query, a (now), or the head of a rule that
returns it. So a pattern that matches no literal of the program matches nothing. That holds for a parameter that typed
words cannot reach, and for one that takes lists with objects in them, since nobody can type an object.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Final

from dgz.diagnostics import Label, Span, fixes
from dgz.diagnostics.suggest import MAX_SEARCHES, nearest
from dgz.program.model import NIL, Kind, List, Number, Object, Term, Var, Word
from dgz.resolve.check import CheckedProgram
from dgz.resolve.draft import Call, Rule
from dgz.resolve.lint.patterns import is_plain_slashes, may_unify, without_slashes
from dgz.resolve.lint.slips import Slips
from dgz.resolve.lint.word_flow import Parameter, WordFlow
from dgz.syntax import tree

_LETTERS_KEPT: Final = 9  # at most, by the dictionary


def check_heads(checked: CheckedProgram, slips: Slips) -> None:
    """Call it after the analysis of bindings, which tells which parameters are always given."""
    flow = WordFlow(checked.procedures.values())
    literals = _Literals(flow)
    objects = set(checked.objects)

    def is_suspect(pattern: Term, parameter: Parameter, alike: list[tuple[Term, Parameter, Rule]]) -> bool:
        if not literals.can_give(pattern):
            recognisers = [(other, its) for other, its, _ in alike if _may_pass_on(other, pattern)]
        elif literals.wants_object_in(pattern, objects):
            recognisers = [(other, its) for other, its, _ in alike if other == pattern]
        else:
            return False
        return all(_takes_only_literals(flow, its, other) for other, its in [(pattern, parameter), *recognisers])

    suspects = (
        (pattern, rule)
        for alike in literals.patterns.values()
        for pattern, parameter, rule in alike
        if not slips.is_in_library(rule.span) and is_suspect(pattern, parameter, alike)
    )
    for pattern, rule in sorted(islice(suspects, MAX_SEARCHES), key=lambda suspect: suspect[1].span):
        _explain(pattern, rule, literals, checked, slips)


def _may_pass_on(recogniser: Term, pattern: Term) -> bool:
    """Whether typed words that one rule recognises as a whole may go on, as they are, to match the other."""
    if isinstance(recogniser, List) and isinstance(pattern, List):
        has_object = any(isinstance(item, Object) for item in pattern.items)
        if has_object or (recogniser.tail != NIL and pattern.tail == NIL):
            return False
    return may_unify(recogniser, pattern)


def _takes_only_literals(flow: WordFlow, parameter: Parameter, pattern: Term) -> bool:
    return (isinstance(pattern, List) and parameter in flow.taking_objects) or not flow.gets_made_words(parameter)


def _explain(pattern: Term, rule: Rule, literals: "_Literals", checked: CheckedProgram, slips: Slips) -> None:
    if found := _object_for_word(pattern, literals, checked.objects) or _respelling(pattern, literals):
        written, meant = found
        span = checked.spans[rule.span.path].find(tree.Word(written), rule.span)
        text = slips.report.text_at(span)
        offers = fixes.replace_with(text.replace(written, meant), span) if text.lstrip("@") == written else []
        message = f"no query gives the word {written} here, so this never matches"
        slips.add(message, span, f"did you mean {meant}?", fixes=offers)
    elif isinstance(pattern, List):
        for literal, span in literals.lists[pattern.items[0]]:
            if _lacks_one_part(pattern, literal) or _lacks_one_part(literal, pattern):
                shape = _shape(literal, checked.objects)
                slips.add(
                    "no query gives a list of this shape, so this never matches",
                    rule.span,
                    f"did you mean one like {shape}?",
                    (Label(span, f"{shape} is given here"),),
                )
                return


def _object_for_word(pattern: Term, literals: "_Literals", objects: list[str]) -> tuple[str, str] | None:
    """A word of the pattern, and the object of that name, with which a query can give it."""
    if isinstance(pattern, List):
        for index, item in enumerate(pattern.items[1:], 1):
            if isinstance(item, Word) and item.text in objects:
                namesake = Object(objects.index(item.text) + 1)
                if literals.can_give(_with_item(pattern, index, namesake)):
                    return item.text, f"#{item.text}"
    return None


def _respelling(pattern: Term, literals: "_Literals") -> tuple[str, str] | None:
    """A word of the pattern, and a near one with which a query can give it."""
    if isinstance(pattern, Word):
        meant = _nearest(pattern, literals.words)
        return (pattern.text, meant) if meant else None
    assert isinstance(pattern, List)
    for index, item in enumerate(pattern.items):
        if not isinstance(item, Word):
            continue
        beginnings = [pattern.items[0]]
        if index == 0:
            beginnings = [each for each in literals.lists if isinstance(each, Word) and _nearest(item, [each])]
        fitting = [
            literal.items[index]
            for beginning in beginnings
            for literal, _ in literals.lists[beginning]
            if len(literal.items) > index and may_unify(_with_item(pattern, index, Var(0)), literal)
        ]
        if meant := _nearest(item, fitting):
            return item.text, meant
    return None


def _nearest(word: Word, candidates: Iterable[Term]) -> str | None:
    meant = nearest(word.text, (each.text for each in candidates if isinstance(each, Word)), most_slips=2)
    return meant if meant and meant[:_LETTERS_KEPT] != word.text[:_LETTERS_KEPT] else None


def _with_item(pattern: List, index: int, item: Term) -> List:
    return List((*pattern.items[:index], item, *pattern.items[index + 1 :]), pattern.tail)


def _lacks_one_part(shorter: List, longer: List) -> bool:
    parts = longer.items
    return shorter.tail == longer.tail == NIL and any(
        may_unify(shorter, List(parts[:index] + parts[index + 1 :], NIL)) for index in range(1, len(parts))
    )


class _Literals:
    """The words and lists that a program writes, and apart from them the patterns that its inputs must match."""

    def __init__(self, flow: WordFlow) -> None:
        self.patterns: defaultdict[Word, list[tuple[Term, Parameter, Rule]]] = defaultdict(list)  # by first word
        self._flow = flow
        self.words: dict[Word, None] = {}
        self.lists: defaultdict[Term, list[tuple[List, Span]]] = defaultdict(list)  # by the word that each begins with
        self._loose_words: set[Word] = set()  # those that a variable may put at the start of a list
        self._open_lists: list[List] = []  # those that begin with a variable
        for rule, procedure in flow.owners.items():
            heads, _ = without_slashes(rule)
            for head in heads:
                for position, term in enumerate(head):
                    first = term.items[0] if isinstance(term, List) else term
                    if isinstance(first, Word) and (procedure, position) in flow.inputs:
                        self.patterns[first].append((term, (procedure, position), rule))
                    else:
                        self._add(term, rule.span)
            for goal in flow.goals[rule]:
                if type(goal) is not Call or not is_plain_slashes(goal) or heads == [rule.head]:
                    for argument in goal.args:
                        self._add(argument, goal.span)

    def _add(self, term: Term | None, span: Span) -> None:
        if type(term) is Word:
            self.words[term] = None
            self._loose_words.add(term)
        elif type(term) is List:
            first = term.items[0]
            if isinstance(first, Word):
                self.words[first] = None
                self.lists[first].append((term, span))
                if all(isinstance(item, Word) for item in term.items):
                    self._loose_words.add(first)  # as in *($Verb is one of [push pull])
            else:
                if isinstance(first, Var) and term.tail == NIL:
                    self._open_lists.append(term)
                self._add(first, span)
            for item in term.items[1:]:
                self._add(item, span)

    def can_give(self, pattern: Term) -> bool:
        if isinstance(pattern, Word):
            return pattern in self.words
        assert isinstance(pattern, List)
        first = pattern.items[0]
        if any(may_unify(pattern, literal) for literal, _ in self.lists.get(first, ())):
            return True
        return first in self._loose_words and any(may_unify(pattern, literal) for literal in self._open_lists)

    def wants_object_in(self, pattern: Term, objects: set[str]) -> bool:
        """Whether it has the name of an object as a word, in a place where lists like it have objects."""
        return isinstance(pattern, List) and any(
            isinstance(item, Word) and item.text in objects and self._is_place_for_objects(pattern, index, objects)
            for index, item in enumerate(pattern.items[1:], 1)
        )

    def _is_place_for_objects(self, pattern: List, index: int, objects: set[str]) -> bool:
        first, form = pattern.items[0], (len(pattern.items), pattern.tail)
        assert isinstance(first, Word)
        given = [each.items[index] for each, _ in self.lists.get(first, ()) if (len(each.items), each.tail) == form]
        taken = [
            (each.items[index], rule)
            for each, parameter, rule in self.patterns[first]
            if isinstance(each, List) and (len(each.items), each.tail) == form
            if parameter in self._flow.taking_objects
        ]
        if pattern.items[index] in given:
            return False
        if any(isinstance(part, Word) and part.text not in objects for part, _ in taken):
            return False
        return any(isinstance(part, Object) for part in given) or any(_is_object(part, rule) for part, rule in taken)


def _is_object(term: Term, rule: Rule) -> bool:
    """Whether a part of a rule's head is an object, or a variable that the rule tests as one."""
    tests = (goal.procedure for goal in rule.body if type(goal) is Call and goal.args == (term,))
    return isinstance(term, Object) or any(
        test.kind is Kind.OBJECT_FLAG or any(isinstance(fact.head[0], Object) for fact in test.rules) for test in tests
    )


def _shape(term: Term, objects: Sequence[str]) -> str:
    """A term as it would stand in a list, without the names of its variables."""
    match term:
        case List(items, tail):
            rest = "" if tail == NIL else " | $"
            return "[" + " ".join(_shape(item, objects) for item in items) + rest + "]"
        case Word(text):
            return text
        case Object(number):
            return "#" + objects[number - 1]
        case Number(value):
            return str(value)
    return "[]" if term == NIL else "$"
