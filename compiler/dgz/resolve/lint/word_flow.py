"""Tells which parameters are always given, and where the words that they are given can come from."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from functools import cached_property

from dgz.language.builtins import BUILTINS
from dgz.program.bitsets import contains
from dgz.program.model import Kind, List, Object, Term, Var, Word
from dgz.program.terms import leaves
from dgz.resolve.draft import Call, Group, Procedure, Prose, Rule, Update, walk

Parameter = tuple[Procedure, int]
_Variable = tuple[Rule, Var]
_Holder = Parameter | _Variable | None  # None stands for a goal that makes words


class WordFlow:
    """It needs the analysis of bindings. It does not tell one query of a predicate from another."""

    def __init__(self, procedures: Iterable[Procedure]) -> None:
        self.owners = {rule: procedure for procedure in procedures for rule in procedure.written_rules}
        self.goals = {rule: [goal for goal in walk(rule.body) if not isinstance(goal, Prose)] for rule in self.owners}
        self._uses: defaultdict[Procedure, list[tuple[Rule, Call | Update]]] = defaultdict(list)
        for rule, goals in self.goals.items():
            for goal in goals:
                if not isinstance(goal, Group):
                    self._uses[goal.procedure].append((rule, goal))
        self.inputs = dict.fromkeys(self._find_inputs())
        # What earlier searches have settled.
        self._with_made_words: set[_Holder] = {None}
        self._with_literals_only: set[_Holder] = set()

    def _find_inputs(self) -> Iterator[Parameter]:
        for procedure, uses in self._uses.items():
            calls = [goal for _, goal in uses if type(goal) is Call and goal.live]
            if calls and procedure.kind is Kind.RULES and not procedure.builtin:
                for position in range(procedure.arity):
                    if not any(_may_bind(call, position) for call in calls):
                        yield procedure, position

    @cached_property
    def taking_objects(self) -> set[Parameter]:
        """The inputs with an object in some rule's list of words, and those that a rule gives the same variable."""
        found = {
            (procedure, position)
            for procedure, position in self.inputs
            if any(_has_word_and_object(rule.head[position]) for rule in procedure.rules)
        }
        variables = {(rule, goal.args[position]) for each, position in found for rule, goal in self._uses[each]}
        for rule, variable in variables:
            if isinstance(variable, Var):
                for call in self.goals[rule]:
                    if type(call) is Call and variable in call.args:
                        found.add((call.procedure, call.args.index(variable)))
        return found & self.inputs.keys()

    def gets_made_words(self, parameter: Parameter) -> bool:
        """Whether it may be given words that are typed, joined, split or collected."""
        reached_from: dict[_Holder, _Holder] = {parameter: parameter}
        pending: deque[_Holder] = deque([parameter])
        while pending:
            holder = pending.popleft()
            if holder in self._with_made_words:
                while holder != parameter:
                    holder = reached_from[holder]
                    self._with_made_words.add(holder)
                return True
            if holder not in self._with_literals_only:
                for source in self._sources(holder):
                    if source not in reached_from:
                        reached_from[source] = holder
                        pending.append(source)
        self._with_literals_only.update(reached_from)
        return False

    def _sources(self, holder: _Holder) -> Iterator[_Holder]:
        match holder:
            case Rule() as rule, Var() as variable:
                yield from self._sources_of_variable(rule, variable)
            case Procedure() as procedure, int(position):
                for rule, goal in self._uses[procedure]:
                    yield from _variables(rule, [goal.args[position]])
                if holder not in self.inputs:
                    for rule in procedure.rules:
                        yield from _variables(rule, [rule.head[position]])

    def _sources_of_variable(self, rule: Rule, variable: Var) -> Iterator[_Holder]:
        for position, term in enumerate(rule.head):
            if variable in leaves(term):
                yield self.owners[rule], position
        for goal in self.goals[rule]:
            for position, argument in enumerate(goal.args):
                if variable not in leaves(argument):
                    continue
                if type(goal) is Group:
                    yield from [None] if goal.kind == "collect words" else _variables(rule, goal.args)
                elif type(goal) is Call and _may_bind(goal, position):
                    yield from _sources_of_result(rule, goal, position)


def _sources_of_result(rule: Rule, call: Call, position: int) -> Iterable[_Holder]:
    procedure = call.procedure
    if not procedure.builtin or procedure.rules:
        return [(procedure, position)]
    if BUILTINS[procedure.name].yields in ("word", "words"):
        return [None]
    return _variables(rule, call.args)


def _may_bind(call: Call, position: int) -> bool:
    return isinstance(call.args[position], Var | List) and contains(call.unbound, position)


def _has_word_and_object(term: Term) -> bool:
    if not isinstance(term, List):
        return False
    return isinstance(term.items[0], Word) and any(isinstance(item, Object) for item in term.items)


def _variables(rule: Rule, terms: Iterable[Term | None]) -> list[_Variable]:
    return [(rule, leaf) for term in terms for leaf in leaves(term) if isinstance(leaf, Var)]
