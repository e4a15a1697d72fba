"""Programs that grow in one direction each, for watching how compile time grows with them.

Each function takes a size and gives a source and what it prints.
"""

SHAPES = {}
# Sets (never) on a path that no compiler can rule out, and that is not taken.
UNTAKEN = "(if) (random from 1 to 1 into 2) (then) (now) (never) {} (endif)"


def shape(size):
    def register(function):
        SHAPES[function.__name__] = function, size
        return function

    return register


def each(count, line):
    """Copies of a rule, or of a part of one if it begins with a space."""
    ending = "\n " if line.startswith(" ") else "\n"
    return "".join(line.format(i=i, next=i + 1) + ending for i in range(count))


def main(body):
    return f"(global variable (g 0))\n(program entry point) (now) (g 1)\n {body}\n"


@shape(8)
def generators(size):
    rules = "(g0) *(coin)\n(coin)\n(coin) (never)\n" + each(size, "(g{next}) *(g{i}) *(g{i}) *(g{i})")
    return rules + main(UNTAKEN.format(f"*(g{size}) (never)") + " done"), "done"


@shape(12)
def doubling_calls(size):
    rules = "(p0) (never)\n" + each(size, "(p{next}) (p{i}) (p{i})")
    return rules + main(UNTAKEN.format(f"(p{size})") + " done"), "done"


@shape(1)
def modes(size):
    names = [f"$V{i}" for i in range(12)]
    every, rest = " ".join(names), " ".join(names[1:])
    rules = (
        f"(p{{i}} {every}) (never) (p{{i}} {rest} $V0) some text\n"
        f"(p{{i}} {every}) (never) (p{{i}} $ {rest}) more text $V0\n"
        f"(p{{i}} {every}) (never) (p{{i}} 1 {rest}) other text $V0\n"
        f"(p{{i}}{' 1' * 12})"
    )
    return each(size, rules) + main(UNTAKEN.format("") + each(size, f" (p{{i}}{' 1' * 12})") + " done"), "done"


@shape(20)
def mode_chain(size):
    names = [f"$V{i}" for i in range(12)]
    every, rest = " ".join(names), " ".join(names[1:])
    rules = f"(p{{next}} {every}) (never) (p{{i}} {rest} $) (p{{i}} {rest} [1]) (p{{i}} {rest} 1)\n(p{{next}} {every})"
    return f"(p0 {every})\n" + each(size, rules) + main(UNTAKEN.format("") + f" (p{size} {every}) done"), "done"


@shape(300)
def disjunctions(size):
    return main(each(size, " {{ (g {i}) (or) }}") + " (g 1) done"), "done"


@shape(300)
def binding_disjunctions(size):
    goals = each(size, " {{ (g {i}) ($X{next} = $X{i}) (or) ($X{next} = {i}) }}")
    return main(f"($X0 = 0) {goals} ($X{size} > 1) done"), "done"


@shape(300)
def conditions(size):
    return main(each(size, " (if) (g {i}) (then) (now) (g {next}) (endif)") + " (g $G) $G"), str(size)


@shape(300)
def binding_conditions(size):
    goals = each(size, " (if) (g {i}) (then) ($X{next} = $X{i}) (else) ($X{i} plus 1 into $X{next}) (endif)")
    return main(f"($X0 = 0) {goals} $X{size}"), str(size - 1)


@shape(90)
def elseifs(size):
    return main("(if) (g 0) (then) no" + each(size, " (elseif) (g {next}) (then) n{i}") + " (endif)"), "n0"


@shape(18)
def nested_conditions(size):
    return main("(if) " * size + "(g 1)" + " (then) (g 1) (else) (g 2) (endif)" * size + " done"), "done"


@shape(18)
def nested_cuts(size):
    return main("(if) " * size + "(g 1) (just)" + " (then) (g 1) (else) (g 2) (endif)" * size + " done"), "done"


@shape(18)
def nested_disjunctions(size):
    body = "(g 1)"
    for i in range(size):
        body = f"{{ (g 0) ($X{i} = 1) (or) {body} }} (keep $X{i})"
    return "(keep $)\n" + main(body + " done"), "done"


@shape(18)
def nested_collections(size):
    opening = each(size, " (collect $X{i}) *($X{i} is one of [1])")
    return main(opening + each(size, " (into [$])") + " done"), "done"


@shape(9)
def nested_searches(size):
    opening = each(size, " (determine object $X{i}) *(object $X{i})")
    closing = " (from words) box (matching all of [box])" * size
    return "#box\n" + main(opening + closing + " done"), "done"


