"""Generates whole programs that press on memory, with sizes in proportion to the story's heaps.

Rules drawn at random are small and soon fail. These run long enough to fill a heap, unless the compiler is thrifty.
"""

from tests.fuzz.templates import LARGEST_NUMBER, Templates
from tests.fuzz.terms import ITEMS
from tests.fuzz.tree import SERIAL

MOST_WHEN_COLLECTING = 60
COUNT_DOWN = "($N minus 1 into $M)"
UPTO = ["(upto% 0 []) (just)", f"(upto% $N [$N | $T]) {COUNT_DOWN} (upto% $M $T)"]
ENDS = ["(last% [$X] $X) (just)", "(last% [$ | $T] $X) (last% $T $X)"]


def shape(random, setting):
    writer = Shapes(random, setting)
    shapes = [writer.builder, writer.loops, writer.sharing, writer.bindings, writer.wide, writer.churn, writer.deep]
    shapes += [writer.loops, writer.loops, writer.builder, writer.copies]
    if "collect words" in setting.features:
        shapes.append(writer.collections)
    if setting.options.heap > 8000:
        shapes += [writer.churn] * 2
    if setting.options.heap > 3 * setting.options.aux:
        shapes += [writer.bindings] * 2
    if setting.options.heap < 150:
        shapes += [writer.wide] * 2
    return writer.rules(random.choice([*shapes, writer.long_cycle, writer.endless_chain])())


