"""Go to definition and declaration, references, and highlighting."""

from lsprotocol import types

from dgz.workbench.lsp.scanner import Kind, Role
from dgz.workbench.lsp.story import Mention, Story, Target


def definitions(story: Story, target: Target) -> list[types.Location]:
    return [mention.location for mention in _definitions(story, target)]


def _definitions(story: Story, target: Target) -> list[Mention]:
    if target.symbol.kind is Kind.PREDICATE:
        # One without rules may have an interface, or be made by (now).
        name = target.symbol.name
        return story.rules(name) or _in_role(story, target, Role.INTERFACE) or _in_role(story, target, Role.UPDATE)
    mentions = story.mentions(target)
    defining = [mention for mention in mentions if mention.is_definition]
    if not defining and target.symbol.kind in (Kind.OBJECT, Kind.CLOSURE_PARAMETER):
        return mentions[:1]  # any mention brings an object into being
    return defining


def declarations(story: Story, target: Target) -> list[types.Location]:
    return [mention.location for mention in _in_role(story, target, Role.INTERFACE) or _definitions(story, target)]


def _in_role(story: Story, target: Target, role: Role) -> list[Mention]:
    return [mention for mention in story.mentions(target) if mention.role is role]


def references(story: Story, target: Target, include_definitions: bool) -> list[types.Location]:
    return [mention.location for mention in story.mentions(target) if include_definitions or not _declares(mention)]


def _declares(mention: Mention) -> bool:
    return mention.is_definition or mention.role is Role.INTERFACE


def highlights(story: Story, target: Target) -> list[types.DocumentHighlight]:
    return [
        types.DocumentHighlight(mention.range, _highlight_kind(mention))
        for mention in story.mentions(target)
        if mention.clause.document is target.mention.clause.document
    ]


def _highlight_kind(mention: Mention) -> types.DocumentHighlightKind:
    if mention.is_definition or mention.role is Role.UPDATE:
        return types.DocumentHighlightKind.Write
    return types.DocumentHighlightKind.Read
