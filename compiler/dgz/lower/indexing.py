"""Chooses between the rules of a predicate without trying each in turn.

A run of consecutive rules that all test the same part of the arguments becomes one switch on that part, and so on
within each case. Any argument serves, to any depth. Each rule then unifies its whole head as usual, and the tests
whose outcome the path already knows fall away.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import groupby
from typing import Final, NamedTuple

from dgz.ir import nodes, types
from dgz.ir.nodes import HEAD, TAIL, Demand, Variant
from dgz.ir.operands import Constant, Constants, Slot
from dgz.lower import fact_tables
from dgz.lower.dynamic import each_row
from dgz.lower.fixpoint import Variants
from dgz.lower.rules import Laters, RuleTranslator, leave
from dgz.lower.symbolic import DeadEnd, Path, Unknown, Value
from dgz.lower.unification import as_pair, learn_one_of
from dgz.program import model, walk

Position = tuple[int, ...]  # an argument, then HEAD or TAIL for each step into it
Key = Constant | None  # None: any pair

DEEPEST_POSITION: Final = 12
MOST_GOALS_COPIED: Final = 2  # a rule with alternatives in its head may be put in several cases
FEWEST_ROWS: Final = 3


@dataclass(eq=False, slots=True)
class Row:
    """A rule, with the keys that it accepts at each position that it tests."""

    rule: model.Rule
    tests: dict[Position, tuple[Key, ...]] = field(default_factory=dict)
    guards: set[Position] = field(default_factory=set)  # tests that hold only for bound values
    guarding_goals: int = 0  # how many of them come from the start of the body
    is_fact: bool = False  # and may go in a table
    is_small: bool = False  # enough to be put in several cases


@dataclass(eq=False, slots=True)
class Case:
    keys: list[Key]
    rows: list[Row]


class _Run(NamedTuple):
    """Consecutive rows that can share a switch on a position."""

    is_bound: bool
    length: int
    position: Position


class Indexer:
    def __init__(self) -> None:
        self._rows: dict[model.Predicate, list[Row]] = {}
        self._laters: Laters = {}

    def translate(self, variants: Variants, variant: Variant) -> None:
        predicate = variant.predicate
        if predicate not in self._rows:
            self._rows[predicate] = [
                _row(rule, variants.constants) if variants.optimise else Row(rule) for rule in predicate.rules
            ]
        variant.body = []
        path = Path(variants.constants, variants.tuning, variant.body)
        variant.params = [path.slot(type) for type in variant.input_types]
        slots = iter(variant.params)
        params: list[Value] = [Unknown() if output else next(slots) for output in variant.is_output]
        untested: list[Position] = [(index,) for index, output in enumerate(variant.is_output) if not output]
        _DecisionTree(variants, variant, params, self._laters).alternatives(path, self._rows[predicate], untested)


class _DecisionTree:
    def __init__(self, variants: Variants, variant: Variant, params: list[Value], laters: Laters) -> None:
        self._variants = variants
        self._variant = variant
        self._params = params
        self._tuning = variants.tuning
        self._rules = RuleTranslator(variants, variant, params, laters)
        self._copies_left = self._tuning.most_rule_copies * len(variant.predicate.rules)

    def alternatives(self, path: Path, rows: list[Row], untested: list[Position]) -> None:
        """`untested` are the parts of the arguments that are known to exist, but have not been switched on.

        Afterwards only the code of the path is of use.
        """
        if len(rows) == 1:
            self._only_rule(path, rows[0].rule)
            return
        branches: list[nodes.Block] = []
        in_turn_until: dict[Position, int] = {}  # the rows that have been found not to be worth a switch there
        start = 0
        while start < len(rows):
            branch = path.fork([])
            start += self._group(branch, rows, start, untested, in_turn_until)
            if not _merely_fails(branch.code):
                branches.append(branch.code)
                if self._hides_later_rules(branch.code):
                    break
        if not branches:
            path.code.append(nodes.Fail())
        elif len(branches) == 1:
            path.code += branches[0]
        else:
            path.code.append(nodes.Or(branches))

    def _only_rule(self, path: Path, rule: model.Rule) -> None:
        """With nothing to choose between, the path need not fork."""
        start = len(path.code)
        self._rules.translate(path, rule)
        if _merely_fails(path.code[start:]):
            path.code[start:] = [nodes.Fail()]

    def _group(
        self, path: Path, rows: list[Row], start: int, untested: list[Position], in_turn_until: dict[Position, int]
    ) -> int:
        """Translates as many rows as can be handled together, and says how many those were."""
        run = self._best_run(path, rows, start, untested, in_turn_until)
        facts = 0 if run else self._count_facts(rows, start)
        length = 1
        try:
            if run:
                length = run.length
                switch = self._switch if run.is_bound else self._switch_or_bind
                rest = [other for other in untested if other != run.position]
                switch(path, rows[start : start + length], run.position, rest)
            elif facts >= FEWEST_ROWS:
                length = facts
                self._table(path, rows[start : start + length])
            else:
                self._rules.translate(path, rows[start].rule)
        except DeadEnd:
            pass
        return length

    def _best_run(
        self, path: Path, rows: list[Row], start: int, untested: list[Position], in_turn_until: dict[Position, int]
    ) -> _Run | None:
        """Prefers a position that is surely bound, and then the one that serves the most rows."""
        runs = []
        may_bind = self._variants.constants.uses_tables  # the keys to bind in turn are in one
        for position in untested:
            if position not in rows[start].tests or start < in_turn_until.get(position, 0):
                continue
            bound = not self._type_at(path, position) & types.FREE
            if not bound and not may_bind:
                continue
            run = rows[start : start + _run_length(rows, start, position, bound, self._copies_left > 0)]
            if len(run) > 1 and (bound or _worth_binding(run, position, self._tuning.fewest_turns)):
                runs.append(_Run(bound, len(run), position))
            else:
                in_turn_until[position] = start + _before_last_pairs(run, position)
        return max(runs, key=lambda each: (each.is_bound, each.length)) if runs else None

    def _count_facts(self, rows: list[Row], start: int) -> int:
        end = start
        while end < len(rows) and rows[end].is_fact and self._variant.demand is Demand.EACH:
            end += 1
        return end - start

    def _table(self, path: Path, rows: list[Row]) -> None:
        constants = self._variants.constants
        table = [tuple(map(constants.of, row.rule.head)) for row in rows]
        # A column that a switch has settled needs no room in the table.
        columns = [
            index
            for index, param in enumerate(self._params)
            if any(row[index] is not path.resolve(param) for row in table)
        ]
        values = [self._params[index] for index in columns]
        each_row(path, values, [tuple(row[index] for index in columns) for row in table], Demand.EACH)
        leave(self._variants, self._variant, path, self._params)

    def _switch(self, path: Path, rows: list[Row], position: Position, untested: list[Position]) -> None:
        value = path.dereferenced(self._value_at(path, position))
        if not isinstance(value, Slot):
            self.alternatives(path, rows, untested)
            return
        cases = _cases(rows, position)
        self._copies_left -= sum(len(case.rows) for case in cases) - len(rows)
        is_argument = len(position) == 1
        if is_argument and len(rows) >= self._tuning.fewest_facts_searched and self._variants.constants.uses_tables:
            path, cases = self._search_facts(path, value, position[0], cases)
        for branch, case in self._open_cases(path, value, cases):
            self.alternatives(branch, case.rows, _deeper(untested, position, case))

    def _search_facts(self, path: Path, value: Slot, index: int, cases: list[Case]) -> tuple[Path, list[Case]]:
        """Puts the cases that hold only facts in a table. Returns the others, and the path on which they go."""
        outputs = [param for param in self._params if isinstance(param, Unknown)]
        if not outputs or self._variant.demand is Demand.ALL or any(case.keys == [None] for case in cases):
            return path, cases
        table: list[tuple[Constant, fact_tables.Cells]] = []
        others = []
        for case in cases:
            rows = case.rows[:1] if self._variant.demand is Demand.FIRST else case.rows
            cells = [fact_tables.cells_of(row.rule, index, self._params, self._variants.constants) for row in rows]
            if None in cells:
                others.append(case)
            else:
                table += ((key, each) for key in case.keys for each in cells if key and each)
        if len(table) < self._tuning.fewest_facts_searched:
            return path, cases
        keys = tuple(key for case in cases for key in case.keys if key)
        compared = path.stem(value) if any(key.type == types.WORD for key in keys) else value
        searched, rest = path, path
        if others:
            searched, rest = path.fork([]), path.fork([])
            test = nodes.OneOf(compared, tuple(key for case in others for key in case.keys if key))
            path.code.append(nodes.If([test], rest.code, searched.code))
        fact_tables.search(searched, compared, table, outputs)
        leave(self._variants, self._variant, searched, self._params)
        if not others:
            raise DeadEnd
        return rest, others

    def _switch_or_bind(self, path: Path, rows: list[Row], position: Position, untested: list[Position]) -> None:
        """For a value that may be unbound. It then takes each key in turn, and the rules keep their order."""
        source = path.raw(self._value_at(path, position))
        assert isinstance(source, Slot)
        turns = [(key, list(run)) for key, run in groupby(rows, lambda row: row.tests[position][0])]
        if len(turns) == 1:
            as_pair(path, source)
            self.alternatives(path, rows, [*untested, (*position, HEAD), (*position, TAIL)])
            return
        value = path.bindings[source] = path.slot(types.KINDS | types.CONTENTS)
        turn = Slot()
        path.code.append(nodes.EachIfUnbound(value, turn, source, [key for key, _ in turns]))
        runs_of: dict[Key, list[tuple[int, list[Row]]]] = {}
        for number, (key, run) in enumerate(turns, 1):
            runs_of.setdefault(key, []).append((number, run))
        for branch, case in self._open_cases(path, value, [Case([key], []) for key in runs_of]):
            runs = runs_of[case.keys[0]]
            forks = [branch]
            if len(runs) > 1:
                forks = [branch.fork([nodes.OnTurn(turn, number)]) for number, _ in runs]
                branch.code.append(nodes.Or([fork.code for fork in forks]))
            for fork, (_, run) in zip(forks, runs, strict=True):
                self.alternatives(fork, run, _deeper(untested, position, case))

    def _open_cases(self, path: Path, value: Slot, cases: list[Case]) -> list[tuple[Path, Case]]:
        """Emits a switch, and gives the path into each case that the value's type allows."""
        type = path.types[value]
        possible = types.unifiable(type)
        for case in cases:
            case.keys = [key for key in case.keys if possible & (types.PAIR if key is None else key.type)]
        cases = [case for case in cases if case.keys]
        if not cases:
            raise path.end()
        if [case.keys for case in cases] == [[None]]:
            path.require(value, types.PAIR)
            return [(path, cases[0])]
        has_word = any(key and key.type == types.WORD for case in cases for key in case.keys)
        compared = path.stem(value) if has_word else value
        switch = nodes.Switch(compared, path.types[compared], [], None)
        path.code.append(switch)
        opened = []
        for case in cases:
            branch = path.fork([])
            atoms = tuple(key for key in case.keys if key is not None)
            if atoms:
                switch.cases.append((atoms, branch.code))
                learn_one_of(branch, value, atoms)
            else:
                switch.pair = branch.code
                branch.types[value] = types.only(type, types.PAIR)
            opened.append((branch, case))
        return opened

    def _value_at(self, path: Path, position: Position) -> Value:
        value = self._params[position[0]]
        for part in position[1:]:
            pair = path.resolve(value)
            assert isinstance(pair, Slot)
            value = path.part(pair, part)
        return value

    def _type_at(self, path: Path, position: Position) -> types.Type:
        if len(position) == 1:
            return path.type_of(self._params[position[0]])
        pair = self._type_at(path, position[:-1]) & ~types.FREE
        return types.tail(pair) if position[-1] == TAIL else types.element(pair)

    def _hides_later_rules(self, code: nodes.Block) -> bool:
        for node in code:
            if type(node) not in _HARMLESS:
                return self._variant.demand is Demand.FIRST if type(node) is nodes.Exit else type(node) is nodes.Just
        return False


