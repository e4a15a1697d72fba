"""Generates predicates from one list to another, out of the idioms of real programs.

Unlike random rules they seldom fail, so they build enough to keep the collector and the loops busy.
"""

from tests.fuzz.goals import Predicate
from tests.fuzz.reading import read_rule
from tests.fuzz.terms import ANY, ListOf
from tests.fuzz.tree import goal, name, query, rule

# In these, THIS is the new predicate, F and G are earlier ones, TEST tests $H, and ITEM is a term made from $H.
SIMPLE = [
    ["(THIS [] [])", "(THIS [$H | $T] [ITEM | $R]) (THIS $T $R)"],
    ["(THIS [$H | $T] [ITEM $H | $R]) (just) (THIS $T $R)", "(THIS $ [])"],
    [
        "(THIS [] [])",
        "(THIS [$H | $T] $Out) (if) TEST (then) ($Out = [ITEM | $R]) (else) ($Out = $R) (endif) (THIS $T $R)",
    ],
    ["(THIS [] [])", "(THIS [$H | $T] [$H | $R]) TEST (just) (THIS $T $R)", "(THIS [$ | $T] $R) (THIS $T $R)"],
    ["(THIS [] [])", "(THIS [$H | $T] $Out) (THIS $T $R) (append $R [ITEM] $Out)"],
    [
        "(THIS [] [])",
        "(THIS [$H | $T] [ITEM | $R]) (THIS-b $T $R)",
        "(THIS-b [] [])",
        "(THIS-b [$ | $T] $R) (THIS $T $R)",
    ],
    ["(THIS $In $Out) (THIS $In [] $Out)", "(THIS [] $A $A)", "(THIS [$H | $T] $A $Out) (THIS $T [ITEM | $A] $Out)"],
    [
        "(THIS $In $Out) (THIS $In [] $Out)",
        "(THIS [] $A $A)",
        "(THIS [$H | $T] $A $Out) (append $A [ITEM] $B) (THIS-b $T $B $Out)",
        "(THIS-b $T [$H | $A] $Out) TEST (just) (THIS $T $A $Out)",
        "(THIS-b $T $A $Out) (THIS $T $A $Out)",
    ],
    [
        "(THIS $In $Out) (THIS $In $Yes $No) (append $No $Yes $Out)",
        "(THIS [] [] [])",
        "(THIS [$H | $T] [ITEM | $Yes] $No) TEST (THIS $T $Yes $No)",
        "(THIS [$H | $T] $Yes [$H | $No]) (THIS $T $Yes $No)",
    ],
    [
        "(THIS $In $Out) (THIS $In $Out $Middle) (THIS $In $Middle [])",
        "(THIS [] $End $End)",
        "(THIS [$H | $T] $Front $End) { TEST ($Front = [ITEM | $Rest]) (or) ($Front = $Rest) } (THIS $T $Rest $End)",
    ],
    [
        "(THIS $In $Out) (THIS $In $Out $Hole $Hole)",
        "(THIS [] $All $All [])",
        "(THIS [$H | $T] $Out $All $Hole) (append [1 2] $T $) ($Hole = [ITEM | $Next]) (THIS $T $Out $All $Next)",
    ],
    ["(THIS $In $Out) (collect ITEM) *($H is one of $In) (into $Out)"],
    ["(THIS [$ | $T] $T)", "(THIS [$H | $T] [ITEM | $R]) *(THIS $T $R)", "(THIS [] [])"],
    ["(THIS $In $Out) *(split $In by [1 2 lamp] into $Left and $Right) (append $Right $Left $Out)", "(THIS $In $In)"],
    [
        "(THIS $In $Out) (fully bound $In) (now) (THIS kept $In) (THIS kept $Out) (now) (THIS kept [0 [1]])",
        "(THIS $In $In)",
        "(global variable (THIS kept $))",
    ],
]
COMPOUND = [
    ["(THIS $In $Out) (F $In $A) (G $A $Out)"],
    ["(THIS $In $Out) (F $In $A) (G $A $B) (F $B $Out)"],
    ["(THIS $In $Out) (F $In $A) (G $In $B) (append $B $A $Out)"],
    ["(THIS $In [ITEM | $Out]) (F $In [$H | $A]) (G $A $Out)", "(THIS $In $Out) (G $In $Out)"],
    ["(THIS $In $Out) *(F $In $A) ($A = [$H | $]) TEST (G $A $Out)", "(THIS $In $In)"],
    ["(THIS $In $Out) (F $In $A) (if) (G $A [$H | $B]) TEST (then) (F $B $Out) (else) (G $A $Out) (endif)"],
    ["(THIS $In $Out) (F $In $A) (stoppable) { (G $A $B) $B (stop) } (G $A $Out)"],
    ["(THIS [] [])", "(THIS [$H | $T] [$A | $R]) (F [$H 1 2] $A) (THIS $T $R)"],
    ["(THIS [] [])", "(THIS [$H | $T] $Out) (F [$H 3] $A) (THIS $T $R) (append $A $R $Out)"],
    [
        "(THIS $In $Out) (THIS 3 $In $Out)",
        "(THIS 0 $A $A)",
        "(THIS $N $A $Out) ($N minus 1 into $M) (F $A $B) (THIS $M $B $Out)",
    ],
    [
        "(THIS $In $Out) (THIS 25 $In [] $Out)",
        "(THIS $N $In $A $Out) ($N minus 1 into $M) (just) (F [$N 2] $B) (G $B $C) (THIS-b $M $In [$C] $Out)",
        "(THIS 0 $In $A $Out) (append $A $In $Out)",
        "(THIS-b $N $In $A $Out) (THIS $N $In $A $Out)",
    ],
]
TESTS = ["(number $H)", "($H > 1)", "~(nonempty $H)", "(bound $H)"]
TESTS += ["(number 1) ($H = 2)", "(number 1) ($H is one of [1 3 lamp])"]  # dialogc gets these wrong if they come first
ITEMS = ["$H", "$H", "$H", "$H", "[$H]", "[$H | 1]", "[$H $]", "3", "@lighthousekeeper"]


def pipeline(random, prefix, makes_words):
    """Rules for a few such predicates, and the last of them."""
    names, rules = [], []
    for index in range(random.randint(2, 4)):
        this = f"{name(prefix)}-{index}"
        template = random.choice(COMPOUND if index and random.randrange(3) >= 2 - index else SIMPLE)
        callees = {"F": names[-1], "G": random.choice(names)} if names else {}
        for line in template:
            for hole, text in {"THIS": this, **callees}.items():
                line = line.replace(f"({hole}", f"({text}")
            rules.append(read_rule(line.replace("TEST", random.choice(TESTS)).replace("ITEM", random.choice(ITEMS))))
        names.append(this)
    # Its caller's data must come through unharmed, and a later caller may pass anything.
    start = " ".join(random.choice(["1", "2", "3", "$X", "[$X]", "lamp"]) for _ in range(random.randint(3, 7)))
    steps = (query(names[-1], f"[{start} | $In]", "$Out", prefix=random.choice(["", "", "*"])), goal("$Out $In"))
    binding = random.choice(["($X = 2)", "($X = [2])", "(number 1)", *["(join words [lamp s] into $X)"] * makes_words])
    rules.append(rule(query(name(prefix), "$In", "$Out"), (goal(binding), *steps)))
    return rules, Predicate(name(prefix), [ListOf(ANY), ListOf(ANY)], [True, False])
