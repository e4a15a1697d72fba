"""Generates the values and variables of one rule.

Types and modes are only a bias, which keeps most queries from failing at once. Now and then they are ignored.
"""

from dataclasses import dataclass, field

from tests.fuzz.tree import Term, list_of

ITEMS = ["#apple", "#bell", "#coin", "#drum"]
HOLDERS = ["#box", "#bag"]
SHORT_WORDS = ("lamp", "rope", "red", "x")
WORDS = (*SHORT_WORDS, "lighthousekeeper")
SAME_STEMS = ("lighthous", "lighthouses")  # the dictionary keeps nine letters

NUMBER, OBJECT, WORD, ANY, CLOSURE = "number", "object", "word", "any", "closure"
ATOMS = [NUMBER, OBJECT, WORD]


@dataclass(frozen=True)
class ListOf:
    element: object


NUMBERS = ListOf(NUMBER)
TYPES = [NUMBER, NUMBER, NUMBER, OBJECT, OBJECT, WORD, ANY, NUMBERS, NUMBERS, ListOf(OBJECT), ListOf(WORD)]
TYPES += [ListOf(ANY), ListOf(NUMBERS)]


def text(source):
    return Term((source,))


@dataclass
class Scope:
    """The variables of a rule so far."""

    random: object
    wildness: float
    types: dict = field(default_factory=dict)
    bound: set = field(default_factory=set)
    count: int = 0
    words: tuple = WORDS

    def chance(self, probability):
        return self.random.random() < probability

    def wild(self):
        return self.chance(self.wildness)

    def variables(self, type_=ANY, bound=None):
        return [
            name
            for name, own in self.types.items()
            if (own == type_ or (type_ == ANY and own != CLOSURE)) and bound in (None, name in self.bound)
        ]

    def some_type(self):
        """Most often one that a variable has."""
        names = self.variables()
        if names and self.chance(0.7):
            return self.types[self.random.choice(names)]
        return self.random.choice(TYPES)

    def fresh(self, type_, bound=True):
        self.count += 1
        name = f"$V{self.count}"
        self.types[name] = type_
        if bound:
            self.bound.add(name)
        return text(name)

    def forget_unbound(self):
        self.types = {name: type_ for name, type_ in self.types.items() if name in self.bound}

    def atom(self, type_):
        choice = self.random.choice
        if type_ == NUMBER:
            return text(
                str(choice([4, 7, 8, 200, 255, 256, 8192, 16383]) if self.chance(0.08) else self.random.randrange(4))
            )
        if type_ == OBJECT:
            return text(choice(ITEMS if self.chance(0.9) else HOLDERS))
        if type_ == WORD:
            return text("@" + choice(self.words))
        if type_ == ANY and self.chance(0.9):
            return self.atom(choice(ATOMS))
        return text("[]")

    def constant(self, type_):
        if type_ == ANY and self.chance(0.25):
            type_ = ListOf(ANY if self.chance(0.3) else NUMBER)
        if isinstance(type_, ListOf):
            return list_of(self.constant(type_.element) for _ in range(self.random.choice([0, 1, 2, 2, 3, 3, 4])))
        return self.atom(type_)

    def value(self, type_):
        """A term that is likely to be fully bound."""
        if self.wild():
            return self.loose(type_)
        names = self.variables(type_, bound=True)
        if names and self.chance(0.7):
            return text(self.random.choice(names))
        if isinstance(type_, ListOf) and self.bound and self.chance(0.6):
            elements = [self.value(type_.element) for _ in range(self.random.randint(1, 3))]
            return list_of(elements, text(self.random.choice(names)) if names and self.chance(0.6) else None)
        return self.constant(type_)

    def loose(self, type_):
        """A term that may be unbound, partial, aliased or of the wrong type."""
        form = self.random.randrange(6)
        names = self.variables(type_ if form else ANY)
        if form < 2 and names:
            return text(self.random.choice(names))
        if form == 2:
            return self.constant(ANY)
        if form == 3 and (type_ == ANY or isinstance(type_, ListOf)):
            element = ANY if type_ == ANY else type_.element
            tail = self.fresh(ListOf(element), bound=False) if self.chance(0.5) else None
            return list_of([self.loose(element) for _ in range(self.random.randint(1, 2))], tail)
        return self.fresh(type_, bound=False) if self.chance(0.8) else text("$")

    def pattern(self, type_):
        """A term that takes a value: mostly a new variable."""
        if self.wild():
            return self.value(type_) if self.chance(0.6) else self.loose(type_)
        if (unbound := self.variables(type_, bound=False)) and self.chance(0.7):
            name = self.random.choice(unbound)
            self.bound.add(name)
            return text(name)
        if isinstance(type_, ListOf) and self.chance(0.25):
            elements = [self.pattern(type_.element) for _ in range(self.random.choice([1, 1, 2]))]
            return list_of(elements, self.pattern(type_) if self.chance(0.8) else None)
        return self.fresh(type_) if self.chance(0.93) else text("$")