_HARMLESS: Final = {nodes.EnterRule, nodes.Load, nodes.Deref, nodes.MakePair, nodes.MakeVariable, nodes.Text}
_PURE: Final = {nodes.EnterRule, nodes.Load, nodes.Deref, nodes.Stem, nodes.IsKind, nodes.OneOf, nodes.Same, nodes.Fail}


def _merely_fails(code: nodes.Block) -> bool:
    if not _PURE.issuperset(map(type, code)):
        return False
    return not any(isinstance(node, nodes.EnterRule) and node.matched for node in code)


def _deeper(untested: list[Position], position: Position, case: Case) -> list[Position]:
    return [*untested, (*position, HEAD), (*position, TAIL)] if case.keys == [None] else untested


def _row(rule: model.Rule, constants: Constants) -> Row:
    is_ground_fact = not rule.body and not walk.terms_variables(rule.head)
    row = Row(rule, is_fact=is_ground_fact and constants.uses_tables)
    places: dict[model.Var, Position] = {}
    pending: list[tuple[Position, model.Term]] = [((index,), term) for index, term in enumerate(rule.head)]
    for position, term in pending:
        if isinstance(term, model.Var):
            places.setdefault(term, position)
        elif not isinstance(term, model.List):
            atom = constants.atom(term)
            row.tests[position] = (atom.key,)
            if atom.ending:
                row.guards.add(position)
        elif len(position) < DEEPEST_POSITION:
            row.tests[position] = (None,)
            tail = model.List(term.items[1:], term.tail) if len(term.items) > 1 else term.tail
            pending += [((*position, HEAD), term.items[0]), ((*position, TAIL), tail)]
    for goal in rule.body:
        alternatives = walk.alternatives(goal)
        if alternatives is None:
            break
        variable, atoms = alternatives
        if variable in places:
            position = places.pop(variable)
            row.tests[position] = tuple(dict.fromkeys(constants.of(atom).key for atom in atoms))
            row.guards.add(position)
            row.guarding_goals += 1
    row.is_small = _is_small(rule.body[row.guarding_goals :])
    return row


