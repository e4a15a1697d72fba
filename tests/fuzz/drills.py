"""Generates programs that put one family of built-ins through many short, independent steps.

Rules drawn at random use each built-in seldom, and mostly on values that the compiler can see. Here values of every
kind arrive at run time, which is what the support routines are for.
"""

from tests.fuzz.interaction import CLEARING, PROSE, STYLES, style_classes
from tests.fuzz.templates import Templates
from tests.fuzz.terms import HOLDERS, ITEMS
from tests.fuzz.tree import Node

# (hide $ $) passes a value on, but as far as the compiler can tell, it may give any of (other $).
HIDING = ["(hide% $X $Y) (if) (always) (then) ($Y = $X) (else) *(other% $Y) (endif)"]
HIDING += [f"(other% {value})" for value in ("1", "#box", "@x", "[]", "[1 [x]]")]

# $R and $S are bound after the terms that hold them are made. $U and $W stay unbound. $E and $F are made words.
VALUES = {
    "SIMPLE": ["1", "2", "@lamp", "@rope", "#bell", "$R", "$E", "$E", "$F", "$U", "[]"],
    "ELEMENT": ["SIMPLE"] * 5 + ["[SIMPLE]", "[SIMPLE SIMPLE]"],
    "LIST": ["[]", "[ELEMENT]", "[SIMPLE SIMPLE]", "[ELEMENT ELEMENT ELEMENT]", "[SIMPLE SIMPLE SIMPLE SIMPLE]"]
    + ["[ELEMENT | $S]", "[SIMPLE SIMPLE | $S]", "[ELEMENT | $W]", "[SIMPLE | 3]", "$S"],
    "VALUE": ["SIMPLE", "SIMPLE", "LIST", "LIST", "[[[[[[[[[[SIMPLE] SIMPLE]]]] 1]]]] ELEMENT]"],
    "LETTER": ["@a", "@s", "@lamp", "@ing", "1", "0", "16383", "$R", "$E", "$F", "@é", "@\\.", "#bell", "@lighthouse"],
}
TERM_STEPS = [
    ("VALUE", "VALUE", "($A = $B)"),
    ("LIST", "LIST", "($A = $B)"),
    ("SIMPLE", "SIMPLE", "($A = $B)"),
    ("VALUE", "VALUE", "~($A = $B)"),
    ("VALUE", "VALUE", "([$A $A] = [$B ELEMENT])"),
    ("SIMPLE", "SIMPLE", "($A = @lamp) ($B = 1)"),
    ("ELEMENT", "LIST", "STAR($A is one of $B)"),
    ("SIMPLE", "LIST", "($A is one of $B)"),
    ("1", "LIST", "(SIMPLE is one of $B)"),
    ("SIMPLE", "1", "($A is one of [1 lamp 2 rope #bell])"),
    ("LIST", "VALUE", "(append $A $B $C) $C"),
    ("LIST", "LIST", "(append $A $C $B) $C"),
    ("LIST", "SIMPLE", "STAR(split $A by $B into $C and $D) $C $D"),
    ("SIMPLE", "VALUE", "(hide% $A $C) ($C = @lamp) ~($B = 1)"),
    ("SIMPLE", "LIST", "(split $B by [$A rope] into $C and $) $C"),
    ("LIST", "LIST", "*(split $A by $B into $C and $D) $C $D"),
    ("VALUE", "VALUE", "(KIND $A) ~(KIND $B)"),
    ("VALUE", "VALUE", "(collect [$A $C]) *($C is one of [$B $A]) (into $D) $D"),
    ("SIMPLE", "1", "(split word $A into $C) $C"),
    ("SIMPLE", "1", "(table% $A $C) $C"),
    ("SIMPLE", "SIMPLE", "($A OPERATOR $B into $C) $C"),
    ("NUMBER", "1", "($A OPERATOR DIVISOR into $C) $C"),
]
WORD_STEPS = [
    ("[LETTER LETTER]", "1", "(join words $A into $C) $C (split word $C into $D) $D"),
    ("[LETTER LETTER | $S]", "SIMPLE", "(join words $A into $C) (uppercase) $C ($C = $B)"),
    ("[LETTER]", "1", "(join words $A into $C) (unknown word $C) $C"),
    ("LETTER", "1", "(split word $A into $C) (uppercase) $C (join words $C into $D) ($D = $A)"),
    ("SIMPLE", "SIMPLE", "(unknown word $A) ~(unknown word $B)"),
    ("1", "1", "(get key $C) (uppercase) $C (get key $D) $D"),
    ("LIST", "1", "(get input $C) $C *($D is one of $C) $D ($D is one of $A)"),
]


