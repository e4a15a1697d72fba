"""Dialog terms in Python, with the plainest possible unification, to hold the support routines against."""

from dataclasses import dataclass

from hypothesis import strategies

# A number is an int, and these strings are the other atoms.
NIL = "[]"
OBJECTS = ["#a", "#b"]
WORDS = ["lamp", "rope"]
CHARACTERS = ["s", "x"]


@dataclass(frozen=True)
class Pair:
    head: object
    tail: object


@dataclass(frozen=True)
class Extended:
    stem: object  # a word, or a list of characters
    ending: object


@dataclass(frozen=True)
class Variable:
    name: object


@dataclass(frozen=True)
class Bound:
    """The same term, reached through a variable."""

    term: object


@dataclass(frozen=True)
class Static:
    """The same term, in static memory. It is one of STATIC_TERMS."""

    term: object


def list_of(items, tail=NIL):
    for item in reversed(list(items)):
        tail = Pair(item, tail)
    return tail


LAMPS = Extended("lamp", list_of("s"))
UNKNOWN = Extended(list_of("xx"), NIL)
EXTENDED_WORDS = [LAMPS, Extended("lamp", list_of("x")), Extended("rope", list_of("s")), UNKNOWN]
EXTENDED_WORDS += [Extended(list_of("xs"), NIL), Extended(list_of("xxs"), NIL)]
STATIC_TERMS = [LAMPS, list_of([1]), list_of(["#a", 0, "rope"]), list_of([1, LAMPS]), list_of([list_of([0]), NIL], 1)]


def plain(term, bindings=None):
    """The term without Bound and Static, and with the values of bound variables."""
    match term:
        case Bound() | Static():
            return plain(term.term, bindings)
        case Variable() if bindings and term in bindings:
            return plain(bindings[term], bindings)
        case Pair():
            return Pair(plain(term.head, bindings), plain(term.tail, bindings))
    return term


def renamed(term, shared=True):
    """Numbers the variables in order of appearance; unless `shared`, each appearance is another variable."""
    names = {}

    def visit(term):
        if isinstance(term, Variable):
            return names.setdefault(term if shared else object(), Variable(len(names)))
        return Pair(visit(term.head), visit(term.tail)) if isinstance(term, Pair) else term

    return visit(plain(term))


def variables(term):
    term = plain(term)
    if isinstance(term, Pair):
        return variables(term.head) | variables(term.tail)
    return {term} if isinstance(term, Variable) else set()


class Cyclic(Exception):
    pass


def unify(first, second, bindings):
    """Adds to the bindings, even if it fails."""
    first, second = plain(first, bindings), plain(second, bindings)
    for variable, other in ((first, second), (second, first)):
        if isinstance(variable, Variable) and variable != other:
            if variable in variables(other):
                raise Cyclic
            bindings[variable] = other
            return True
    if isinstance(first, Pair) and isinstance(second, Pair):
        return unify(first.head, second.head, bindings) and unify(first.tail, second.tail, bindings)
    return getattr(first, "stem", first) == getattr(second, "stem", second)


def would_unify(first, second):
    both = renamed(Pair(first, second), shared=False)
    return unify(both.head, both.tail, {})


plain_atoms = strategies.sampled_from([0, 1, 16383, NIL, *OBJECTS, *WORDS, *CHARACTERS])
atoms = plain_atoms | strategies.sampled_from([*EXTENDED_WORDS, *map(Static, STATIC_TERMS)])
unbound = strategies.sampled_from("ABC").map(Variable)


def lists_of(items, tails=None):
    """Some of their tails are references."""

    def chain(links, tail):
        for item, is_bound in links:
            tail = Pair(item, Bound(tail) if is_bound else tail)
        return tail

    links = strategies.lists(strategies.tuples(items, strategies.booleans()), max_size=4)
    return strategies.builds(chain, links, strategies.just(NIL) if tails is None else tails)


def _nested(leaves):
    return strategies.recursive(
        leaves, lambda inner: lists_of(inner) | strategies.builds(Pair, inner, inner) | inner.map(Bound), max_leaves=12
    )


ground_terms = _nested(atoms)
terms = _nested(atoms | unbound)
