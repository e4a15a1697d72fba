"""Generates well-formed Dialog programs.

A predicate queries only earlier ones, except that a recursive one passes on a smaller number or the tail of a list.
So a program ends unless it happens to build a cyclic term or to search a partial list; such runs are not counted.
Each program uses its own random selection of the kinds of statement, which brings rare pairs together more often.
"""

from dataclasses import replace
from random import Random

from tests.fuzz.drills import drill
from tests.fuzz.edits import with_edits
from tests.fuzz.goals import KINDS, Body, Predicate, World
from tests.fuzz.interaction import typed_line, unavailable
from tests.fuzz.pipelines import pipeline
from tests.fuzz.shapes import shape
from tests.fuzz.terms import (
    ANY,
    ATOMS,
    CLOSURE,
    HOLDERS,
    ITEMS,
    NUMBER,
    OBJECT,
    SAME_STEMS,
    SHORT_WORDS,
    TYPES,
    WORD,
    WORDS,
    ListOf,
    Scope,
    text,
)
from tests.fuzz.tree import SERIAL, Block, Node, Program, braces, goal, list_of, name, query, rule

SHARE_OF_SHAPES = 0.35
SHARE_OF_DRILLS = 0.25  # of the rest
DEEP = 150  # levels of recursion that the Z-machine's stack could not hold

MOST_IN_STORY = 100


def generate(seed, setting):
    """The program of this seed, with its neutral edits."""
    random = Random(seed)
    rules = with_edits(Writer(random, setting).rules_of_program(), random)
    return Program(rules, seed % MOST_IN_STORY, tuple(typed_line(random) for _ in range(4)))