class Shapes(Templates):
    def part_of(self, words, least, most):
        """A build that collects at every safe point takes quadratic time, so it gets less."""
        limit = MOST_WHEN_COLLECTING if self.options.collect_always else LARGEST_NUMBER
        return max(1, min(int(words * self.random.uniform(least, most)), limit))

    def made_value(self):
        """Binds $X to something that the compiler cannot see."""
        ways = ["(random from 2 to 9 into $X)", "(if) (always) (then) ($X = TERM) (else) ($X = TERM) (endif)"]
        if self.setting.makes_words:
            ways += ["(join words [frob nitz] into $X)", "(join words [lamp s] into $X)", "(get input $X)"]
        return self.choice(ways)

    def run(self, body):
        """The entry, which may first leave a choice open or put the work inside another statement."""
        around = ["{}"] * 5 + ["(exhaust) {{ {} }}", "(stoppable) {{ {} }}", "*($ is one of [1 2]) {}"]
        return f"(run {SERIAL}) {self.choice(around).format(body)} end"

    def builder(self):
        """Builds a list from the front, by rules that differ in what they add and in the choices that they leave."""
        names = self.choice([["map%"], ["map%"], ["map%"], ["map%", "other%"]])
        keys = range(1, self.random.randint(3, 5))
        counts = self.chance(0.3)
        rules = []
        for this in names:
            own = [f"({this} {'0' if counts else '[]'} {self.choice(['[]', '[]', '[ATOM]'])}) JUST"]
            for key in keys:
                made = self.choice(["[ATOM | $R]", "[ATOM | $R]", "[ATOM ATOM | $R]", "$R", "[$H | $R]"])
                if counts:
                    start = f"({this} $N {made}) ($N minus 1 into $T) ($N modulo {len(keys)} into $H) ($H = {key - 1})"
                elif "$H" in made:
                    start = f"({this} [$H | $T] {made}) ($H = {key})"
                else:
                    start = f"({this} [{key} | $T] {made})"
                middle = self.some("(just)", 0.2), self.some("CHOICE", 0.3) or "IDLE"
                own.append(f"{start} {' '.join(middle)} ({self.choice(names)} $T $R)")
            rules += own if counts or self.chance(0.7) else own[::-1]

        def source():
            size = self.random.randint(3, 9)
            return size if counts else f"[{' '.join(str(self.choice(keys)) for _ in range(size))}]"

        second = self.some(f"STAR({names[-1]} {source()} $B) $B $A")
        return [*rules, self.run(f"({names[0]} {source()} $A) $A {second}")]

    def loops(self):
        """Predicates that query one another last, for more rounds than the heap has words."""
        names = [f"loop%-{index}" for index in range(self.choice([1, 2, 2, 2, 2, 3]))]
        carried = self.some(" $C")
        rules = [f"({names[0]} 0{carried}) (just) done{carried}", "(pick% 1)", "(pick% 2)"]
        for this, following in zip(names, [*names[1:], names[0]], strict=True):
            for _ in range(self.choice([0, 2, 3, 5])):
                rules.append(f"({this} $N{carried}) (never) $N {self.some(f'({following} 0{carried})', 0.2)}")
            work = self.choice(
                ["", "", "(if) (never) (then) odd (endif)", "*(pick% $) (just)", "(pick% $)", "(always)"]
            )
            step = COUNT_DOWN if this == names[0] else "($M = $N)"
            rules.append(f"({this} $N{carried}) {work} {step} {self.some('*', 0.1)}({following} $M{carried})")
        argument = " TERM" if carried else ""
        other = f"*({self.choice(names)} {self.random.randrange(3)}{argument})"
        elsewhere = self.some(self.choice([f"(collect 1) {other} (into $L) $L", f"(exhaust) {other}", other]), 0.85)
        rounds = self.part_of(min(self.options.heap, 4000), 0.25, 0.7)
        return [*rules, self.run(f"{elsewhere} ({names[0]} {rounds}{argument})")]

    def long_cycle(self):
        """Too long to be inlined into one loop. Each step cuts a multi-query, with a term in hand."""
        count = self.random.randint(9, 12)
        rules = [f"(pick% {number}) (always) (always) (always)" for number in (1, 2, 3)]
        rules += [*UPTO, "(step%-0 0 $Held) (just) done $Held"]
        for index in range(count):
            step = COUNT_DOWN if index == 0 else "($M = $N)"
            following = f"{self.some('*', 0.3)}(step%-{(index + 1) % count} $M $Held)"
            rules.append(f"(step%-{index} $N $Held) *(pick% $P) ($P > 1) (just) {step} {following}")
        entries = " (or) ".join(f"(step%-{index} 1 $Held)" for index in range(count))
        rounds = self.part_of(min(self.options.heap, 4000), 0.02, 0.12)
        return [*rules, self.run(f"(upto% 2 $Held) (select) {entries} (cycling) (step%-0 {rounds} $Held)")]

    def endless_chain(self):
        """More nested queries than the stack has room for, none of which returns."""
        count = self.random.randint(40, 110)
        rules = [f"(link%-{count} $N) $N (quit)"]
        for index in range(count):
            this, following = f"(link%-{index} $N)", f"link%-{index + 1}"
            rules += [f"{this} (never) odd ({following} $N)", f"{this} ($N plus 1 into $M) ({following} $M)"]
            rules.append(f"{this} (quit)")
        return [*rules, self.run("(random from 1 to 3 into $N) (link%-0 $N)")]

    def sharing(self):
        """Many references to one term, which would not fit as so many copies."""
        length = min(self.part_of(self.options.heap, 0.01, 0.08), 60)
        copies = min(self.part_of(self.options.heap, 0.02, 0.1), 200)
        rules = [*UPTO, "(front% $T [$X $X | $T])", "(many% 0 $ []) (just)"]
        if self.chance(0.7):
            rules.append(f"(many% $N $R [$R | $T]) {COUNT_DOWN} (many% $M $R $T)")
        else:
            copies = self.random.randint(3, 9)
            rules.append(f"(many% $N $R $Out) {COUNT_DOWN} (many% $M $R $T) ($Out = [$R $T | $T])")
        rules += [f"(use% $) (never) case {index} (line)" for index in range(self.choice([0, 3, 12, 12, 20]))]
        rules.append(self.choice(["(use% [[$A $B | $] | $]) $A $B", "(use% [[$A | $] | $T]) (nonempty $T) $A"]))
        make = self.choice(["(front% $T $R) ($R = [ATOM | $])", "(front% $T $R) ($R = [$ ATOM | $])", "($R = $T)"])
        check = self.some("(fully bound $R)", 0.7)
        after = self.choice(["", "", "", "(fully bound $L)", "($L = [$First | $]) ($First = $R)"])
        return [*rules, self.run(f"(upto% {length} $T) {make} {check} (many% {copies} $R $L) {after} (use% $L)")]

    def bindings(self):
        """Binds more variables than the auxiliary heap has words, mostly with no choice that could undo it."""
        count = min(self.part_of(self.options.heap, 0.18, 0.32), 2500)
        rules = [*ENDS, "(blanks% 0 []) (just)", f"(blanks% $N [$ | $T]) {COUNT_DOWN} (blanks% $M $T)"]
        rules += self.choice(
            [
                ["(fill% [] $)", "(fill% [$V | $T] $V) (fill% $T $V)"],
                ["(fill% [] $)", "(fill% [$H | $T] $V) ($H = $V) (fill% $T $V)"],
                ["(fill% [$V] $V) (just)", "(fill% [$H $H | $T] $V) (fill% [$H | $T] $V)"],
                ["(fill% $L $V) ($L = [$ | $T]) (append $T [$V] $L)"],
            ]
        )
        needs_room = ["", "(collect $Y) *($Y is one of [1 2 3 4 5 6]) (into $Few) $Few"]
        needs_room += ["(get input $Line) $Line"] * self.setting.makes_words
        work = f"(blanks% {count} $L) {self.some('IDLE', 0.3)} (fill% $L TERM) {self.choice(needs_room)}"
        return [*rules, self.run(f"{work} (last% $L $Z) $Z")]

    def copies(self):
        """Copies about as many terms as there is room for, through a collection or a variable."""
        options = self.options
        item = self.choice(["$N", "$X", "[$N]", "[$N | $X]", "[$N | 1]", "[$X [$N] []]", "[$N $]", "[TERM | ATOM]"])
        count = min(self.part_of(min(options.heap / 3, options.aux), 0.1, 1), 1500)
        rules = [
            *ENDS,
            "(global variable (kept% $))",
            "(each% $N $N)",
            f"(each% $N $Out) {COUNT_DOWN} (just) *(each% $M $Out)",
        ]
        collect = f"(collect {item}) *(each% {count} $N) (into $L)"
        use = "(last% $L $Z) $Z"
        if self.chance(0.5):
            collect, use = f"(exhaust) {{ {collect} (now) (kept% $L) }} (kept% $L)", f"{use} (now) ~(kept% $)"
        return [*rules, self.run(f"{self.made_value()} {collect} {use}")]

    def wide(self):
        """More live variables than a routine has locals, and sometimes more than the heap has words."""
        heap = self.options.heap
        count = self.part_of(heap, 1.5, 3.5) if heap < 100 and self.chance(0.6) else self.random.randint(14, 40)
        steps = " ".join(f"($X plus {index} into $V{index})" for index in range(count))
        values = " ".join(f"$V{index}" for index in range(count))
        recursion = f"(if) {COUNT_DOWN} (then) (wide% $M $X) (endif)"
        middle = self.choice(["", "", "IDLE", "(upto% 5 $Made) $Made", recursion])
        if count > heap:
            middle = recursion  # only then are the variables kept on the heap
        use = self.choice([values, f"(if) (never) (then) {values} (endif) $V0"])
        ballast = self.part_of(min(heap, 2000), 0, 0.5)
        work = f"(random from 1 to 3 into $X) (upto% {ballast} $L) (wide% 2 $X) STAR(wide% 0 $X) (last% $L $Z) $Z"
        return [*UPTO, *ENDS, f"(wide% $N $X) (number $N) {steps} {middle} {use}", self.run(work)]

    def churn(self):
        """Makes garbage until the collector has run, and carries values of every kind through it."""
        carried = [f"$C{index}" for index in range(self.choice([1, 2, 3, 5, 8]))]
        size = self.random.randint(3, 12)
        rounds = self.part_of(self.options.heap / size, 0.3, 0.8)
        kept = " ".join(carried)
        turned = " ".join([*carried[1:], carried[0]])
        changed = " ".join(self.choice([each, "$L", f"[$N | {each}]", "[$N NUMBER]"]) for each in carried)
        when = self.choice(["(never)", f"($N = {self.random.randint(1, rounds)})", "($N < 3)"])
        step = (
            f"(if) {when} (then) (churn% $M $L {changed}) (else) (churn% $M $L {self.choice([kept, turned])}) (endif)"
        )
        rules = [
            f"(churn% 0 $L {kept}) (just) $L {kept}",
            f"(churn% $N $ {kept}) (upto% {size} $L) {COUNT_DOWN} {step}",
        ]
        values = " ".join(self.choice(["NUMBER", "NUMBER", "TERM", "$X", "[NUMBER $X]", "$Free"]) for _ in carried)
        return [*UPTO, *rules, self.run(f"{self.made_value()} (churn% {rounds} [] {values}) ($Free = ATOM) $X $Free")]

    def deep(self):
        """Recursion that has work left after each query, deep enough to leave the Z-machine's stack."""
        depth = min(self.part_of(self.options.heap, 0.02, 0.2), 600)
        after = self.choice(
            [
                "($B plus 1 into $Out)",
                "(if) ($N > $B) (then) ($Out = $N) (else) ($Out = $B) (endif)",
                "(upto% 3 [$H | $]) ($B plus $H into $Out)",
                "{ ($Out = $B) (or) ($N = 2) ($Out = 0) }",
            ]
        )
        call = "STAR(deep% $M $B)"
        call = self.choice(
            [call, call, f"(if) {call} (then) (else) ($B = 0) (endif)", f"(collect $B) {call} (into [$B | $])"]
        )
        bottom = self.choice(["", "", "", "(stop)", "(fail)", "bottom", "IDLE"])
        rules = [f"(deep% 0 0) JUST {bottom}", f"(deep% $N $Out) {COUNT_DOWN} {call} {after}"]
        return [*UPTO, *rules, self.run(f"STAR(deep% {depth} $R) $R")]

    def collections(self):
        """Collections inside (collect words), where what they print joins what they collect."""
        element = self.choice([lambda: self.choice(ITEMS), self.number, self.atom])
        prints = ["", "", "lamp", "red rope", "$X", "$X", "NUMBER", "(span @strong) { x }", "(line) ,"]
        rules = [f"(source% {element()} $X) (bound $X) {self.choice(prints)}" for _ in range(self.random.randint(1, 3))]
        search = f"*(source% $E $X) {self.some(self.choice(prints), 0.3)}"
        gather = self.choice(
            [
                *[f"(collect $E) {search} (into $L)"] * 4,
                f"(collect [$E]) {search} (into $L)",
                f"(collect words) {search} $E (into $L)",
                f"(collect $I) (collect $E) {search} (into $I) (into [$L])",
            ]
        )
        uses = [
            "(exhaust) { *($Y is one of $L) (if) (KIND $Y) (then) yes (else) no (endif) }",
            "(exhaust) { *($Y is one of $L) (if) (object $Y) (then) a (elseif) (number $Y) (then) b (else) c (endif) }",
            "(now) (kept% $L)",
            "$L",
            "(exhaust) { *($Y is one of $L) ($Y plus 1 into $Z) $Z }",
        ]
        rules += ["(global variable (kept% $))", f"(inner% $X) {gather} {' '.join(self.random.sample(uses, 2))}"]
        printing = self.some("(inner% $X)", 0.3)
        work = (
            f"{self.made_value()} {printing} (collect words) STAR(inner% $X) (into $W) $W (exhaust) {{ (kept% $K) $K }}"
        )
        return [*rules, self.run(work)]