def _run_length(rows: list[Row], start: int, position: Position, bound: bool, may_copy: bool) -> int:
    """How many rows in a row can share a switch, without copying a large one into several cases."""
    rows_of: dict[Key, Row] = {}  # for each key, a row that all cases with that key must hold
    for end in range(start, len(rows)):
        row = rows[end]
        keys = row.tests.get(position)
        if keys is None or (position in row.guards and not bound):
            return end - start
        compared = set()
        for key in keys:
            other = rows_of.get(key)
            if other is not None and other not in compared and (theirs := other.tests[position]) != keys:
                compared.add(other)
                # A row is copied if it has a key that the other lacks.
                for copied, left_over in ((other, set(theirs) - set(keys)), (row, set(keys) - set(theirs))):
                    if left_over and not (may_copy and copied.is_small):
                        return end - start
        for key in keys:
            if key not in rows_of or not row.is_small:
                rows_of[key] = row
    return len(rows) - start


def _is_small(body: model.Body) -> bool:
    return len(body) <= MOST_GOALS_COPIED and {model.Query, model.Builtin}.issuperset(map(type, body))


def _worth_binding(rows: list[Row], position: Position, fewest_turns: int) -> bool:
    keys = [key for key, _ in groupby(row.tests[position] for row in rows)]
    return len(keys) >= fewest_turns or keys == [(None,)]


def _before_last_pairs(rows: list[Row], position: Position) -> int:
    """How many rows come before those at the end that all want a pair, which may be worth binding by themselves."""
    return max((count for count, row in enumerate(rows, 1) if row.tests[position] != (None,)), default=0)


def _cases(rows: list[Row], position: Position) -> list[Case]:
    """Keys that lead to the same rows share a case."""
    rows_of: dict[Key, list[Row]] = {}
    for row in rows:
        for key in row.tests[position]:
            rows_of.setdefault(key, []).append(row)
    cases: dict[tuple[Row, ...], Case] = {}
    for key, its_rows in rows_of.items():
        cases.setdefault(tuple(its_rows), Case([], its_rows)).keys.append(key)
    return list(cases.values())
