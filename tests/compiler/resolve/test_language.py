"""What the front end's rewriting must preserve. dialogc prints the same for each of these."""

import pytest

from tests.compiler.resolve.sources import play

MAIN = "\n(program entry point) "
EACH = MAIN + "(exhaust) { %s $X }"

CASES = {
    "a topic lasts until the next": ("#a\n(p *)\n#b\n(p *)\n(p [* *])" + EACH % "*(p $X)", "#a #b [#b #b]"),
    "objects are in order of mention": ("(p #c #a)\n#b\n#a" + EACH % "*(object $X)", "#c #a #b"),
    "generated objects come last": ("(generate 2 (m $))\n#a" + EACH % "*(object $X)", "#a #*2 #*3"),
    "generated objects get every parameter": ("(generate 2 (m $ 7))" + EACH % "*(m $ $X)", "7 7"),
    "slashes list in order": ("(p #b/1/@c/[])" + EACH % "*(p $X)", "#b 1 c []"),
    "slashes work in lists": ("(p [go/run $X]) $X" + MAIN + "(p [run 1]) ~(p [sit 2])", "1"),
    "nested queries run in order": ("(a 1) A\n(b 2) B\n(p (b $) (a $)) C" + MAIN + "(p 2 1)", "B A C"),
    "nested queries precede a disjunction": ("(a 1)\n(p (a $)) (fail) (or) B" + MAIN + "~(p 2) (p 1)", "B"),
    "a nested query can be negated": ("(a 1)\n(p ~(a $X)) $X" + MAIN + "~(p 1) (p 2)", "2"),
    "a negated rule ends the search": ("~(p 1)\n(p $X) $X" + MAIN + "~(p 1) (p 2)", "2"),
    "an access predicate picks a definition": (
        "@(s [])\n@(s [$H | $T]) (w $H) (s $T)\n(w $X) $X" + MAIN + "(s [1 2 3])",
        "1 2 3",
    ),
    "a plain access query commits": ("@(p $X) *($X is one of [1 2])" + EACH % "{ (p $X) (or) *(p $X) }", "1 1 2"),
    "an access predicate has its own variables": (
        "@(p $A) ($A plus 1 into $X) (w $X)\n(w $X) $X" + MAIN + "($X = 5) (p 1) (p $X)",
        "2 6",
    ),
    "a repeated bare variable is one variable": ("@(p $A) ($A = 1) ($A = 2)" + MAIN + "~(p $) no", "no"),
    "an access head defines several rules": (
        "@(p $X) (a $X) ~(b $X)\n(p 1) Hi\n(b $)" + MAIN + "(a 1) ~(b 1) (b 2) ok",
        "Hi Hi ok",
    ),
    "each copy of a body has its own select": (
        "@(p) (a) (b)\n(p) (select) x (or) y (stopping)" + MAIN + "(a) (b) (a)",
        "x x y",
    ),
    "now follows access predicates": (
        "@(open $X) ~(shut $X)\n(shut #a)" + MAIN + "(now) (open #a) ~(shut #a) (now) ~(open #a) (shut #a) ok",
        "ok",
    ),
    "now takes a block": ("(b)" + MAIN + "(now) { (a) ~(b) } (a) ~(b) ok", "ok"),
    "now empties the tree": ("(#a has parent #b)" + MAIN + "(now) ~($ has parent $) ~(#a has parent $) ok", "ok"),
    "a closure shares variables": (MAIN + "($C = { ($_ plus $N into $M) }) ($N = 2) (query $C 3) $M", "5"),
    "closures are numbered inside out": (MAIN + "($A = 1) ($B = 2) ($C = { $A (query { $B }) }) $C", "[1 2 1]"),
    "equal closures are one": (MAIN + "({ a } = { a }) ~({ a } = { b }) ok", "ok"),
    "a closure keeps its topic": ("#a\n(p $C) ($C = { * })\n#b" + MAIN + "(p $C) ~($C = { * }) (query $C)", "#a"),
    "a trait holds once but lists twice": (
        "(t #a)\n(t $X) *(u $X)\n(u #b)\n(u #a)" + EACH % "{ *(t #a) ($X = 0) (or) *(t $X) }",
        "0 #a #b #a",
    ),
    "a negative trait lists nothing": ("(t $X) ~(u $X)\n(u #a)\n#b" + EACH % "{ *(t $X) (or) (t #b) ($X = 1) }", "1"),
    "a trait can exclude": ("~(t #a)\n(t (u $))\n(u #a/#b)" + MAIN + "~(t #a) (t #b) ok", "ok"),
    "initial flags list backwards": ("(f #a)\n(f #b)\n#c" + EACH % "(now) (f #c) *(f $X)", "#c #b #a"),
    "children are in rule order": (
        "#a\n#b\n(#b has parent #r)\n(#a has parent #r)\n(#b has parent #a)" + EACH % "*($X has parent #r)",
        "#b #a",
    ),
    "an initial value is computed": (
        "(global variable (v $))\n(v [$S $L $R $W $C])\n"
        "\t(accumulate $N) *($N is one of [1 2 3]) (into $S)\n"
        "\t(collect $Y) *($N is one of [1 2 3]) (if) ($N > 1) (then) ($N times $N into $Y) (else) (fail) (endif)\n"
        "\t(into $L) (split [a b c] by @b into $ and $T) (append [z] $T $R)\n"
        "\t(collect words) Red (line) hat (into $W) (split word @a1 into $C) (stoppable) { (stop) }"
        + MAIN
        + "(v $V) $V",
        "[6 [4 9] [z c] [red hat] [a 1]]",
    ),
    "an initial value can be random": (
        "(global variable (v $))\n(v [$A $B]) (random from 1 to 99 into $A) (random from 1 to 99 into $B)"
        + MAIN
        + "(v $V) $V",
        "[50 32]",
    ),
    "a random select in an initial value never repeats itself": (
        "(global variable (v $))\n(v $L) (collect $X) *($ is one of [1 2 3 4 5 6 7])"
        + " (select) ($X = 1) (or) ($X = 2) (or) ($X = 3) (at random) (into $L)"
        + MAIN
        + "(v $V) $V",
        "[2 1 2 1 2 3 2]",
    ),
    "in an initial value too, words go to the innermost collection": (
        "(global variable (v $))\n(v $W) (collect words) (collect 1) done (into $L) $L (into $W)" + MAIN + "(v $V) $V",
        "[[done 1]]",
    ),
    "a (just) in an initial rule keeps the later rules from running": (
        "(big #a)\n(f $X) (big $X) (just) (fail)\n(f $X) (1 < 2) (object $X)\n#b\n#c" + EACH % "(now) (f #c) *(f $X)",
        "#c #b",
    ),
    "per-object values are computed for each": (
        "(big #a)\n((big $) weighs 9)\n($ weighs 1)\n#b" + EACH % "(now) (#c weighs 2) *(object $O) ($O weighs $X)",
        "9 1 2",
    ),
    "a declaration gives the first value": ("(global variable (v 1))\n(v 2)" + MAIN + "(v $V) $V", "1"),
    "spacing follows punctuation": (
        MAIN + 'a , b.c \\( d \\) "e" f- g 3 % 4.5 1,000 x(no space)y (space). 007 20000',
        'a, b.c (d) "e" f-g 3% 4.5 1,000 xy . 007 20000',
    ),
    "a prefix takes one word": (MAIN + "(log) one two (exhaust) three four", "two three four"),
    "collected prose is cut at separators": (MAIN + "(collect words) A,b 12 c (into $W) $W", "[a , b 12 c]"),
    "links show their text": (MAIN + "(link) a (link [x]) b (if) (interpreter supports links) (then) c (endif)", "a b"),
    "resources show their description": (
        "(define resource @a) pics/cat.png; A cat\n(define resource @b) pics/dog.png\n"
        "(define resource @c) https://example.org/x"
        + MAIN
        + "(embed resource @a) (embed resource @b) (embed resource @c) ~(embed resource @d)"
        " ~(interpreter can embed @a) (link resource @a) ok",
        "[A cat] [dog.png] [https://example.org/x] ok",
    ),
    "objects that may have any word match last": (
        "(n #a) ($W = @red) $W\n(n #b) red\n(n #c) blue"
        + EACH % "(determine object $X) *(object $X) (from words) (n $X) (matching all of [red])",
        "#b #a",
    ),
    "a trace skips negated tests": (
        "(interface (none))" + MAIN + "(now) ~(f) (trace on) ~(f) ~(list 1) (exhaust) (none) ~(1 = 2)",
        "QUERY (1 = 2) at story.dg:2",
    ),
    "a trace shows queries and rules": (
        "(p $ to $X) $X" + MAIN + "(trace on) (p [@a] to 1) (trace off) (p 2 to 3)",
        "QUERY (p [a] to 1) at story.dg:2\nENTER (p [a] to 1) at story.dg:1\n1\nQUERY (trace off) at story.dg:2\n3",
    ),
}


@pytest.mark.parametrize("optimise", [False, True])
@pytest.mark.parametrize("name", CASES)
def test_prints(name, optimise):
    source, expected = CASES[name]
    assert play(source, optimise=optimise) == expected
