"""A resolved program as text, for `--dump program`. It reads like Dialog, with a goal on each line."""

from collections.abc import Iterable, Iterator, Sequence
from typing import assert_never

from dgz.program import model
from dgz.program.model import Body, Goal, Kind, Predicate, Program, Rule, Term
from dgz.syntax.dump import dictionary_word, indented, joined, phrase, quoted


def dump(program: Program, only: str | None = None) -> str:
    """`only` is a signature, such as "descr $". The result is "" if the program has no such predicate."""
    chosen = [predicate for predicate in program.predicates if only in (None, predicate.name)]
    sections = [joined(_predicate(predicate, program.objects)) for predicate in chosen]
    if only is None:
        sections.insert(0, joined(_tables(program)))
    return "\n".join(sections)


def _tables(program: Program) -> Iterator[str]:
    yield f"target: {program.target.name}"
    yield " ".join(["objects:", *(f"#{name}" for name in program.objects)])
    yield " ".join(["dictionary:", *map(dictionary_word, program.dictionary)])
    for style in program.styles:
        yield " ".join([f"style @{style.name}:", *(f"{name}: {value};" for name, value in style.written)])
    for number, resource in enumerate(program.resources):
        yield f"resource {number}: {resource.location} {quoted(resource.alt_text)}"


def _predicate(predicate: Predicate, objects: Sequence[str]) -> Iterator[str]:
    yield f"%% ({predicate.name}): {predicate.kind.value}"
    if predicate.kind is not Kind.RULES:
        for args in predicate.initial:
            yield _Writer(objects, []).phrase(predicate.name, args)
    for rule in predicate.rules:
        yield from _Writer(objects, rule.variables).rule(predicate.name, rule)


class _Writer:
    """Writes the terms and goals of one rule. A variable that the author did not name is `$` and its index."""

    def __init__(self, objects: Sequence[str], variables: Sequence[str]) -> None:
        self._objects = objects
        self._variables = variables

    def rule(self, name: str, rule: Rule) -> Iterator[str]:
        yield f"{self.phrase(name, rule.head)}  %% {rule.span.path}:{rule.span.line}"
        yield from self._inner(rule.body)

    def phrase(self, name: str, args: Iterable[Term | None]) -> str:
        return phrase(name, map(self._term, args))

    def _term(self, term: Term | None) -> str:
        match term:
            case None:
                return "$"
            case model.Var():
                return f"${self._variables[term.index] or term.index}"
            case model.Number():
                return str(term.value)
            case model.Object():
                return f"#{self._objects[term.number - 1]}"
            case model.Word():
                return dictionary_word(term.text)
            case model.Nil():
                return "[]"
            case model.List():
                tail = "" if term.tail == model.NIL else f" | {self._term(term.tail)}"
                return "[" + " ".join(map(self._term, term.items)) + tail + "]"
            case _:
                assert_never(term)

    def _inner(self, body: Body) -> Iterator[str]:
        return indented(line for goal in body for line in self._goal(goal))

    def _enclosed(self, opener: str, bodies: Sequence[Body], closer: str) -> Iterator[str]:
        """Several bodies are alternatives."""
        for index, body in enumerate(bodies):
            yield opener if index == 0 else "(or)"
            yield from self._inner(body)
        yield closer

    def _goal(self, goal: Goal) -> Iterable[str]:
        match goal:
            case model.Text():
                return [quoted(goal.text)]
            case model.Print():
                return [self._term(goal.value)]
            case model.Query() | model.Builtin():
                name = goal.name if isinstance(goal, model.Builtin) else goal.predicate.name
                query = self.phrase(name, goal.args)
                return [f"*{query}" if goal.multi else query]
            case model.Now():
                fact = self.phrase(goal.predicate.name, goal.args)
                return [f"(now) {fact}" if goal.truth else f"(now) ~{fact}"]
            case model.Or():
                return self._enclosed("{", goal.branches, "}")
            case model.If():
                return self._if(goal)
            case model.Once():
                return self._enclosed("(at most once) {", [goal.body], "}")
            case model.Exhaust():
                return self._enclosed("(exhaust) {", [goal.body], "}")
            case model.Stoppable():
                return self._enclosed("(stoppable) {", [goal.body], "}")
            case model.Collect():
                keyword = {"values": "collect $", "words": "collect words", "sum": "accumulate $"}[goal.kind]
                opener, closer = self.phrase(keyword, [goal.template]), self.phrase("into $", [goal.into])
                return self._enclosed(opener, [goal.body], closer)
            case model.DetermineObject():
                return self._determine_object(goal)
            case model.Select():
                return self._enclosed("(select)", goal.branches, f"({goal.form})")
            case model.Area():
                return self._enclosed(self._area_keyword(goal) + " {", [goal.body], "}")
            case model.BodyStyle():
                return [f"(body style @{goal.style.name})" if goal.style else "(reset body style)"]
            case _:
                assert_never(goal)

    def _if(self, goal: model.If) -> Iterator[str]:
        if goal.is_negation:
            yield from self._enclosed("~{", [goal.condition], "}")
            return
        yield "(if)"
        yield from self._inner(goal.condition)
        yield "(then)"
        yield from self._inner(goal.then)
        if goal.otherwise:
            yield "(else)"
            yield from self._inner(goal.otherwise)
        yield "(endif)"

    def _determine_object(self, goal: model.DetermineObject) -> Iterator[str]:
        yield self.phrase("determine object $", [goal.object])
        yield from self._inner(goal.generator)
        yield from self._enclosed("(from words)", [goal.words], self.phrase("matching all of $", [goal.input]))

    def _area_keyword(self, area: model.Area) -> str:
        words: list[str] = [area.kind]
        if area.style:
            words.append(f"@{area.style.name}")
        if area.height is not None:
            words += ["with height", self._term(area.height)]
        if area.destination is not None:
            words.append(self._term(area.destination))
        return "(" + " ".join(words) + ")"
