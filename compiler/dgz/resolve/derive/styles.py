"""Reads the style classes that the program uses."""

from dgz.diagnostics import Label, Report, Span, fixes
from dgz.diagnostics.suggest import MAX_SEARCHES, nearest
from dgz.program.model import StyleClass
from dgz.resolve.derive.prose import NotStatic, static_text
from dgz.resolve.draft import Rule
from dgz.syntax import tree
from dgz.syntax.spans import ValueSpans


def read_styles(
    used: dict[tuple[str, str], Span], rules: dict[str, Rule], report: Report, spans: dict[str, ValueSpans]
) -> dict[str, StyleClass]:
    styles: dict[str, StyleClass] = {}
    for (name, keyword), span in used.items():
        if name not in styles:
            written = _declarations(rules[name], report) if name in rules else []
            styles[name] = StyleClass(name, [(key.lower(), value.lower()) for key, value in written], written)
            if name not in rules and len(styles) <= len(rules) + MAX_SEARCHES:
                _undefined(name, spans[span.path].find(tree.Word(name), span), rules, report)
        if keyword == "span $" and ("display", "none") in styles[name].declarations:
            message = f"(span @{name}) makes an invisible span, which can give strange spacing"
            report.warning(message, span, "use a class with `display: none` only for divs")
    return styles


def _declarations(rule: Rule, report: Report) -> list[tuple[str, str]]:
    try:
        declarations = [text.partition(":") for text in static_text(rule.body).split(";")]
    except NotStatic as fault:
        help = "put a backslash before #, $, @, * and parentheses, as in `color: \\#c0c0c0;`"
        report.warning("this style class is ignored, because it is not plain text", fault.goal.span, help)
        return []
    return [(name.strip(), value.strip()) for name, _, value in declarations if value.strip()]


def _undefined(name: str, span: Span, rules: dict[str, Rule], report: Report) -> None:
    """A class without a definition is legal and means no style, so only a likely slip gets a warning."""
    if meant := nearest(name, rules):
        related = (Label(rules[meant].span, f"@{meant} is defined here"),)
        offers = fixes.replace_with(f"@{meant}", span) if report.text_at(span) == f"@{name}" else []
        report.warning(f"there is no style class @{name}", span, f"did you mean @{meant}?", related, offers)
