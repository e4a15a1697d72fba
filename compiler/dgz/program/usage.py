"""What a program uses, found by following queries from its entry points."""

from dataclasses import dataclass, field
from typing import Final

from dgz.base.graphs import components
from dgz.program import model, walk
from dgz.program.model import Kind, Predicate

_CHARACTERS_PER_GOAL: Final = 16  # of text, in estimating a size


@dataclass(slots=True)
class Usage:
    features: set[str] = field(default_factory=set)  # built-ins by signature, and the statements that need support
    sizes: dict[Predicate, int] = field(default_factory=dict)  # roughly, in goals
    loops: set[Predicate] = field(default_factory=set)  # on a cycle of last queries, of which some are plain
    looping_queries: set[model.Query] = field(default_factory=set)  # the last queries that are on a cycle of such
    never_searched: set[Predicate] = field(default_factory=set)  # flags known never to be asked for their objects
    collecting: set[Predicate] = field(default_factory=set)  # may run inside (collect words)
    word_givers: set[Predicate] = field(default_factory=set)  # may give words to a collection around it
    object_sets: dict[Predicate, tuple[int, ...]] = field(default_factory=dict)  # predicates that only list objects

    def gives_words(self, body: model.Body) -> bool:
        """Whether a body that runs inside (collect words) may add to the innermost collection by printing."""
        return any(
            isinstance(goal, model.Text | model.Print)
            or (isinstance(goal, model.Query) and goal.predicate in self.word_givers)
            for goal in walk.walk(body)
        )


def find_usage(program: model.Program) -> Usage:
    usage = Usage()
    callees: dict[Predicate, list[Predicate]] = {program.entry: [], program.error_entry: []}
    reached = list(callees)
    collecting: list[Predicate] = []
    for predicate in reached:
        size = len(predicate.rules)
        for rule in predicate.rules:
            for goal in walk.walk(rule.body):
                size += 1
                if isinstance(goal, model.Text):
                    size += len(goal.text) // _CHARACTERS_PER_GOAL
                if isinstance(goal, model.Query):
                    if goal.predicate not in callees:
                        callees[goal.predicate] = []
                        reached.append(goal.predicate)
                    callees[predicate].append(goal.predicate)
                elif feature := _feature(goal):
                    usage.features.add(feature)
                    if feature in ("collect words", "determine object"):
                        inside = walk.walk(walk.bodies(goal)[-1])
                        collecting += (query.predicate for query in inside if isinstance(query, model.Query))
        usage.sizes[predicate] = size
        if (members := _listed_objects(predicate)) is not None:
            usage.object_sets[predicate] = members
    while collecting:
        predicate = collecting.pop()
        if predicate not in usage.collecting:
            usage.collecting.add(predicate)
            collecting += callees[predicate]
    _find_loops(usage, reached)
    _find_word_givers(usage, callees)
    if "determine object" in usage.features:
        usage.features.add("collect words")
    return usage


def _find_word_givers(usage: Usage, callees: dict[Predicate, list[Predicate]]) -> None:
    for component in components(usage.collecting, callees.__getitem__):
        if any(usage.gives_words(rule.body) for predicate in component for rule in predicate.rules):
            usage.word_givers.update(component)


def _find_loops(usage: Usage, predicates: list[Predicate]) -> None:
    last = {each: [query for rule in each.rules for query in walk.last_queries(rule.body)] for each in predicates}
    for component in components(predicates, lambda each: (query.predicate for query in last[each])):
        members = set(component)
        queries = [query for each in component for query in last[each] if query.predicate in members]
        usage.looping_queries.update(queries)
        # With multi-queries alone, the variants for one solution at a time already call each other last.
        if not all(query.multi for query in queries):
            usage.loops |= members


def _feature(goal: model.Goal) -> str:
    match goal:
        case model.Builtin():
            return goal.name
        case model.Area():
            return goal.kind
        case model.Collect(kind="words"):
            return "collect words"
        case model.DetermineObject():
            return "determine object"
        case model.BodyStyle():
            return "body style"
    return ""


def _listed_objects(predicate: Predicate) -> tuple[int, ...] | None:
    if predicate.kind is not Kind.RULES or predicate.arity != 1:
        return None
    heads = [rule.head[0] for rule in predicate.rules if not rule.body]
    members = tuple(dict.fromkeys(head.number for head in heads if isinstance(head, model.Object)))
    return members if len(members) == len(predicate.rules) else None
