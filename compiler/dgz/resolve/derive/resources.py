"""Reads the (define resource $) declarations."""

import re
from typing import NamedTuple

from dgz.diagnostics import Report
from dgz.language import builtins
from dgz.program.model import Resource
from dgz.resolve.derive.prose import NotStatic, static_text
from dgz.resolve.draft import Procedures, Rule


class ResourceDefinition(NamedTuple):
    resource: Resource
    rule: Rule  # its head matches the values that name the resource


def read_resources(procedures: Procedures, report: Report) -> list[ResourceDefinition]:
    """Also gives the built-in that recognises a resource's name a fact for each."""
    definitions = []
    for rule in procedures[builtins.DEFINE_RESOURCE].rules:
        try:
            definitions.append(ResourceDefinition(_resource(rule), rule))
        except NotStatic as fault:
            help = "write a file name or URL, then optionally `;` and a description; escape $, #, @, * and ~ with \\"
            report.error("a resource definition can only hold plain text", fault.goal.span, help)
            continue
        procedures[builtins.IS_RESOURCE].add_rule(Rule(rule.head, (), rule.variables, rule.span))
    return definitions


def _resource(rule: Rule) -> Resource:
    """The body has the form `location, options; alt text`, where only the location is required."""
    before_alt_text, semicolon, alt_text = static_text(rule.body).partition(";")
    location, _, options = before_alt_text.partition(",")
    location = location.strip(" ")
    alt_text = alt_text.lstrip(" ") if semicolon else _default_alt_text(location)
    return Resource(rule.head[0], location, options.strip(" "), alt_text, rule.span)


def _default_alt_text(location: str) -> str:
    if location.startswith(("http:", "https:")):
        return location
    if location.startswith("mailto:"):
        return location.removeprefix("mailto:")
    return re.split(r"[/\\:]", location)[-1]
