"""Generates the statements that deal with the interpreter: prose, styles, areas, input, undo and saves."""

from tests.fuzz.terms import ANY, NUMBER, SAME_STEMS, WORD, WORDS, ListOf
from tests.fuzz.tree import Block, UnlikeDialogc, braces, goal, query

INTERACTION = {"prose": 2, "style": 3, "input": 2, "undo": 1, "system": 1}

PLAIN_CLASSES = {
    "strong": "font-weight: bold;",
    "spaced": "margin-top: 1em; margin-bottom: 2em;",
    "bar": "height: 1em;",
}
LAYOUT_CLASSES = {
    "slanted": "font-style: italic; font-weight: normal;",
    "typed": "font-family: monospace; text-decoration: reverse;",
    "tall": "height: 3em; text-decoration: none;",
    "share": "height: 10%;",
    "left": "float: left; width: 12ch;",
    "right": "float: right; width: 30%; font-weight: bold;",
    "hidden": "display: none;",
}
COLOUR_CLASSES = {
    "dusk": "color: blue; background-color: \\#102030;",
    "warm": "color: red;",
    "paper": "color: \\#203040; background-color: white; font-style: italic;",
}

PROSE = ["the old mill", "\\( aside \\)", '"quoted"', "“Élan” vital", "élan", "— ’tis", "3 o'clock", "end.", "a-b; c!"]
STYLES = ["bold", "italic", "reverse", "fixed pitch", "roman", "unstyle", "nbsp", "space 2", "space 5"]
CLEARING = ["clear", "clear all", "clear div", "clear links", "clear old", "clear status bar"]
SUPPORTS = ["undo", "quit", "status bar", "inline status bar", "styling", "color", "text alignment", "links"]
TYPED = [*WORDS, *SAME_STEMS, "lamps", "roping", "reding", "frobnitz", "1", "2", "16384", "007", ",", ".", "Q", "é"]


def typed_line(random):
    return " ".join(random.choices(TYPED, k=random.choice([0, 1, 1, 2, 3, 5])))


def style_classes(setting):
    classes = dict(PLAIN_CLASSES)
    if "styles" in setting.features:
        classes |= LAYOUT_CLASSES
    if "colours" in setting.features:
        classes |= COLOUR_CLASSES
    return classes


def unavailable(setting):
    """The kinds of statement that need a feature which the story lacks."""
    needs = {"input": "words", "style": "styles", "undo": "system", "system": "system"}
    needs |= {"collect_words": "collect words", "determine": "collect words"}
    return {kind for kind, feature in needs.items() if feature not in setting.features}


class Interaction:
    """Part of `goals.Body`."""

    def style_class(self):
        return "@" + self.random.choice(list(style_classes(self.world.setting)))

    def make_prose(self):
        return [goal("(uppercase)")] * self.chance(0.4) + [goal(self.random.choice(PROSE))]

    def make_style(self):
        form = self.random.randrange(14)
        if form == 0:
            return [query("space", self.scope.value(NUMBER))]
        if form == 1:
            return [query("progress bar", self.scope.value(NUMBER), "of", self.scope.value(NUMBER))]
        if form == 2:
            return [query("current div", self.random.choice(["width", "height"]), self.scope.pattern(NUMBER))]
        if form == 3:
            return [query(self.random.choice(CLEARING))]
        if form == 4 and "colours" in self.world.setting.features:
            return [query("body style", self.style_class()) if self.chance(0.7) else query("reset body style")]
        return [query(self.random.choice(STYLES)), self.mark()]

    def make_area(self):
        kinds = ["span", "span", "div", "div", "div", "status bar"]
        if "styles" in self.world.setting.features:
            kinds += ["status bar", "inline status bar", "link", "status bar with height"]
        kind = self.random.choice(kinds)
        body = self.block("any just")
        if kind == "link":
            return [goal(self.random.choice(["(link)", "(link [lamp])"]), braces(body))]
        if "status bar" in kind and self.chance(0.6):
            parts = [goal(f"(div {self.style_class()})", braces(Block((self.mark(),)))) for _ in range(2)]
            body = Block((*parts, *body.parts))
        if kind == "status bar with height":
            return [
                goal(query("status bar", self.style_class(), "with height", self.scope.value(NUMBER)), braces(body))
            ]
        return [goal(f"({kind} {self.style_class()})", braces(body))]

    def make_input(self):
        if self.chance(0.4):
            return [query("get key", self.scope.pattern(WORD))]
        return [query("get input", self.scope.pattern(ListOf(self.random.choice([WORD, ANY]))))]

    def make_undo(self):
        """Saves the state, goes on, and comes back to it once."""
        save, go_back = ("save undo", "undo") if self.chance(0.7) else ("save", "restore")
        is_back = self.scope.fresh(NUMBER)
        with self.nested("any just", "undo", undone=True):
            meanwhile = goal("(exhaust)", braces(Block(tuple(self.goals(2)))))
        first_time = Block((meanwhile, query(go_back)))
        return [query(save, is_back), goal(f"(if) ({is_back} = 0) (then)", first_time, "(endif)")]

    def make_system(self):
        form = self.random.randrange(10)
        if form == 0:
            return [self.random.choice([query("quit"), goal("(transcript on) (restart)"), query("restore")])]
        if form == 1:
            return [UnlikeDialogc(("(serial number)",))]
        if form < 4:
            return self.checked(self.random.choice(["transcript on", "transcript off", "transcript active"]))
        return self.checked("interpreter supports", self.random.choice(SUPPORTS))
