"""Resources as the Z-machine shows them: it can embed none, and prints the alternative text in brackets."""

import re

from dgz.diagnostics import Report
from dgz.language import builtins
from dgz.program.terms import variable
from dgz.resolve.derive.prose import NotStatic, static_text
from dgz.resolve.draft import Procedures, Prose, Rule


def add_resource_rules(procedures: Procedures, report: Report) -> None:
    for rule in procedures["define resource $"].rules:
        span = rule.span
        try:
            shown = Prose((f"[{_alternative_text(static_text(rule.body))}]",), span, collectable=False)
        except NotStatic as fault:
            help = "write a file name or URL, then optionally `;` and a description; escape $, #, @, * and ~ with \\"
            report.error("a resource definition can only hold plain text", fault.goal.span, help)
            continue
        body = procedures.call("just", (), span), shown
        procedures["embed resource $"].rules.append(Rule(rule.head, body, rule.variables, span))
        procedures[builtins.RESOURCES].rules.append(Rule(rule.head, (), rule.variables, span))
    can_embed = procedures["interpreter can embed $"]
    for span in can_embed.queried_at[:1]:
        # The lookup changes no outcome, but it puts the resources' names in the dictionary, as dialogc does.
        lookup = procedures.call(builtins.RESOURCES, (variable(0),), span), procedures.call("fail", (), span)
        can_embed.rules.append(Rule((variable(0),), lookup, [""], span))


def _alternative_text(definition: str) -> str:
    location, described, description = definition.partition(";")
    if described:
        return description.lstrip(" ")
    location = location.partition(",")[0].strip(" ")
    if location.startswith(("http:", "https:")):
        return location
    return location.removeprefix("mailto:") if location.startswith("mailto:") else re.split(r"[/\\:]", location)[-1]
