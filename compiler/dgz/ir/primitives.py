"""The operations on terms that are too large to spell out in the IR. Each target provides them in its own way."""

from dataclasses import dataclass
from typing import Final

from dgz.ir import types
from dgz.ir.effects import ALLOCATES, BINDS, SideEffect
from dgz.ir.types import ANY, Type


@dataclass(frozen=True, eq=False, slots=True)
class Primitive:
    """An argument need not be dereferenced if the type of its parameter allows a reference."""

    name: str
    params: tuple[Type, ...]
    result: Type | None = None
    effects: SideEffect = SideEffect.NONE
    can_fail: bool = True
    takes_word_map: bool = False


UNIFY: Final = Primitive("unify", (ANY, ANY), effects=BINDS)
UNIFY_WITH_ATOM: Final = Primitive("unify with atom", (ANY, types.SIMPLE_ATOMS), effects=BINDS)
# Gives a pair as it is, and binds an unbound variable to a pair of new variables.
UNIFY_WITH_PAIR: Final = Primitive("unify with pair", (ANY,), result=types.ANY_PAIR, effects=BINDS | ALLOCATES)
IS_GROUND: Final = Primitive("is ground", (ANY,))
# Anything but an object is a run-time error.
CHECK_OBJECT: Final = Primitive("check object", (ANY,), result=types.OBJECT, can_fail=False)
# Copies a constant list, with a new variable for each blank in it.
INSTANTIATE: Final = Primitive("instantiate", (ANY,), result=ANY, effects=ALLOCATES, can_fail=False)

# Three tests of whether an item is in a list, from the most general to the quickest.
MEMBER: Final = Primitive("member", (ANY, ANY), effects=BINDS | ALLOCATES)
ATOM_MEMBER: Final = Primitive("atom member", (types.SIMPLE_ATOMS, ANY), effects=BINDS | ALLOCATES)
IDENTICAL_MEMBER: Final = Primitive("identical member", (ANY, ANY & ~types.REFERENCES), effects=BINDS | ALLOCATES)

# A copy of the first list that ends in the second.
APPEND: Final = Primitive("append", (ANY, ANY), result=ANY, effects=ALLOCATES)
# Takes keywords and a list. Gives the first pair of the list whose head would unify with a keyword.
FIND_KEYWORD: Final = Primitive("find keyword", (ANY, ANY), result=types.ANY_PAIR, effects=BINDS | ALLOCATES)
# The same for a list without references, and so many simple atoms as further arguments.
MOST_ATOMS_FOUND: Final = 3
FIND_ATOMS: Final = {
    count: Primitive("find atoms", (ANY & ~types.REFERENCES, *[types.SIMPLE_ATOMS] * count), result=types.ANY_PAIR)
    for count in range(1, MOST_ATOMS_FOUND + 1)
}
# The elements of a list that come before one of its pairs.
COPY_PREFIX: Final = Primitive("copy prefix", (ANY, ANY), result=ANY, effects=ALLOCATES, can_fail=False)
# The objects that a list of words may refer to. It fails if the word map does not narrow them down.
LOOK_UP_WORDS: Final = Primitive(
    "look up words",
    (ANY,),
    result=types.list_of(types.OBJECT),
    effects=ALLOCATES,
    takes_word_map=True,
)
