"""Generates the statements of one rule. Each method that KINDS names returns a list of them."""

from contextlib import contextmanager
from dataclasses import dataclass, field

from tests.fuzz.interaction import INTERACTION, Interaction
from tests.fuzz.terms import ANY, CLOSURE, HOLDERS, ITEMS, NUMBER, OBJECT, WORD, WORDS, ListOf, text
from tests.fuzz.tree import Block, Node, Several, Term, UnlikeDialogc, braces, goal, list_of, name, query

PURE = {"query": 14, "unify": 6, "arithmetic": 4, "test": 3, "member": 5, "append": 2, "split": 1, "join": 2, "just": 2}
EFFECTS = {"output": 8, "flag": 2, "object_flag": 3, "variable": 3, "property": 3, "tree": 3, "stop": 1, "random": 1}
NESTING = {"condition": 6, "negation": 2, "disjunction": 4, "exhaust": 3, "once": 1, "collect": 4, "accumulate": 2}
NESTING |= {"collect_words": 2, "stoppable": 2, "select": 2, "closure": 3, "determine": 1, "area": 2, "repeat": 1}
EFFECTS |= INTERACTION | {"inspect": 2}
KINDS = PURE | EFFECTS | NESTING

TYPE_TESTS = ["number", "word", "unknown word", "empty", "nonempty", "list", "bound", "fully bound", "object"]
SELECT_ENDS = ["stopping", "cycling", "at random", "purely at random", "then at random", "then purely at random"]


@dataclass
class Predicate:
    name: str
    types: list
    inputs: list  # for each parameter, whether it is usually bound
    counts: int = 0  # if it recurses on its first parameter, how large that may be
    stops: bool = False
    rows: list = field(default_factory=list)  # arguments with which it succeeds


@dataclass
class World:
    """What one program has declared so far."""

    kinds: dict
    predicates: list
    variable_type: object
    property_type: object
    declared: set
    cuts_anywhere: bool  # (just) may stand in conditions, collections and the like
    setting: object
    marks: int = 0


