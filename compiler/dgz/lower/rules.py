"""Translates one rule, goal by goal.

A goal takes a path and gives back its open ends. They are joined only if another goal follows, so the last goal
of every branch of a rule is a tail call.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import compress
from typing import Final, NamedTuple

from dgz.ir import nodes, primitives, types
from dgz.ir.nodes import Demand
from dgz.ir.operands import Slot
from dgz.language.builtins import IS_ONE_OF
from dgz.lower import dynamic
from dgz.lower.calls import call
from dgz.lower.fixpoint import Variants
from dgz.lower.intrinsics import builtin
from dgz.lower.sections import Section
from dgz.lower.symbolic import DeadEnd, Path, Unknown, Value, instantiate, join, needs_heap_variable
from dgz.lower.unification import require_one_of, unify
from dgz.program import bitsets, model, walk
from dgz.program.model import Body, Goal, Kind, Term
from dgz.tuning import Tuning

MOST_REPETITIONS: Final = 3  # of the rest of a body, once in each branch before it
_SIMPLE: Final = (model.Query, model.Builtin, model.Now, model.Print)


class Later(NamedTuple):
    """What follows a goal: what it does with the goal's solutions, and the variables that it needs, as bits."""

    demand: Demand
    needed: int = 0
    has_work: bool = False  # more of the rule is written after it than (just) or (fail)


Laters = dict[tuple[Body, Later], list[Later]]  # what follows each goal of a body, given what follows the body


class _Variables(dict[int, Unknown]):
    """Those of one rule, each made when it is first met: a section has few of its rule's."""

    mentioned = 0  # the keys, as bits

    def __missing__(self, index: int) -> Unknown:
        self.mentioned |= bitsets.only(index)
        variable = self[index] = Unknown()
        return variable


