"""Finds slips in style classes. A browser and the Z-machine both ignore a declaration that they do not know."""

import re
from collections.abc import Iterable
from typing import Final

from dgz.diagnostics import Span, fixes
from dgz.diagnostics.suggest import MAX_SEARCHES, nearest
from dgz.resolve.derive.prose import NotStatic, static_text
from dgz.resolve.draft import Rule
from dgz.resolve.lint.slips import Slips

_SIDES: Final = ("", "-top", "-right", "-bottom", "-left", "-block", "-inline")
# CSS has many more. A name gets a note only if it is near one of these, so those near each other must all be here.
_PROPERTIES: Final = (
    *(f"{box}{side}" for box in ("margin", "padding") for side in _SIDES),
    *(f"border{side}{part}" for side in _SIDES for part in ("", "-color", "-style", "-width")),
    *(f"{bound}{size}" for bound in ("", "min-", "max-") for size in ("width", "height")),
    *(f"font{part}" for part in ("", "-family", "-size", "-style", "-variant", "-weight")),
    *(f"background{part}" for part in ("", "-color", "-image", "-position", "-position-x", "-position-y", "-size")),
    *(f"text-{part}" for part in ("align", "decoration", "indent", "shadow", "transform")),
    *(f"overflow{axis}" for axis in ("", "-x", "-y")),
    *("border-radius", "box-shadow", "box-sizing", "clear", "color", "cursor", "display", "float", "opacity"),
    *("letter-spacing", "line-height", "list-style", "position", "vertical-align", "visibility", "white-space"),
    *("word-spacing", "order", "top", "right", "bottom", "left", "-iftf-text-decoration", "-iftf-reverse-video"),
)
_COLOUR_KEYWORDS: Final = ("initial", "inherit", "unset", "revert", "transparent", "currentcolor", "canvas", "none")
_TAKES_COLOURS: Final = re.compile(r".*color|background|outline|border(-top|-right|-bottom|-left|-block|-inline)?")
_BESIDE_COLOURS: Final = (
    *("solid", "dashed", "dotted", "double", "groove", "ridge", "inset", "outset", "hidden", "thin", "medium", "thick"),
    *("repeat", "no-repeat", "round", "space", "cover", "contain", "fixed", "local", "scroll", "text", "auto"),
    *("top", "right", "bottom", "left", "center"),
)
_KEYWORDS: Final = {
    "font-weight": ("normal", "bold", "bolder", "lighter"),
    "font-style": ("normal", "italic", "oblique"),
    "text-align": ("left", "right", "center", "justify", "start", "end"),
    "float": ("left", "right", "none"),
    "clear": ("left", "right", "both", "none"),
}
_LINES_OF_A_CLASS: Final = 100  # how far to look for the place of a slip
_STRING_OR_ARGUMENTS: Final = re.compile(r"""\([^)]*\)|"[^"]*"|'[^']*'""")
_NEXT_NAME: Final = re.compile(r"\s([a-z][a-z-]*)\s*:")


def check_css(rules: Iterable[Rule], slips: Slips) -> None:
    for rule in list(rules)[:MAX_SEARCHES]:
        try:
            text = _STRING_OR_ARGUMENTS.sub("()", static_text(rule.body).lower())
        except NotStatic:
            continue  # that has a warning of its own
        for declaration in text.split(";"):
            _check(declaration.strip(), rule, slips)


def _check(declaration: str, rule: Rule, slips: Slips) -> None:
    name, colon, value = (part.strip() for part in declaration.partition(":"))
    first, *others = name.split() or [""]
    if others and first in _PROPERTIES:
        span = _place(first, rule, slips)
        offers = fixes.replace_with(f"{first}:", span) if span != rule.span else []
        slips.add(f"a colon is missing after {first}", span, "write `property: value;`", fixes=offers)
        return
    if not colon:
        return
    if name not in _PROPERTIES and not name.startswith("-"):
        _suggest("CSS property", name, _PROPERTIES, rule, slips)
    if following := _NEXT_NAME.search(value):
        span = _place(following[1], rule, slips, after=name)
        offers = fixes.insert_before("Add the semicolon", span, "; ") if span != rule.span else []
        message = f"a semicolon is missing before {following[1]}"
        slips.add(message, span, "without it, a browser ignores both declarations", fixes=offers)
        _check(value[following.start(1) :], rule, slips)
        value = value[: following.start()]
    value = value.removesuffix("!important").strip()
    if _TAKES_COLOURS.fullmatch(name):
        _check_colours(value, rule, slips)
    elif name in _KEYWORDS and value.isalpha() and value not in _KEYWORDS[name]:
        _suggest(name, value, _KEYWORDS[name], rule, slips)


def _check_colours(value: str, rule: Rule, slips: Slips) -> None:
    import webcolors

    colours = [*webcolors.names(), "rebeccapurple", *_COLOUR_KEYWORDS]
    words = value.split()
    if len(words) > 1 and "".join(words) in colours:
        words = [value]  # as in "light blue"
    for word in words:
        if re.fullmatch("[a-z -]+", word) and word not in colours and word not in _BESIDE_COLOURS:
            _suggest("colour", word, colours, rule, slips)


def _suggest(kind: str, name: str, known: Iterable[str], rule: Rule, slips: Slips) -> None:
    if meant := nearest(name, known, most_slips=2):
        span = _place(name, rule, slips)
        offers = fixes.replace_with(meant, span) if span != rule.span else []
        slips.add(f"there is no {kind} {name}", span, f"did you mean {meant}?", fixes=offers)


def _place(name: str, rule: Rule, slips: Slips, after: str = "") -> Span:
    """Where a name stands in a rule's body. Failing that, the rule's head."""
    start, text = rule.body[0].span, slips.report.sources.get(rule.span.path, "")
    body = "\n".join(text.split("\n")[start.line - 1 : rule.body[-1].span.line + _LINES_OF_A_CLASS])
    pattern = re.compile(rf"{re.escape(after)}.*?(?<![\w-])({re.escape(name)})(?![\w-])", re.IGNORECASE | re.DOTALL)
    found = pattern.search(body, start.column - 1)
    if not found:
        return rule.span
    *lines, before = body[: found.start(1)].split("\n")
    return Span(start.path, start.line + len(lines), len(before) + 1, len(name))