class Writer:
    def __init__(self, random, setting):
        self.random = random
        self.setting = setting
        self.wildness = random.choice([0, 0.02, 0.05, 0.1, 0.25])
        self.words = WORDS + SAME_STEMS * (random.random() < 0.1)
        self.chance = self.scope().chance
        share = random.choice([0.25, 0.5, 0.8])
        kinds = {kind: KINDS[kind] for kind in KINDS if kind in ("query", "unify") or self.chance(share)}
        kinds = {kind: weight for kind, weight in kinds.items() if kind not in unavailable(setting)}
        self.types = [random.choice(TYPES) for _ in range(random.randint(2, 4))]
        stored_types = [random.choice([*self.types, ANY]) for _ in range(2)]
        self.world = World(kinds, [], *stored_types, set(), self.chance(0.3), setting)

    def scope(self):
        return Scope(self.random, self.wildness, words=self.words)

    def rules_of_program(self):
        if self.chance(SHARE_OF_SHAPES):
            return shape(self.random, self.setting)
        if self.chance(SHARE_OF_DRILLS):
            return drill(self.random, self.setting)
        rules = []
        for _ in range(self.random.choice([1, 1, 1, 1, 1, 2, 2, 2, 3, 4])):
            rules += self.random.choice([self.facts, self.grammar, self.pipeline, *[self.rules, self.recursion] * 2])()
            if self.chance(0.12):
                rules += self.access()
        entry = self.entry()
        return [*self.declarations(), *rules, entry]

    def access(self):
        """An access predicate for the latest one: with a constant case, and perhaps negated or with more to do."""
        target = self.world.predicates[-1]
        alias = replace(target, name=f"{target.name}-access")
        rules = []
        if target.types and target.types[-1] in ATOMS:
            others = [f"$A{index}" for index in range(len(target.types) - 1)]
            rules.append(
                Node((query(alias.name, *others, self.scope().atom(target.types[-1]), prefix="@"), "(always)"))
            )
        arguments = [f"$A{index}" for index in range(len(target.types))]
        body = [query(target.name, *arguments, prefix=self.random.choice(["", "*", "*", "~"]))]
        if arguments and self.chance(0.4):
            body.append(query("$Copy", "=", list_of(arguments[-1:])))
        self.world.predicates.append(alias)
        return [*rules, Node((query(alias.name, *arguments, prefix="@"), Block(tuple(body))))]

    def signature(self, arity, suffix=""):
        types = [self.random.choice(self.types) for _ in range(arity)]
        inputs = [self.chance(0.55) for _ in types]
        return Predicate(f"{name('p')}-{len(self.world.predicates)}{suffix}", types, inputs)

    def arity(self, least=0):
        return (
            self.random.randint(6, 11)
            if self.chance(0.06)
            else max(least, self.random.choice([0, 1, 1, 2, 2, 2, 3, 4]))
        )

    def slashes(self, scope, type_):
        return text("/".join(str(scope.atom(type_)) for _ in range(self.random.randint(2, 3))))

    def pipeline(self):
        rules, predicate = pipeline(self.random, f"list-{len(self.world.predicates)}-of-", self.setting.makes_words)
        self.world.predicates.append(predicate)
        return rules

    def facts(self):
        predicate = self.signature(self.random.choice([1, 1, 2, 2, 3]))
        rules = []
        for _ in range(self.random.randint(8, 24) if self.chance(0.2) else self.random.randint(2, 6)):
            scope = self.scope()
            arguments = [
                self.slashes(scope, type_) if type_ in ATOMS and self.chance(0.08) else scope.value(type_)
                for type_ in predicate.types
            ]
            if isinstance(predicate.types[-1], ListOf) and self.chance(0.15):
                arguments[-1] = list_of([scope.value(predicate.types[-1].element), text("$")])
            rules.append(rule(query(predicate.name, *arguments, prefix="~" if self.chance(0.04) else "")))
            if not any(mark in str(argument) for argument in arguments for mark in "$/"):
                predicate.rows.append(arguments)
        self.world.predicates.append(predicate)
        return rules

    def grammar(self):
        """Many rules whose heads are lists that begin alike, as a parser's are."""
        predicate = self.signature(self.random.randint(1, 3))
        at = self.random.randrange(len(predicate.types))
        predicate.types[at], predicate.inputs[at] = ListOf(ANY), True
        atoms = [self.scope().atom(self.random.choice([WORD, WORD, ANY])) for _ in range(3)]
        rules = []
        for _ in range(self.random.randint(3, 9)):
            body = Body(self.world, self.scope())
            scope, sentence = body.scope, self.random.choices(atoms, k=self.random.randrange(4))
            items = [self.loosened(scope, atom, atoms) for atom in sentence]
            tail = scope.pattern(ListOf(ANY)) if items and self.chance(0.3) else None
            goals = [query("just")] * self.chance(0.15) + [body.mark()] * self.chance(0.5)
            goals += body.goals(int(self.chance(0.3))) + [query("fail")] * self.chance(0.1)
            rules.append(self.clause(predicate, body, {at: list_of(items, tail)}, goals.copy))
            row = [self.scope().constant(type_) for type_ in predicate.types]
            sentence += self.random.choices(atoms, k=self.chance(0.2))
            items = [text("$") if self.chance(0.1) else atom for atom in sentence]
            row[at] = list_of(items, text("$") if items and self.chance(0.1) else None)
            predicate.rows.append(row)
        self.world.predicates.append(predicate)
        return rules

    def loosened(self, scope, atom, atoms):
        form = self.random.randrange(10)
        if form < 2 and "[" not in (slashes := "/".join(map(str, dict.fromkeys([atom, *atoms[:2]])))):
            return text(slashes)
        return scope.pattern(ANY) if form < 4 else list_of([atom]) if form == 4 else atom

    def rules(self):
        predicate = self.signature(self.arity())
        if "closure" in self.world.kinds and self.chance(0.4):
            predicate.types.append(CLOSURE)
            predicate.inputs.append(True)
        pure = self.chance(0.4)
        rules = []
        for _ in range(self.random.randint(1, 3)):
            body = Body(self.world, self.scope(), pure)
            size = self.random.randint(0, 3)
            rules.append(self.clause(predicate, body, {}, lambda body=body, size=size: self.statements(body, size)))
        if self.chance(0.4):
            rules.append(self.clause(predicate, Body(self.world, self.scope()), {}, list))
        self.world.predicates.append(predicate)
        return rules

    def statements(self, body, size):
        if not self.chance(0.04):
            return body.goals(size)
        # More variables than a routine has locals, all live across the other statements.
        scope = body.scope
        goals, names = [], []
        for _ in range(self.random.randint(12, 20)):
            value = scope.value(NUMBER)
            names.append(scope.fresh(NUMBER))
            goals.append(query(value, "plus", scope.atom(NUMBER), "into", names[-1]))
        return [*goals, *body.goals(size), goal(list_of(names))]

    def clause(self, predicate, body, head, make_goals):
        """A rule whose inputs are patterns, and whose outputs are built from what its statements bind.

        `head` has the parameters that the caller chooses, by position; make_goals may still change them.
        """
        scope = body.scope
        negated = not head and self.chance(0.04)
        outputs = [index for index, is_input in enumerate(predicate.inputs) if not is_input and index not in head]
        for index, type_ in enumerate(predicate.types):
            if index not in head and index not in outputs:
                head[index] = self.parameter(scope, type_)
        for index in outputs:
            if self.chance(0.3):
                head[index] = scope.fresh(predicate.types[index], bound=False)
        goals = make_goals()
        for index in outputs:
            if index not in head:
                head[index] = scope.value(predicate.types[index])
            elif str(head[index]) not in scope.bound and not scope.wild():
                goals.append(query(head[index], "=", scope.value(predicate.types[index])))
        predicate.stops |= body.stops
        arguments = (head[index] for index in range(len(head)))
        return rule(query(predicate.name, *arguments, prefix="~" if negated else ""), goals)

    def parameter(self, scope, type_):
        if type_ == CLOSURE:
            return scope.fresh(CLOSURE)
        if self.chance(0.2):
            return self.slashes(scope, type_) if type_ in ATOMS and self.chance(0.4) else scope.value(type_)
        return scope.pattern(type_)

    def recursion(self):
        first = self.signature(self.arity(least=2))
        deep = self.chance(0.15)
        lists = [type_ for type_ in self.types if isinstance(type_, ListOf)] or [ListOf(NUMBER)]
        first.types[0] = NUMBER if deep or self.chance(0.4) else self.random.choice(lists)
        first.inputs[0] = True
        if self.chance(0.6):
            first.types[-1], first.inputs[-1] = self.random.choice(lists), False
        first.counts = DEEP if deep else 4
        group = [first]
        for letter in self.random.choice(["", "", "", "", "", "b", "b", "bc"]):
            group.append(Predicate(first.name + letter, first.types, first.inputs, first.counts))
        pure = deep or self.chance(0.5)
        rules = []
        for predicate, callee in zip(group, [*group[1:], first], strict=True):
            own = [self.step(predicate, callee, pure) for _ in range(1 if deep else self.random.randint(1, 2))]
            body = Body(self.world, self.scope(), pure)
            end = text("0" if first.types[0] == NUMBER else "[]") if deep or self.chance(0.85) else text("$")
            size = int(self.chance(0.3))
            base = self.clause(predicate, body, {0: end}, lambda body=body, size=size: body.goals(size))
            own.insert(0 if self.chance(0.6) else len(own), base)
            rules += own
        for predicate in group:
            predicate.stops = any(each.stops for each in group)
        self.world.predicates.append(first)
        return rules

    def step(self, predicate, callee, pure):
        """A rule that recurses: in tail position, modulo cons, or with statements after the query."""
        body = Body(self.world, self.scope(), pure)
        scope = body.scope
        body.depth = 2 if predicate.counts == DEEP else 1
        driver = predicate.types[0]
        rest = text("$Rest")
        if driver == NUMBER:
            head = {0: scope.fresh(NUMBER)}
            before = [query(head[0], "minus 1 into", rest)]
        else:
            head, before = {0: list_of([scope.pattern(driver.element)], rest)}, []

        passed = {0: rest}
        threaded = [index for index, is_input in enumerate(predicate.inputs) if not is_input and self.chance(0.75)]
        for index in threaded:
            head[index] = passed[index] = text(f"$Out{index}")

        def make_goals():
            goals = before + body.goals(self.random.choice([0, 0, 1, 1, 2]))
            for index in threaded:
                type_ = predicate.types[index]
                if isinstance(type_, ListOf) and self.chance(0.8):
                    grown = list_of([scope.value(type_.element)], passed[index])
                    if self.chance(0.3):
                        goals.append(query(f"$Whole{index}", "=", grown))
                        grown = text(f"$Whole{index}")
                    head[index] = grown
            for index, type_ in enumerate(predicate.types):
                if index not in passed and predicate.inputs[index] and isinstance(type_, ListOf) and self.chance(0.5):
                    passed[index] = self.accumulator(scope, type_, goals)
            calls = [body.call(callee, "*" if self.chance(0.3) else "", passed)]
            if predicate.counts != DEEP and self.chance(0.1):
                calls.append(body.call(callee, body.star(), {0: rest}))
            goals += body.around(calls) if self.chance(0.3) else calls
            return goals + body.goals(self.random.choice([0, 0, 0, 1, 2]))

        return self.clause(predicate, body, head, make_goals)

    def accumulator(self, scope, type_, goals):
        """A list to pass on that keeps some of an earlier one, and so leaves the collector something to move."""
        earlier = scope.value(type_)
        if self.chance(0.4):
            copy = scope.fresh(type_)
            goals.append(query("append", list_of([scope.value(type_.element)]), earlier, scope.fresh(type_)))
            goals.append(query("append", list_of([scope.value(type_.element)]), earlier, copy))
            return copy
        return list_of([scope.value(type_.element) for _ in range(self.random.randint(1, 2))], earlier)

    def entry(self):
        """Queries every predicate, and prints all that it can see."""
        goals = []
        callees = self.world.predicates + [self.random.choice(self.world.predicates)] * self.chance(0.6)
        callees += [each for each in self.world.predicates if len(each.rows) > 2]
        body = Body(self.world, self.scope())
        body.banned = {"just"}
        scope = body.scope
        for predicate in callees:
            before = set(scope.bound)
            with body.nested(*(["stop"] if self.chance(0.8) else [])):
                inner = body.goals(int(self.chance(0.4)))
                inner.append(body.call(predicate, body.star()))
                inner += body.goals(int(self.chance(0.3)))
            shown = body.show(each for each in scope.variables() if each not in before)
            if self.chance(0.6):
                attempt = goal("(exhaust)", braces(Block((*inner, *shown, goal(";")))))
                scope.bound = before
            else:
                attempt = goal("(if)", Block(tuple(inner)), "(then)", Block(tuple(shown)), "(else) no (endif)")
            if predicate.stops:
                attempt = goal("(stoppable)", braces(Block((attempt,))))
            goals += [attempt, goal("(line)")]
            if self.chance(0.7):
                scope.forget_unbound()
        return rule(query("run", SERIAL), [*goals, *self.state()])

    def state(self):
        views = {
            "flag": f"({name('flag')}) flag",
            "lit": f"*({name('lit')} $Thing) $Thing",
            "held": f"({name('held')} $Value) $Value",
            "owns": f"*(object $Thing) ({name('owns')} $Thing $Value) $Thing $Value",
        }
        shown = [view for word, view in views.items() if word in self.world.declared]
        if "tree" in self.world.kinds:
            shown += [f"*($Thing has parent {holder}) $Thing" for holder in HOLDERS]
        return [goal("(exhaust) {", view, "}") for view in shown]

    def declarations(self):
        scope, world = self.scope(), self.world
        scope.words = SHORT_WORDS  # dialogc cuts long ones short in initial values
        items = [item for item in ITEMS if self.chance(0.6)]
        has_room = self.setting.options.long_term >= 400  # for the initial values of all the programs in a story
        owners = items if has_room or world.property_type in ATOMS else []
        dynamic = {
            "flag": (f"(now) ({name('flag')})", [f"({name('flag')})"] * self.chance(0.5)),
            "lit": (f"(now) ({name('lit')} {ITEMS[0]})", [f"({name('lit')} {item})" for item in items]),
            "owns": (
                f"(now) ({name('owns')} {ITEMS[0]} 1)",
                [query(name("owns"), item, scope.constant(world.property_type)) for item in owners],
            ),
        }
        rules = []
        for word, (change, initial) in dynamic.items():
            if word in world.declared:
                # Without a (now) somewhere the predicate would be static, which is worth trying too.
                rules += [f"({name('change')} {word}) {change}"] * self.chance(0.8) + initial
        if "held" in world.declared:
            initial = scope.constant(world.variable_type) if has_room and self.chance(0.8) else "$"
            rules.append(Node(("(global variable", query(name("held"), initial), ")")))
        if "dark" in world.declared:
            rules.append(f"@({name('dark')} $Thing) ~({name('lit')} $Thing)")
        if "shows" in world.declared:
            rules.append(f"@({name('shows')} $Thing $Value) ({name('lit')} $Thing) ({name('owns')} $Thing $Value)")
        if "turns" in world.declared:
            rules.append(f"(global variable ({name('turns')} 0))")
        if "dict" in world.declared:
            if self.chance(0.2):
                rules.append(f"({name('dict')} {'/'.join(ITEMS + HOLDERS)}) {' '.join(WORDS)}")
            for _ in range(self.random.randint(2, 6)):
                owner = scope.atom(OBJECT) if self.chance(0.85) else "$"
                words = [goal(self.random.choice(WORDS)) for _ in range(self.random.randint(1, 3))]
                words += [goal(scope.atom(ANY))] * self.chance(0.1)
                # Not a Rule, since an edit here would turn the word map off, and so change the order of solutions.
                rules.append(Node((query(name("dict"), owner), Block(tuple(words)))))
        return rules