class Body(Interaction):
    def __init__(self, world, scope, pure=False):
        self.world = world
        self.scope = scope
        self.random = scope.random
        self.chance = scope.chance
        self.banned = {*EFFECTS, "select", "area", "repeat"} if pure else set()
        self.depth = 0
        self.cut_is_enclosed = False
        self.stops = False

    def goals(self, count):
        kinds = self.world.kinds
        allowed = [kind for kind in kinds if kind not in self.banned and not (self.depth > 1 and kind in NESTING)]
        weighted = [kind for kind in allowed for _ in range(kinds[kind])]
        return [part for _ in range(count) for part in getattr(self, "make_" + self.random.choice(weighted))()]

    @contextmanager
    def nested(self, *banned, undone=False):
        saved = self.banned, set(self.scope.bound), self.cut_is_enclosed
        self.cut_is_enclosed |= "just" in banned
        self.banned = self.banned | set(banned) - ({"just"} if self.world.cuts_anywhere else set())
        self.banned |= {"just"} if "any just" in banned else set()
        self.depth += 1
        yield
        self.depth -= 1
        self.banned, self.cut_is_enclosed = saved[0], saved[2]
        if undone:
            self.scope.bound = saved[1]

    def block(self, *banned, undone=False, least=1):
        with self.nested(*banned, undone=undone):
            return Block(tuple(self.goals(self.random.randint(least, 2))))

    def branches(self, count):
        """Alternatives that often bind the same variable, each in its own way."""
        type_ = self.scope.some_type()
        shared = self.scope.fresh(type_, bound=False) if self.chance(0.6) else None
        blocks = []
        for _ in range(count):
            with self.nested(undone=True):
                goals = self.goals(self.random.randint(0 if shared else 1, 2))
                if shared and not self.scope.wild():
                    goals.append(query(shared, "=", self.scope.value(type_)))
            blocks.append(Block(tuple(goals)))
        if shared:
            self.scope.bound.add(str(shared))
        return blocks

    def search(self, *banned):
        """Statements that are likely to have several solutions."""
        with self.nested(*banned):
            kind = self.random.randrange(5)
            if kind < 3 and self.callable():
                first = [self.call(self.random.choice(self.callable()), "*")]
            else:
                first = self.make_disjunction() if kind == 3 else self.make_member("*")
            return first + self.goals(self.random.randint(0, 2))

    def star(self):
        return "*" if self.chance(0.5) else ""

    def checked(self, *parts):
        """A query that may well fail, often in a form that goes on if it does."""
        if "output" not in self.banned and self.chance(0.5):
            yes, no = Block((self.mark(),)), Block((self.mark(),))
            return [goal("(if)", Block((query(*parts),)), "(then)", yes, "(else)", no, "(endif)")]
        return [query(*parts, prefix="~" if self.chance(0.3) else "")]

    def mark(self):
        self.world.marks += 1
        return goal(f"m{self.world.marks}")

    def show(self, names):
        return [goal(text(name)) for name in names if self.scope.types[name] != CLOSURE]

    def callable(self):
        return [each for each in self.world.predicates if not (each.stops and "stop" in self.banned)]

    def argument(self, type_, is_input):
        if type_ == CLOSURE:
            return self.closure()
        return self.scope.value(type_) if is_input else self.scope.pattern(type_)

    def call(self, predicate, prefix, known=None):
        """A query; `known` has the arguments that the caller has chosen, by position."""
        self.stops |= predicate.stops
        arguments = dict(known or {})
        if predicate.counts and not arguments:
            arguments[0] = self.counter(predicate)
        flipped = self.random.randrange(len(predicate.types)) if predicate.types and self.chance(0.15) else None
        inputs = [is_input != (index == flipped) for index, is_input in enumerate(predicate.inputs)]
        if predicate.rows and self.chance(0.6):
            row = self.random.choice(predicate.rows)
            arguments = {index: row[index] for index in range(len(row)) if inputs[index] and self.chance(0.8)}
        for index in sorted(range(len(inputs)), key=lambda index: not inputs[index]):
            if index not in arguments:
                arguments[index] = self.argument(predicate.types[index], inputs[index])
        return query(predicate.name, *(arguments[index] for index in range(len(inputs))), prefix=prefix)

    def counter(self, predicate):
        type_ = predicate.types[0]
        if type_ == NUMBER:
            return text(str(self.random.randint(0, predicate.counts if self.depth < 2 else 3)))
        names = self.scope.variables(type_, bound=True)
        return text(self.random.choice(names)) if names and self.chance(0.7) else self.scope.constant(type_)

    def closure(self):
        if (names := self.scope.variables(CLOSURE)) and self.chance(0.6):
            return text(self.random.choice(names))
        with self.nested("stop", "any just", "closure", undone=True):
            callees, self.world.predicates = (
                self.world.predicates,
                [p for p in self.world.predicates if CLOSURE not in p.types],
            )
            goals = self.goals(self.random.randint(1, 2))
            self.world.predicates = callees
            if self.chance(0.5):
                # dialogc gets a closure wrong that begins with this unification.
                goals.insert(0, goal("(number 1)", query("$_", "=", self.argument(NUMBER, self.chance(0.3)))))
        return braces(Block(tuple(goals)))

    def make_query(self):
        if not self.callable():
            return self.make_unify()
        if self.chance(0.08):
            with self.nested(undone=True):
                return [self.call(self.random.choice(self.callable()), "~")]
        return [self.call(self.random.choice(self.callable()), self.star())]

    def make_unify(self):
        type_ = self.scope.some_type()
        if self.chance(0.2):
            return self.checked(self.scope.value(type_), "=", self.scope.value(type_))
        sides = [self.scope.loose(type_) if self.chance(0.2) else self.scope.value(type_), self.scope.pattern(type_)]
        left, right = sides if self.chance(0.5) else reversed(sides)
        return [query(left, "=", right)]

    def make_arithmetic(self):
        left, right = self.scope.value(NUMBER), self.scope.value(NUMBER)
        operator = self.random.choice(["plus", "plus", "minus", "times", "divided by", "modulo"])
        return [query(left, operator, right, "into", self.scope.pattern(NUMBER))]

    def make_test(self):
        if self.chance(0.4):
            return self.checked(self.scope.value(NUMBER), self.random.choice("<>"), self.scope.value(NUMBER))
        if self.depth < 2 and self.chance(0.15):
            return [self.among_many()]
        if self.chance(0.1):
            return [query("object", self.scope.pattern(OBJECT), prefix="*") if self.chance(0.6) else query("fail")]
        names = self.scope.variables()
        subject = text(self.random.choice(names)) if names else self.scope.loose(ANY)
        return self.checked(self.random.choice(TYPE_TESTS), subject)

    def among_many(self):
        """A test against enough constants to become a range or a table."""
        numbers = self.random.choice([range(1, 6), range(12), [0, 2, 3, 7, 255], [*range(0, 22, 2), 16383]])
        test = query(self.scope.value(NUMBER), "is one of", list_of(text(str(each)) for each in numbers))
        return goal("(if)", Block((test,)), "(then)", self.block(least=0), "(endif)")

    def element_type(self):
        type_ = self.scope.some_type()
        return type_.element if isinstance(type_, ListOf) else type_

    def make_member(self, prefix=None):
        type_ = self.element_type()
        items = self.scope.value(ListOf(type_))
        if prefix is None and self.chance(0.4):
            return self.checked(self.scope.value(type_), "is one of", items)
        item = self.argument(type_, self.chance(0.15))
        return [query(item, "is one of", items, prefix=prefix or self.star())]

    def make_append(self):
        type_ = ListOf(self.element_type())
        front = self.scope.value(type_)
        if self.chance(0.8):
            return [query("append", front, self.scope.value(type_), self.scope.pattern(type_))]
        whole = self.scope.value(type_)
        return [query("append", front, self.scope.pattern(type_), whole)]

    def make_split(self):
        element = self.random.choice([NUMBER, OBJECT, WORD])
        type_ = ListOf(element)
        items, keywords = self.scope.value(type_), self.scope.value(type_ if self.chance(0.6) else element)
        left, right = self.scope.pattern(type_), self.scope.pattern(type_)
        return [query("split", items, "by", keywords, "into", left, "and", right, prefix=self.star())]

    def make_join(self):
        if self.chance(0.2) or not self.world.setting.makes_words:
            word = self.scope.value(self.random.choice([WORD, NUMBER]))
            return [query("split word", word, "into", self.scope.pattern(ListOf(ANY)))]
        pieces = list_of([self.scope.value(WORD), text(self.random.choice(["@s", "@s", "@ing", "@q", "1"]))])
        return [query("join words", pieces, "into", self.scope.pattern(WORD))]

    def make_just(self):
        return [UnlikeDialogc(("(just)",)) if self.cut_is_enclosed else query("just")]

    def make_stop(self):
        self.stops = True
        return [query("stop")]

    def make_output(self):
        names = self.scope.variables()
        if names and self.chance(0.7):
            return self.show([self.random.choice(names)])
        if self.chance(0.3):
            return [goal(self.random.choice(["(line)", "(no space)", "(space)", "(uppercase)", ",", ".", "(par)"]))]
        return [goal(self.scope.value(self.scope.some_type())) if self.chance(0.3) else self.mark()]

    def make_inspect(self):
        """Says what kind each element of a list is, which shows where the compiler has assumed another."""
        lists = [each for each in self.scope.variables(bound=True) if isinstance(self.scope.types[each], ListOf)]
        if not lists:
            return self.make_output()
        items, element = text(self.random.choice(lists)), self.scope.fresh(ANY)
        del self.scope.types[str(element)]
        self.scope.bound.remove(str(element))
        tests = [part for kind in self.random.sample(TYPE_TESTS, 2) for part in self.checked(kind, element)]
        return [goal("(exhaust)", braces(Block((query(element, "is one of", items, prefix="*"), *tests))))]

    def make_random(self):
        low, high = self.scope.value(NUMBER), self.scope.value(NUMBER)
        return [query("random from", low, "to", high, "into", self.scope.pattern(NUMBER))]

    def now(self, *parts, prefix=""):
        return [goal("(now)", query(*parts, prefix=prefix))]

    def declare(self, word):
        self.world.declared.add(word)
        return name(word)

    def make_flag(self):
        flag = self.declare("flag")
        return self.now(flag, prefix=self.random.choice(["", "~"])) if self.chance(0.6) else self.checked(flag)

    def make_object_flag(self):
        flag = self.declare("lit")
        form = self.random.randrange(9)
        if form == 8:
            return self.dark()
        if form < 3:
            return self.now(flag, self.scope.value(OBJECT))
        if form == 3:
            subject = self.scope.value(OBJECT)
            if self.chance(0.15):
                return [UnlikeDialogc((f"(now) ~({flag} {subject})",))]  # for no object it raises an error
            return [goal(f"(if) (object {subject}) (then) (now) ~({flag} {subject}) (endif)")]
        if form == 4 and self.chance(0.4):
            return self.now(flag, "$", prefix="~")
        if form < 6:
            return self.checked(flag, self.scope.value(OBJECT))
        return [query(flag, self.scope.pattern(OBJECT), prefix=self.star())]

    def dark(self):
        """The flag, by way of an access predicate that negates it."""
        flag, subject = self.declare("dark"), self.scope.atom(OBJECT)
        if self.chance(0.5):
            return self.now(flag, subject, prefix=self.random.choice(["", "~"]))
        return self.checked(flag, self.scope.value(OBJECT))

    def make_variable(self):
        variable, type_ = self.declare("held"), self.world.variable_type
        if self.chance(0.5):
            return (
                self.now(variable, self.scope.value(type_)) if self.chance(0.9) else self.now(variable, "$", prefix="~")
            )
        if self.chance(0.3):
            return self.checked(variable, self.scope.atom(ANY))
        return [query(variable, self.scope.pattern(type_))]

    def make_property(self):
        variable, type_ = self.declare("owns"), self.world.property_type
        if self.chance(0.1):
            return self.now(variable, self.scope.value(OBJECT) if self.chance(0.7) else "$", "$", prefix="~")
        if self.chance(0.15):
            both = (self.declare("shows"), self.scope.value(OBJECT), self.scope.value(type_))
            self.declare("lit")
            return self.now(*both) if self.chance(0.6) else self.checked(*both)
        if self.chance(0.5):
            return self.now(variable, self.scope.value(OBJECT), self.scope.value(type_))
        owner = self.argument(OBJECT, self.chance(0.6))
        return [query(variable, owner, self.scope.pattern(type_), prefix=self.star())]

    def make_tree(self):
        holder = self.random.choice(HOLDERS)
        form = self.random.randrange(6)
        if form == 0:
            return self.now(self.scope.value(OBJECT) if self.chance(0.9) else "$", "has parent $", prefix="~")
        if form == 1:
            return self.now(self.random.choice(ITEMS), "has parent", holder)
        if form == 2:
            child = self.scope.fresh(OBJECT)
            other = HOLDERS[holder == HOLDERS[0]]
            return [query(child, "has parent", other, prefix="*"), *self.now(child, "has parent", holder)]
        parent = text(holder) if form == 3 else self.scope.pattern(OBJECT)
        return [query(self.argument(OBJECT, form == 4), "has parent", parent, prefix=self.star())]

    def make_condition(self):
        parts = []
        count = self.random.choice([1, 1, 1, 2, 3])
        conditions = [self.block("just", undone=count > 1) for _ in range(count)]
        *branches, otherwise = self.branches(count + 1)
        for condition, branch in zip(conditions, branches, strict=True):
            parts.append(Node(("(elseif)" if parts else "(if)", condition, "(then)", branch)))
        if self.chance(0.7):
            parts.append(Node(("(else)", otherwise)))
        return [goal(parts[0], Several(tuple(parts[1:])), "(endif)")]

    def make_negation(self):
        # dialogc cannot negate a block that holds just one multi-query.
        return [goal("~{", self.block("just", undone=True), "(number 1)", "}")]

    def alternatives(self):
        first, *others = self.branches(self.random.choice([2, 2, 3]))
        return Node((first, Several(tuple(Node(("(or)", other)) for other in others))))

    def make_disjunction(self):
        return [goal(braces(self.alternatives()))]

    def make_select(self):
        alternatives = self.block() if self.chance(0.05) else self.alternatives()
        return [goal("(select)", alternatives, f"({self.random.choice(SELECT_ENDS)})")]

    def make_exhaust(self):
        before = set(self.scope.bound)
        goals = self.search()
        if "output" not in self.banned:
            goals += self.show(sorted(self.scope.bound - before))
        self.scope.bound = before
        return [goal("(exhaust)", braces(Block(tuple(goals))))]

    def make_once(self):
        return [goal("(at most once)", braces(Block(tuple(self.search("just")))))]

    def gather(self, type_):
        """A search, and a term that its solutions are likely to bind."""
        before = set(self.scope.bound)
        goals = self.search("just")
        found = [each for each in self.scope.variables(type_, bound=True) if each not in before]
        element = text(self.random.choice(found)) if found else self.scope.value(type_)
        self.scope.bound = before
        return Block(tuple(goals)), element, self.scope.types.get(str(element), type_)

    def make_collect(self):
        block, element, type_ = self.gather(ANY)
        if self.chance(0.25):
            element, type_ = list_of([element, self.scope.loose(ANY)]), ListOf(ANY)
        return [goal(query("collect", element), block, query("into", self.scope.pattern(ListOf(type_))))]

    def make_accumulate(self):
        block, element, _ = self.gather(NUMBER)
        return [goal(query("accumulate", element), block, query("into", self.scope.pattern(NUMBER)))]

    def make_collect_words(self):
        with self.nested("stop", undone=True):
            goals = [*self.search("just"), goal(self.random.choice(WORDS)), *self.make_output()]
            if self.chance(0.3):
                goals += self.make_collect() + self.make_inspect()
        return [goal("(collect words)", Block(tuple(goals)), query("into", self.scope.pattern(ListOf(ANY))))]

    def make_stoppable(self):
        stopped = self.stops
        with self.nested("any just", undone=True):
            self.banned -= {"stop"} if "collect_words" not in self.world.kinds else set()
            goals = self.goals(self.random.randint(1, 3))
            if "stop" not in self.banned and self.chance(0.5):
                goals.insert(self.random.randint(0, len(goals)), query("stop"))
        self.stops = stopped
        return [goal("(stoppable)", braces(Block(tuple(goals))))]

    def make_repeat(self):
        """Fails back into (repeat forever) until a counter that is never reset runs out."""
        counter, old, new = self.declare("turns"), self.scope.fresh(NUMBER), self.scope.fresh(NUMBER)
        counting = f"*(repeat forever) ({counter} {old}) ({old} plus 1 into {new}) (now) ({counter} {new})"
        last = f"({new} modulo 3 into 0)"
        either = braces(Node((self.block("just"), "(fail) (or)", last)))
        return [goal("(at most once)", braces(Node((counting, either))))]

    def around(self, goals):
        """The statements within another, whose bindings may be lost."""
        block = Block(tuple(goals))
        forms = {
            "condition": lambda: goal("(if)", block, "(then)", self.block(least=0), "(else)", self.block(), "(endif)"),
            "test": lambda: goal("(if)", self.block("just"), "(then)", self.block(), "(else)", block, "(endif)"),
            "disjunction": lambda: goal(braces(Node((self.block(), "(or)", block)))),
            "unify": lambda: goal(braces(Node((block, "(or)", self.block(least=0))))),
            "negation": lambda: goal("~{", block, "(fail) }"),
            "exhaust": lambda: goal("(exhaust)", braces(block)),
            "stoppable": lambda: goal("(stoppable)", braces(block)),
            "closure": lambda: query("query", braces(block), prefix=self.star()),
            "area": lambda: goal("(span @strong)", braces(block)),
            "collect": lambda: goal(
                query("collect", self.scope.value(ANY)), block, query("into", self.scope.fresh(ListOf(ANY)))
            ),
        }
        return [forms[self.random.choice([kind for kind in forms if kind in self.world.kinds])]()]

    def make_closure(self):
        closure = self.closure()
        if self.chance(0.3):
            return [query(self.scope.fresh(CLOSURE), "=", closure)]
        argument = [self.argument(NUMBER, self.chance(0.6))] if self.chance(0.5) else []
        return [query("query", closure, *argument, prefix=self.star())]

    def make_determine(self):
        words = self.scope.value(ListOf(WORD)) if self.chance(0.5) else list_of([self.scope.value(WORD)])
        found = self.scope.fresh(OBJECT)
        candidates = query("object", found, prefix="*")
        if self.chance(0.5):
            candidates = query(found, "is one of", Term((f"[{' '.join(reversed(ITEMS))}]",)), prefix="*")
        if self.chance(0.2):
            candidates = query(self.declare("lit"), found, prefix="*")
        naming = query(self.declare("dict"), found, prefix="*")
        parts = (query("determine object", found), candidates, "(from words)", naming, query("matching all of", words))
        # dialogc's word maps match no object with an unbound word.
        return [
            UnlikeDialogc(parts) if self.scope.wildness and self.chance(0.2) else goal(f"(fully bound {words})", *parts)
        ]
