"""Fits a checked program to its target: decides what becomes of links, resources and (log).

This comes before the search for what can run, because it changes the answer. A word that only a (log) mentions is in
the debugger's dictionary, and not in a story's.
"""

from dgz.language import builtins
from dgz.language.capabilities import Target
from dgz.program.model import Number
from dgz.program.terms import variable
from dgz.resolve.check import CheckedProgram
from dgz.resolve.derive.resources import ResourceDefinition
from dgz.resolve.draft import Call, Goal, Group, Procedures, Prose, Rule, walk


def specialise(checked: CheckedProgram, target: Target) -> None:
    """Changes the rules in place, so a checked program serves one target only."""
    assert checked.target is None, "this program has been specialised already"
    checked.target = target
    procedures = checked.procedures
    for procedure in list(procedures.values()):
        for rule in procedure.written_rules:
            specialise_rule(rule, procedures, target)
    for number, definition in enumerate(checked.resources):
        _add_resource_rules(number, definition, procedures, target)
    _add_can_embed_rule(procedures, target)


def specialise_rule(rule: Rule, procedures: Procedures, target: Target) -> None:
    for goal in walk(rule.body):
        if type(goal) is Group:
            _specialise_group(goal, rule, procedures, target)


def _specialise_group(group: Group, rule: Rule, procedures: Procedures, target: Target) -> None:
    if group.kind == "log" and not target.debugs:
        group.bodies = ()
    elif group.kind == "link resource $":
        # The name is looked up first, so a link to an undefined resource fails on every target.
        (name,), span = group.args, group.span
        if target.resources:
            number = rule.new_variable()
            lookup = procedures.call(builtins.RESOURCE_NUMBER, (name, number), span)
            link = Group("link resource number $", (number,), group.bodies, span)
        else:
            lookup = procedures.call(builtins.IS_RESOURCE, (name,), span)
            link = Group("link", (), group.bodies, span)
        group.kind, group.args, group.bodies = "block", (), ((lookup, link),)


def _add_resource_rules(number: int, definition: ResourceDefinition, procedures: Procedures, target: Target) -> None:
    head, variables, span = definition.rule.head, definition.rule.variables, definition.rule.span
    embed: Goal
    if target.resources:
        procedures[builtins.RESOURCE_NUMBER].add_rule(Rule((*head, Number(number)), (), variables, span))
        embed = procedures.call(builtins.EMBED_NUMBER, (Number(number),), span)
    else:
        embed = Prose((f"[{definition.resource.alt_text}]",), span, collectable=False)
    procedures[builtins.EMBED].add_rule(Rule(head, (procedures.call(builtins.JUST, (), span), embed), variables, span))


def _add_can_embed_rule(procedures: Procedures, target: Target) -> None:
    can_embed = procedures[builtins.CAN_EMBED]
    if not can_embed.queried_at:
        return
    span = can_embed.queried_at[0]
    rule = Rule((variable(0),), (), [""], span)
    body: tuple[Call, Call]
    if target.resources:
        number = rule.new_variable()
        body = (
            procedures.call(builtins.RESOURCE_NUMBER, (*rule.head, number), span),
            procedures.call(builtins.CAN_EMBED_NUMBER, (number,), span),
        )
    else:
        # The lookup changes no outcome, but it puts the resources' names in the dictionary, as dialogc does.
        body = procedures.call(builtins.IS_RESOURCE, rule.head, span), procedures.call(builtins.FAIL, (), span)
    rule.body = body
    can_embed.add_rule(rule)