@shape(18)
def nested_loops(size):
    rules = each(size, "(l{i} [])\n(l{i} [$H | $T]) (l{next} $T) (now) (g [$H]) (l{i} $T)") + f"(l{size} $)\n"
    return rules + main("(l0 [1 2]) done"), "done"


@shape(40)
def multi_queries(size):
    return "(coin)\n(coin) (g 2)\n" + main(each(size, " *(coin)") + " (g 1) done"), "done"


@shape(300)
def rules(size):
    return each(size, "(p $X) (g {i}) ($X = {i})") + main("(p $X) $X"), "1"


@shape(200)
def rules_with_slashes(size):
    return each(size, "(p {i}/{next}) (g {i})") + main("(g $G) (p $G) done"), "done"


@shape(3)
def wide_slashes(size):
    rows = [" ".join(f"{i}/{i + 1}/{i + 2}" for i in (r % 3 + c % 2 for c in range(10))) for r in range(size)]
    return "".join(f"(p {row}) (g 1)\n" for row in rows) + main("(g $G) (p" + " $G" * 10 + ") done"), "done"


@shape(200)
def call_chain(size):
    return each(size, "(p{i} $X $Y) (g $) (p{next} [$X] $Y) (g $)") + f"(p{size} $ 1)\n" + main("(p0 1 $Y) $Y"), "1"


@shape(100)
def call_ring(size):
    rules = each(size, "(p{i} $X $Y) (g 0) (p{next} [$X] $Z) ($Y = [$Z])\n(p{i} $ {i})")
    return rules + f"(p{size} $X $Y) (p0 $X $Y)\n" + main("(p0 1 $Y) $Y"), "0"


@shape(100)
def variable_relay(size):
    goals = "".join(f" (v{i} $X{i}) (now) (v{i + 1} $X{i})\n" for i in reversed(range(size)))
    return each(size + 1, "(global variable (v{i} 0))") + main(goals + " (now) (v0 @a) done"), "done"


@shape(100)
def live_variables(size):
    return main(each(size, " (g $X{i})") + each(size, " ($X{i} = 1)") + " done"), "done"


@shape(500)
def facts(size):
    return each(size, "(p {i} [{i} {next}])") + main("(g $G) (p $G $L) $L"), "[1 2]"


@shape(200)
def long_list(size):
    items = each(size, " {i}")
    return f"(p [{items} | $T] $T)\n" + main(f"(g $G) (p $L [$G]) ($L = [{items} $X]) $X"), "1"


@shape(40)
def long_pattern(size):
    items = each(size, " $X{i}")
    return f"(p [{items}] $X0)\n" + main(f"(now) (g [{each(size, ' {i}')}]) (g $G) (p $G $X) $X"), "0"


@shape(40)
def long_open_list(size):
    return "(p [$X | $] $X)\n" + main(f"(g $G) (p [{' $G' * size}] $X) $X"), "1"