class RuleTranslator:
    """For the rules of one variant, one at a time. `params` are the values that each head is to be unified with."""

    def __init__(self, variants: Variants, variant: nodes.Variant, params: Sequence[Value], laters: Laters) -> None:
        self._variants = variants
        self._variant = variant
        self._known_laters = laters
        self._params = params
        self._outputs = [param for param in params if isinstance(param, Unknown)]
        self._variables = _Variables()
        self._collecting = variant.predicate in variants.usage.collecting
        self._uses = variants.variable_sets.of
        self._after_rule = Later(variant.demand)

    def translate(self, path: Path, rule: model.Rule) -> None:
        self._variables = _Variables()
        path.code.append(nodes.EnterRule(rule.span, False))
        pairs = list(zip(self._params, map(self._value, rule.head), strict=True))
        if len(pairs) > 1:
            # Tests come before bindings, which a failure would have to undo.
            pairs.sort(key=lambda pair: _rank(path, pair[0]))
        try:
            for param, head in pairs:
                unify(path, param, head)
        except DeadEnd:
            return
        if not isinstance(self._variant.predicate, Section):
            path.code.append(nodes.EnterRule(rule.span, True))
        body = self._variants.sections.body_of(self._variant.predicate, rule)
        for end in self._run(path, body, self._after_rule):
            leave(self._variants, self._variant, end, self._params)

    def _value(self, term: Term) -> Value:
        if type(term) is model.Var:
            return self._variables[term.index]
        return instantiate(term, self._variables, self._variants.constants)

    def _run(self, path: Path, body: Body, later: Later) -> list[Path]:
        """Returns the open ends. If they are forks, `path` stays as it was when they forked."""
        if not body:
            return [path]
        laters = self._laters(body, later) if len(body) > 1 else [later]
        ends = [path]
        for index, goal in enumerate(body):
            if ends[0] is not path or len(ends) > 1:
                unbound = self._open_variables(path, laters[index - 1])
                if _worth_repeating(body[index:], ends, path.tuning) and needs_heap_variable(ends, unbound):
                    return [last for end in ends for last in self._run(end, body[index:], later)]
                join(path, ends, unbound)
            try:
                ends = self._goal(path, goal, laters[index])
            except DeadEnd:
                return []
            if not ends:
                break
        return ends

    def _run_joined(self, path: Path, body: Body, later: Later) -> bool:
        """Leaves `path` at the end of the body, if that can be reached."""
        ends = self._run(path, body, later)
        if ends and ends != [path]:
            join(path, ends, self._open_variables(path, later))
        return bool(ends)

    def _run_to_failure(self, path: Path, body: Body) -> None:
        for end in self._run(path, body, Later(Demand.ALL)):
            end.code.append(nodes.Fail())

    def _laters(self, body: Body, later: Later) -> list[Later]:
        """What follows each goal of a body."""
        key = body, later
        if known := self._known_laters.get(key):
            return known
        laters = self._known_laters[key] = [later]
        for goal in reversed(body[1:]):
            demand = Demand.EACH
            fails, cuts = walk.is_builtin(goal, "fail"), walk.is_builtin(goal, "just")
            if fails:
                demand = Demand.ALL
            elif cuts or (later.demand is Demand.FIRST and walk.surely_succeeds(goal)):
                demand = Demand.FIRST
            is_work = not fails and not cuts
            later = Later(demand, later.needed | self._uses((goal,)), later.has_work or is_work)
            laters.append(later)
        laters.reverse()
        return laters

    def _open_variables(self, path: Path, later: Later) -> list[Unknown]:
        needed = [self._variables[index] for index in walk.indices(later.needed & self._variables.mentioned)]
        return path.leaves(needed + self._outputs)

    def _goal(self, path: Path, goal: Goal, later: Later) -> list[Path]:
        match goal:
            case model.Query() | model.Builtin():
                self._query(path, goal, later.demand if goal.multi else Demand.FIRST, later.has_work)
            case model.Text():
                path.code.append(nodes.Text(goal))
            case model.If():
                return self._if(path, goal, later)
            case model.Or():
                return self._or(path, goal, later)
            case model.Select():
                return self._select(path, goal, later)
            case model.DetermineObject():
                self._determine_object(path, goal, later)
            case model.Now():
                args = [None if arg is None else self._value(arg) for arg in goal.args]
                dynamic.update(self._variants, path, goal.predicate, args, goal.truth)
            case model.Print():
                self._print(path, goal)
            case model.Once():
                return self._at_most_once(path, nodes.Once([]), goal.body, later)
            case model.Area():
                term = goal.destination if goal.height is None else goal.height
                argument = None if term is None else path.dereferenced(self._value(term))
                return self._at_most_once(path, nodes.Area([], goal, argument), goal.body, later)
            case model.Exhaust():
                search = path.fork([])
                self._run_to_failure(search, goal.body)
                path.code.append(nodes.Or([search.code, []]))
            case model.Stoppable():
                attempt = path.fork([])
                path.code.append(nodes.Stoppable(attempt.code))
                self._run(attempt, goal.body, Later(Demand.FIRST))
            case model.Collect():
                unify(path, self._value(goal.into), self._collect(path, goal))
            case model.BodyStyle():
                path.code.append(nodes.BodyStyle(goal))
        return [path]

    def _query(self, path: Path, goal: model.Query | model.Builtin, demand: Demand, has_work: bool) -> None:
        args = list(map(self._value, goal.args))
        if isinstance(goal, model.Builtin):
            builtin(self._variants, path, goal.name, args, demand)
        elif goal.predicate.kind is not Kind.RULES or goal.predicate in self._variants.usage.object_sets:
            dynamic.query(self._variants, path, goal.predicate, args, demand)
        else:
            is_looping = goal in self._variants.usage.looping_queries
            if is_looping and demand is self._variant.demand and demand is not Demand.ALL:
                self._line_up_outputs(path, args)
            call(self._variants, path, goal.predicate, args, demand, has_work=has_work)

    def _line_up_outputs(self, path: Path, args: Sequence[Value]) -> None:
        """A tail call cannot drop or reorder outputs. In a loop, those that would need it go on the heap instead."""
        offered = [value for value in map(path.resolve, args) if isinstance(value, Unknown)]
        wanted = [path.resolve(output) for output in self._outputs]
        reordered = offered != wanted and Counter[Value](offered) == Counter(wanted)
        kept = [] if reordered else path.leaves(wanted)
        for variable in offered:
            if variable not in kept:
                path.raw(variable)

    def _print(self, path: Path, goal: model.Print) -> None:
        operand = path.raw(self._value(goal.value))
        type = path.type_of(operand)
        if self._collecting:
            self._variants.store(None, types.copied(type))
        path.code.append(nodes.Print(operand, type))

    def _at_most_once(self, path: Path, scope: nodes.Once | nodes.Area, body: Body, later: Later) -> list[Path]:
        with path.inside(scope):
            return [path] if self._run_joined(path, body, Later(Demand.FIRST, later.needed)) else []

    def _if(self, path: Path, goal: model.If, later: Later) -> list[Path]:
        chosen = path.fork([])
        condition = chosen.code
        after_condition = Later(Demand.FIRST, later.needed | self._uses(goal.then), has_work=True)
        possible = self._run_joined(chosen, goal.condition, after_condition)
        chosen.code = []
        other = path.fork([])
        path.code.append(nodes.If(condition, chosen.code, other.code))
        ends = self._run(chosen, goal.then, later) if possible else []
        if possible and not condition:
            return ends
        _learn_from_failure(other, condition)
        return ends + self._run(other, goal.otherwise, later)

    def _or(self, path: Path, goal: model.Or, later: Later) -> list[Path]:
        if alternatives := walk.alternatives(goal):
            variable, terms = alternatives
            value = self._value(variable)
            atoms = tuple(map(self._variants.constants.of, terms))
            if len({atom.key for atom in atoms}) == len(atoms) and not path.type_of(value) & types.FREE:
                require_one_of(path, value, atoms)
                return [path]
            if len(atoms) > 2:
                dynamic.each_row(path, [value], [(atom,) for atom in atoms], Demand.EACH)
                return [path]
        forks = [path.fork([]) for _ in goal.branches]
        path.code.append(nodes.Or([fork.code for fork in forks]))
        return self._run_branches(forks, goal.branches, later)

    def _select(self, path: Path, goal: model.Select, later: Later) -> list[Path]:
        forks = [path.fork([]) for _ in goal.branches]
        path.code.append(nodes.Select(goal, [fork.code for fork in forks]))
        return self._run_branches(forks, goal.branches, later)

    def _run_branches(self, forks: list[Path], branches: Sequence[Body], later: Later) -> list[Path]:
        return [end for fork, body in zip(forks, branches, strict=True) for end in self._run(fork, body, later)]

    def _collect(self, path: Path, goal: model.Collect) -> Slot:
        search = path.fork([])
        collect = nodes.Collect(search.code, goal.kind, Slot())
        path.code.append(collect)
        if goal.kind == "words":
            self._run_for_words(search, goal.body)
        else:
            for end in self._run(search, goal.body, Later(Demand.EACH, walk.term_variables(goal.template))):
                value = self._value(goal.template)
                operand = end.dereferenced(value) if goal.kind == "sum" else end.operand(value)
                collect.type |= types.copied(end.type_of(operand))
                end.code += [nodes.Keep(operand, end.type_of(operand)), nodes.Fail()]
        # Inside (collect words), what is printed goes to the innermost collection, of whatever kind.
        if goal.kind == "words" or (self._collecting and self._variants.usage.gives_words(goal.body)):
            collect.type |= self._variants.stored_type(None) | types.WORD | types.NUMBER
        path.types[collect.target] = types.NUMBER if goal.kind == "sum" else types.list_of(collect.type)
        return collect.target

    def _run_for_words(self, path: Path, body: Body) -> None:
        was_collecting, self._collecting = self._collecting, True
        self._run_to_failure(path, body)
        self._collecting = was_collecting

    def _determine_object(self, path: Path, goal: model.DetermineObject, later: Later) -> None:
        rest = Later(Demand.EACH, later.needed | self._uses((goal,)))
        ends = self._generate_candidates(path, goal, rest)
        if not ends:
            raise DeadEnd
        if ends != [path]:
            join(path, ends, self._open_variables(path, rest))
        words = path.raw(self._value(goal.input))
        search = path.fork([])
        path.code.append(nodes.Collect(search.code, "match", Slot(), input=words))
        self._run_for_words(search, goal.words)

    def _generate_candidates(self, path: Path, goal: model.DetermineObject, later: Later) -> list[Path]:
        """Runs the generator, for those objects alone that the word map allows."""
        if goal.word_map.always is None:
            return self._run(path, goal.generator, later)
        words = path.raw(self._value(goal.input))
        narrowed, every = path.fork([]), path.fork([])
        candidates = narrowed.slot(types.list_of(types.OBJECT))
        lookup = nodes.Apply(primitives.LOOK_UP_WORDS, (words,), candidates, word_map=goal.word_map)
        path.code.append(nodes.If([lookup], narrowed.code, every.code))
        try:
            builtin(self._variants, narrowed, IS_ONE_OF, [self._value(goal.object), candidates], Demand.EACH)
        except DeadEnd:
            return self._run(every, goal.generator, later)
        if any(isinstance(inner, model.DetermineObject) for inner in walk.walk(goal.generator)):
            # A copy of the generator for each way would double the code at every level.
            join(path, [narrowed, every], self._open_variables(path, later))
            return self._run(path, goal.generator, later)
        return self._run(narrowed, goal.generator, later) + self._run(every, goal.generator, later)