def drill(random, setting):
    writer = Drills(random, setting)
    drills = [writer.terms, writer.terms, writer.state]
    drills += [writer.screen] * 2 * ("styles" in setting.features)
    drills += [writer.going_back] * ("system" in setting.features)
    drills += [writer.naming] * ("collect words" in setting.features)
    return writer.rules(random.choice(drills)())


class Drills(Templates):
    def __init__(self, random, setting):
        super().__init__(random, setting)
        self.holes |= VALUES | {
            "OPERATOR": ["plus", "minus", "times", "divided by", "modulo"],
            "DIVISOR": ["0", "1", "2", "3", "8", "256", "8192"],
            "THING": [*ITEMS, *HOLDERS],
        }

    def steps(self, bodies):
        """Each step is a rule, so that its variables are its own."""
        rules = [f"(step% {index}) {body}" for index, body in enumerate(bodies)]
        calls = " ".join(f"(exhaust) {{ *(step% {index}) ; }} (line)" for index in range(len(bodies)))
        return [*HIDING, *self.others(), *rules, f"(run %) {calls}"]

    def others(self):
        rules = [self.some("(other% $)", 0.7), self.some("(other% [$X $X 1]) ($X = 1)", 0.7)]
        rules.append(self.some("(other% $X) (join words [x x] into $X)", self.setting.makes_words))
        return filter(None, rules)

    def with_values(self, first, second, statements):
        """Runs the statements with two values in $A and $B, and then shows those."""
        first = self.filled(first)
        second = first if second == "VALUE" and self.chance(0.4) else self.filled(second)
        if second == first:
            second = second.replace("$E", self.choice(["$E", "$F", "@lamp"])).replace("$R", self.choice(["$R", "1"]))
        statements = self.filled(statements)
        text = f"{first} {second} {statements}"
        before = [self.made_word(name) for name in ("$E", "$F") if name in text]
        hidden = [
            self.choice(["(hide% {} {})"] * 4 + ["({} = {})"]).format(*each) for each in ((first, "$A"), (second, "$B"))
        ]
        after = [binding for binding in ("($R = 1)", "($S = [2 lamp])") if binding[1:3] in text]
        return " ".join([*before, *hidden, *after, statements, "$A $B"])

    def made_word(self, variable):
        if not self.setting.makes_words:
            return f"({variable} = @lamp)"
        parts = self.choice(["lamp s", "lamp s", "lamp ing", "rope s", "frob nitz", "frob nitz", "frob s", "frob nit"])
        return f"(join words [{parts}] into {variable})"

    def terms(self):
        steps = TERM_STEPS + WORD_STEPS * self.setting.makes_words
        keys = self.random.sample(["1", "2", "3", "@lamp", "@rope", "@x", "#bell", "#box"], 7)
        table = [f"(table% {key} {self.choice(['ATOM', '[ATOM $]', '[$ ATOM $]', '[[1] $]'])})" for key in keys]
        bodies = [self.with_values(*self.choice(steps)) for _ in range(5)]
        return [*table * any("table%" in body for body in bodies), *self.steps(bodies)]

    def state(self):
        """Stores, replaces and frees terms in the long-term heap, and uses (select) past its last branch."""
        self.holes["SIMPLE"] = [each for each in VALUES["SIMPLE"] if each != "$U" or self.chance(0.1)]
        self.holes["LIST"] = [each for each in VALUES["LIST"] if "$W" not in each]
        changes = [
            *["(now) (first% $A) (now) (second% $B)", "(now) (THING keeps% $A) (now) (THING keeps% $B)"] * 3,
            "(now) ~(first% $)",
            "(now) ~(THING keeps% $)",
            "(now) ~($ keeps% $)",
            "(hide% THING $O) (now) ($O keeps% $A) (now) ($O is marked%) (now) ~(THING is marked%)",
            "(hide% #coin $O) (hide% #bag $P) (now) ($O has parent $P) *($Q has parent $P) $Q",
            "(now) ~($ has parent $) ~(#apple has parent $)",
            "(first% $A)",
            "(THING keeps% 1)",
            self.some("(now) ($A keeps% $B)", 0.2),
        ]
        shown = "(exhaust) { (first% $X) $X } (exhaust) { (second% $Y) $Y } (exhaust) { *($Z keeps% $K) $Z $K }"
        bodies = [self.with_values("VALUE", "VALUE", f"{self.choice(changes)} (state%)") for _ in range(4)]
        end = self.choice(["stopping", "cycling", "at random", "then at random", "then purely at random"])
        branches = " (or) ".join(f"b{index}" for index in range(self.choice([1, 2, 3, 3, 4, 4, 130])))
        bodies.append(f"*($ is one of [1 2 3 4 5 6 7]) (select) {branches} ({end})")
        declarations = ["(global variable (first% $))", "(global variable (second% $))", f"(state%) {shown}"]
        return [*declarations, "(change%) (now) (#box keeps% 1)", *self.steps(bodies)]

    def going_back(self):
        """Saves with choices open and queries in progress, changes things, and comes back."""
        rules = ["(global variable (kept% 0))"]
        rules.append("(within% $N $Step $Back) ($N minus 1 into $M) (just) *(within% $M $Step $Back) (number $N)")
        bodies = []
        for _ in range(3):
            save, go_back = self.choice([("save undo", "undo"), ("save", "restore")])
            after = self.choice(["", "", "", "(now) ($A is marked%)", "(transcript on) (restart)"])
            change = f"(if) ($Back = 0) (then) (now) (kept% TERM) ($U = 1) (now) ~($ has parent $) ({go_back}) (endif)"
            rules.append(f"(within% 0 {len(bodies)} $Back) *($ is one of [1 2]) ({save} $Back)")
            depth = self.choice([0, 3, 40])
            saving = f"STAR(within% {depth} {len(bodies)} $Back)"
            bodies.append(self.with_values("VALUE", "1", f"{saving} {change} $Back (kept% $K) $K $U {after}"))
        return [*rules, *self.steps(bodies)]

    def naming(self):
        """Finds objects by their words, through a word map or by running the rules."""
        self.holes["WORD"] = ["lamp", "rope", "red", "x", "1", "lighthousekeeper", "old", "tin", "wet"]
        names = [f"(name% {thing}) {'WORD ' * self.random.randint(1, 4)}" for thing in [*ITEMS, *HOLDERS]]
        names += [self.choice(["(name% $) WORD", "(name% $X) (object $X) WORD", "(name% THING) (always) WORD"])]
        names += [self.some("(name% THING) (hide% VALUE $X) $X", 0.3)]
        candidates = self.choice(["*(object $O)", f"*($O is one of [{' '.join(ITEMS + HOLDERS)}])"])
        search = f"(determine object $O) {candidates} (from words) *(name% $O) (matching all of $A) $O"
        self.holes["TYPED"] = ["WORD", "WORD", "WORD", "$E", "$F", "$R"]
        inputs = ["[TYPED]", "[TYPED]", "[TYPED TYPED]", "[TYPED TYPED TYPED]", "[]", "[TYPED | $S]"]
        bodies = [self.with_values(self.choice(inputs), "1", search) for _ in range(4)]
        # Not as Rules, since an edit would turn the word map off, and so change the order of solutions.
        return [*(Node((self.filled(each),)) for each in names if each), *self.steps(bodies)]

    def screen(self):
        """Text, breaks and styles in every kind of area."""
        self.holes |= {
            "CLASS": ["@" + name for name in style_classes(self.setting)],
            "SMALL": ["0", "1", "3", "10", "90", "900", "$A"],
            "WORDS": [
                "one",
                "two",
                "“ — ”",
                "(uppercase) “Жук”",
                "(uppercase) (no space) élan",
                "(uppercase) three",
                "$A",
                "$B",
                "(no space) s",
                ",",
                *PROSE,
            ],
            "BREAK": ["(line)", "(par)", "(space)", "(no space)", "(space SMALL)", "(uppercase)", "(nbsp)"],
            "INLINE": ["WORDS", "WORDS", "WORDS BREAK", "BREAK WORDS", "STYLE WORDS", "(span CLASS) { INLINE INLINE }"],
            "STYLE": [f"({style})" for style in STYLES],
            "MEASURE": ["(progress bar SMALL of SMALL)", "(current div width $C) $C", "(current div height $D) $D"],
            "BLOCK": ["INLINE", "INLINE", "INLINE INLINE", "(exhaust) { MEASURE }", "(div CLASS) { BLOCK BLOCK }"],
            "FLOAT": ["(div @left) { BLOCK }", "(div @right) { BLOCK }", "BLOCK"],
            "BAR": [
                "status bar CLASS",
                "status bar @tall",
                "status bar CLASS with height SMALL",
                "inline status bar CLASS",
            ],
            "CLEAR": [f"({each})" for each in CLEARING] + ["(body style CLASS)", "(reset body style)"],
        }
        parts = ["BLOCK BLOCK BLOCK", "BLOCK (BAR) { FLOAT FLOAT BLOCK } BLOCK", "INLINE CLEAR BLOCK"]
        parts += [
            self.choice(
                [
                    "(link) { INLINE } BLOCK",
                    "(span CLASS) { BLOCK CLEAR }",
                    "(BAR) { BLOCK CLEAR }",
                    "(BAR) { (BAR) { BLOCK } BLOCK }",
                ]
            )
        ]
        return self.steps([self.with_values("3", "SIMPLE", self.choice(parts)) for _ in range(4)])