@shape(90)
def access_nest(size):
    rules = "@(a0 $X) (g $X)\n" + each(size // 4, "@(a{next} $X) (a{i} $X) (g $X)")
    return rules + main(f"(a{size // 4} $X) $X"), "1"


def doubled(size, name, first):
    return f"(${name}0 = {first})\n" + each(size, f" (${name}{{next}} = [${name}{{i}} | ${name}{{i}}])")


@shape(30)
def shared_constant(size):
    return "(p [$ | $])\n" + main(doubled(size, "A", "[1]") + f" (p $A{size}) done"), "done"


@shape(30)
def shared_value(size):
    return "(p [$ | $])\n" + main("(g $G) " + doubled(size, "A", "[$G]") + f" (p $A{size}) done"), "done"


@shape(30)
def shared_variable(size):
    goals = doubled(size, "A", "[$V]") + " { (g 0) ($V = 1) (or) } (g 1) (g 1)"
    return "(p [$ | $])\n" + main(goals + f" (p $A{size}) done"), "done"


@shape(30)
def shared_unified(size):
    goals = doubled(size, "A", "[$V]") + " " + doubled(size, "B", "[2]")
    return main(f"(if) (never) (then) {goals} ($A{size} = $B{size}) $V (endif) " + UNTAKEN.format("") + " done"), "done"


@shape(30)
def shared_pattern(size):
    goals = doubled(size, "A", "[$V]") + f" (g $G) ($G = $A{size}) $V"
    return main("(now) (g [[1]]) (if) " + goals + " (then) (else) done (endif)"), "done"


@shape(30)
def shared_initial_value(size):
    return "(global variable (h $))\n(h $X) " + doubled(size, "A", "[1]") + (
        f" (collect $A{size}) (into [$B]) ($B = $A{size}) ($X = 1)\n" + main("(h $X) $X")
    ), "1"


@shape(60)
def kept_disjunctions(size):
    goals = each(size, " {{ (g {i}) ($X{i} = 1) (or) ($X{i} = 2) }}") + each(size, " ($X{i} > 0)")
    return main(goals + " done"), "done"


@shape(60)
def cutting_disjunctions(size):
    return main(each(size, " {{ (g {i}) (just) (or) (g 0) (or) }}") + " (g 1) done"), "done"


@shape(200)
def cutting_conditions(size):
    goals = each(size, " (if) (g {i}) (then) ($X{next} = $X{i}) (just) (else) ($X{i} plus 1 into $X{next}) (endif)")
    return main(f"($X0 = 0) {goals} $X{size}"), str(size - 1)


@shape(100)
def relay_through_rules(size):
    rules = each(size + 1, "(global variable (v{i} 0))") + each(size, "(p) (v{i} $X) (now) (v{next} $X) (g 0)")
    return rules + main("(now) (v0 @a) ~(p) (now) (v0 [1]) done"), "done"


@shape(300)
def same_key(size):
    return each(size, "(p 1 $X) (g {i}) ($X = 1)") + "(q $)\n" + main("(q $K) (p $K $X) $X"), "1"


@shape(100)
def empty_rules(size):
    return "(p)\n" * size + each(size, "(q) *(p) (g {next})") + main("(q) done"), "done"


@shape(100)
def generator_tree(size):
    rules = "".join(f"(t{i}) *(t{2 * i + 1}) *(t{2 * i + 2})\n" for i in range(size))
    rules += "".join(f"(t{i}) (g 2)\n(t{i})\n" for i in range(size, 2 * size + 1))
    return rules + main(UNTAKEN.format("*(t0) (g 2)") + " done"), "done"


@shape(300)
def wide_disjunction(size):
    return main("{ (fail)" + each(size, " (or) (g {i}) ($X = {i})") + " } (g 1) (g 1) (g $X) $X"), "1"


@shape(200)
def selections(size):
    return main(each(size, " (select) (g $) (or) (g {i}) (cycling)") + " done"), "done"


@shape(200)
def collections(size):
    return main(each(size, " (collect $X{i}) (g $X{i}) ($X{i} = {i}) (into $)") + " done"), "done"


@shape(200)
def negations(size):
    return main(each(size, " ~{{ (g $X{i}) ($X{i} > {next}) }}") + " done"), "done"


@shape(100)
def tail_ring(size):
    rules = each(size, "(p{i} 0)\n(p{i} $N) ($N minus 1 into $M) (p{next} $M)") + f"(p{size} $N) (p0 $N)\n"
    return rules + main("(p0 50) done"), "done"


@shape(100)
def printing_ring(size):
    rules = (
        each(size, "(p{i}) (g {next}) (no space) (p{next}) a (line)\n(p{i}) (g 0) (p{i}) (par)") + f"(p{size}) (p0)\n"
    )
    return rules + main("~(p0) done"), "done"


@shape(200)
def closures(size):
    return "(run $C) (query $C)\n" + main(each(size, " (run {{ ~(g 0) (now) (g {next}) }})") + " done"), "done"


@shape(30)
def shared_from_the_top(size):
    goals = "".join(f" ($A{i + 1} = [$A{i} | $A{i}])\n" for i in reversed(range(size)))
    return "(p [$ | $])\n" + main(f"{goals} (g $A0) (p $A{size}) done"), "done"


@shape(30)
def shared_by_rules(size):
    rules = "(d0 $X $X)\n" + each(size, "(d{next} $X $Y) (d{i} [$X | $X] $Y)")
    return rules + main(f"(d{size} 1 [$ | $]) done"), "done"


@shape(150)
def failing_ring(size):
    rules = each(size, "(p{i}) (if) (g 1) (then) (p{next}) (endif) (now) (g 1)") + f"(p{size}) (g 0) (p0) (stop)\n"
    return rules + main(UNTAKEN.format("(p0)") + " done"), "done"


@shape(150)
def two_way_ring(size):
    rules = each(size, "(p{i}) (g 0) (p{next}) (line)\n(p{next}) (g 2) (p{i}) (g 1)") + "(p0) (g 3) a (stop)\n"
    return rules + main(UNTAKEN.format(f"(p{size // 2})") + " done"), "done"


@shape(18)
def shared_stored_value(size):
    rule = f"(global variable (h $))\n(h $A{size}) {doubled(size, 'A', '[word]')} (fully bound $A{size})\n"
    return rule + main("(h [$ | $]) done"), "done"