def leave(variants: Variants, variant: nodes.Variant, path: Path, params: Sequence[Value]) -> None:
    """Ends a path with a solution, and records its types."""
    if variant.demand is Demand.ALL:
        path.code.append(nodes.Fail())
        return
    operands = tuple(map(path.operand, compress(params, variant.is_output))) if variant.output_types else ()
    path.code.append(nodes.Exit(operands))
    variant.succeeds = True
    for index, operand in enumerate(operands):
        variant.output_types[index] |= path.type_of(operand)
    for index, slot in enumerate(variant.params):
        if variant.input_types[index] & types.UNBOUND:
            variant.types_after[index] |= path.known_type(slot)


def _rank(path: Path, param: Value) -> tuple[bool, bool]:
    """Sorts ground inputs first, then other inputs, then outputs."""
    return isinstance(param, Unknown), bool(path.type_of(param) & types.UNBOUND)


def _worth_repeating(rest: Body, ends: list[Path], tuning: Tuning) -> bool:
    few = 1 < len(ends) <= MOST_REPETITIONS and len(rest) <= tuning.most_goals_repeated
    return few and all(isinstance(goal, _SIMPLE) for goal in rest)


def _learn_from_failure(path: Path, condition: nodes.Block) -> None:
    if len(condition) == 1 and isinstance(test := condition[0], nodes.IsKind) and not test.type & types.FREE:
        path.types[test.value] = types.only(path.types[test.value], types.KINDS & ~test.kinds)
