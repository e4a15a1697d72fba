"""Writes random programs that print: spacing, capitals, styles and areas, across rules that backtrack and stop."""

STYLES = """
(style class @bar)	height: 3em;
(style class @tint)	color: red; background-color: \\#204060; text-decoration: none;
(style class @bold)	font-weight: bold;
(style class @calm)	font-weight: normal; font-style: italic; color: blue;
(style class @bare)
(style class @gap)	margin-top: 1em; margin-bottom: 2em;
(style class @left)	float: left; width: 8ch; font-family: monospace;
(style class @right)	float: right; width: 40%; margin-top: 1em;
(style class @gone)	display: none;
"""
WORDS = ["oak", "ash elm", "Yew", "é", "élm", "3", "x.", ",", ". then", "\\(", "\\)", "semi-", '"q"', "“q”", "—", "$V"]
VALUES = ["@fir", "@,", "@\\(", "@k", "7", "#log", "[a , [b]]", "[]", "@evergreens"]
SPACING = ["(no space)", "(space)", "(line)", "(par)", "(uppercase)"] * 3 + ["(nbsp)", "(space 2)", "(get key $)"]
EMPHASIS = ["(bold)", "(italic)", "(roman)", "(unstyle)"]
AREAS = [f"(span @{name})" for name in ("bold", "calm", "bare", "tint")] + ["(link)"]
BLOCKS = [f"(div @{name})" for name in ("gap", "bare", "bold", "left", "right", "tint", "gone")]
BLOCKS += ["(status bar @bar)", "(status bar @tint)", "(inline status bar @bar)"]
BLOCKS += ["(status bar @gone)", "(inline status bar @gone)", "(status bar @bar with height $V)"]
SCREEN = ["(body style @tint)", "(reset body style)", "(clear)", "(clear all)", "(progress bar 1 of 3)"]
SCREEN += ["(save undo $)", "(get input $)", "(space $V)"]
PREDICATES = 7
TRIALS = 12


class Writer:
    """Each program leaves out some features, since the compiler has simpler code for programs without them."""

    def __init__(self, random):
        self._random = random
        self._areas = self._some(AREAS + BLOCKS)
        self._commands = self._some(SPACING + EMPHASIS + SCREEN) or ["(line)"]
        self._collects = random.random() < 0.5

    def program(self):
        random = self._random
        lines = [
            "(library version)",
            STYLES,
            "(global variable (trial 0))",
            "(program entry point) (transcript on) (next)",
        ]
        lines.append("(error $Code entry point) error $Code (next)")
        lines.append(
            "(next) *(repeat forever) (trial $N) ($N plus 1 into $M) (now) (trial $M) (stoppable) (run $N) (fail)"
        )
        lines.append("(toss) (random from 0 to 2 into $N) ($N > 0)")
        lines.append(f"(run {TRIALS}) (quit)")
        lines += [f"(run {n}) ($V = {random.choice(VALUES)}) {self._body(-1, 3)}" for n in range(TRIALS)]
        for number in range(PREDICATES):
            lines += [f"(p{number} $V) {self._body(number, 2)}" for _ in range(random.randint(1, 3))]
        lines.append("(names $V) ivy (toss) $V moss, (or) fern")
        return "\n".join(lines) + "\n"

    def _some(self, options):
        share = self._random.choice([0.15, 0.5, 1])
        kept = {option for option in sorted(set(options)) if self._random.random() < share}
        return [option for option in options if option in kept]

    def _body(self, caller, depth):
        return " ".join(self._goal(caller, depth) for _ in range(self._random.randint(1, 4)))

    def _goal(self, caller, depth):
        random = self._random
        roll = random.random()
        if roll < 0.33:
            return random.choice(WORDS if roll < 0.29 else VALUES)
        if roll < 0.55:
            return random.choice(self._commands)
        if roll < 0.7 and caller + 1 < PREDICATES:
            value = random.choice(["$V", *VALUES])
            return f"{random.choice(['', '*'])}(p{random.randrange(caller + 1, PREDICATES)} {value})"
        if roll < 0.76 or not depth:
            return random.choice(["(toss)"] * 4 + ["{ (toss) (or) (stop) }", "(names $V)", "oak"])
        one, other = self._body(caller, depth - 1), self._body(caller, depth - 1)
        forms = [
            f"{{ {one} (or) {other} }}",
            f"(exhaust) {{ {one} }}",
            f"(if) (toss) (then) {one} (else) {other} (endif)",
        ]
        forms += [f"(if) {one} (then) {other} (endif)", f"(stoppable) {{ {one} }}"]
        forms += [f"(exhaust) {{ (collect words) *(names $V) {one} (into $W) $W }}"] * self._collects
        forms += [f"{random.choice(self._areas)} {{ {one} }}" for _ in range(4) if self._areas]
        return random.choice(forms)
