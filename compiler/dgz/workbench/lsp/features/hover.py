"""What the editor shows about the name under the pointer."""

import re
from pathlib import Path
from typing import Final, NamedTuple

from lsprotocol import types

from dgz.language import builtins
from dgz.syntax.dump import phrase as fill_signature
from dgz.syntax.source import SPACE
from dgz.workbench.lsp.documents import BYTE_ORDER_MARK, Clause, phrase_end
from dgz.workbench.lsp.facts import Facts
from dgz.workbench.lsp.scanner import Kind, Role
from dgz.workbench.lsp.story import Mention, Story, Target

_NAME: Final = "name $"  # what libraries call the predicate that prints an object's name
_FEW_RULES: Final = 4
_MOST_LINES: Final = 12  # of a quoted definition
# Only those that can make markup, because some editors show the backslashes.
_MARKDOWN_MARK: Final = re.compile(r"[\\`*_\[<&~|]|^[#>=+-]", re.MULTILINE)


class _Page(NamedTuple):
    code: str
    paragraphs: list[str]
    details: str = ""  # lines with code in them


def hover(story: Story, target: Target, facts: Facts, markdown: bool) -> types.Hover | None:
    match target.symbol.kind:
        case Kind.PREDICATE:
            page = _predicate(story, target, facts)
        case Kind.OBJECT:
            page = _object(story, target, facts)
        case Kind.STYLE_CLASS:
            page = _style_class(story, target)
        case Kind.KEYWORD:
            page = _Page(f"({target.symbol.name})", ["Special syntax."])
        case _:
            return None
    return types.Hover(_as_markdown(page) if markdown else _as_plain_text(page), target.mention.range)


def _as_plain_text(page: _Page) -> types.MarkupContent:
    blocks = [page.code, *page.paragraphs, page.details]
    return types.MarkupContent(types.MarkupKind.PlainText, "\n\n".join(filter(None, blocks)))


def _as_markdown(page: _Page) -> types.MarkupContent:
    """The author's text stays text: nothing in it becomes a link, an image or HTML."""
    escaped = [_MARKDOWN_MARK.sub(r"\\\g<0>", paragraph) for paragraph in page.paragraphs]
    paragraphs = [re.sub(r"(?<=\S)\n(?=\S)", "  \n", paragraph) for paragraph in escaped]
    blocks = [_fenced(page.code, "dialog"), *paragraphs, _fenced(page.details, "text")]
    return types.MarkupContent(types.MarkupKind.Markdown, "\n\n".join(filter(None, blocks)))


def _fenced(text: str, language: str) -> str:
    fence = "```"
    while fence in text:
        fence += "`"
    return f"{fence}{language}\n{text}\n{fence}" if text else ""


def _predicate(story: Story, target: Target, facts: Facts) -> _Page:
    name = target.symbol.name
    interfaces = [mention for mention in story.mentions(target) if mention.role is Role.INTERFACE]
    rules = story.rules(name)
    is_access = bool(rules) and rules[0].role is Role.ACCESS
    own = [rule for rule in rules if rule.token.name == name]
    general = [rule for rule in own if _is_general(rule)]
    if interfaces:
        code = _written_phrase(interfaces[0])
    elif is_access:
        code = _quoted([rule.clause for rule in rules])
    else:
        code = _written_phrase(general[0]) if general else f"({name})"
    # Where a predicate has many rules, a comment above one of them is about that case alone.
    commented = interfaces + own[:1] if len(own) <= _FEW_RULES else interfaces or general[:1]
    comment = next(filter(None, (comment_above(mention.clause) for mention in commented)), "")
    what = []
    if name in builtins.PUBLIC:
        what.append("Built in.")
    if is_access:
        what.append("An access predicate.")
    elif name in facts.kinds:
        what.append(f"Dynamic: {'the' if name == builtins.PARENT else 'a'} {facts.kinds[name].value}.")
    if rules and not is_access:
        what.append(_count_rules(rules))
    return _Page(code, [comment, " ".join(what) or "No rules."])


def _is_general(rule: Mention) -> bool:
    assert rule.token.phrase
    tokens = [parameter.token for parameter in rule.token.phrase.parameters]
    return rule.role is not Role.RULE or all(token and token.kind is Kind.VARIABLE for token in tokens)


def _count_rules(rules: list[Mention]) -> str:
    files = dict.fromkeys(Path(rule.clause.document.path).name for rule in rules)
    where = ", ".join(files) if len(files) <= 3 else f"{len(files)} files"
    return f"{len(rules)} {'rule' if len(rules) == 1 else 'rules'}, in {where}."


def _object(story: Story, target: Target, facts: Facts) -> _Page:
    name = target.symbol.name
    mentions = story.mentions(target)
    comments = (comment_above(mention.clause) for mention in mentions if mention.is_definition)
    lines = []
    if printed := next(filter(None, map(_printed_name, mentions)), None):
        lines.append(f"Name: {printed}")
    for title, predicates in (("Traits", facts.traits), ("At the start", facts.flags)):
        if holding := facts.holding_for(name, predicates):
            lines.append(f"{title}: " + ", ".join(fill_signature(each, ["*"]) for each in holding))
    if name in facts.parents:
        relation = f"#{facts.relations[name]}" if name in facts.relations else "in"
        lines.append(f"Starts {relation} #{facts.parents[name]}")
    return _Page(f"#{name}", [next(filter(None, comments), "")], "\n".join(lines))


def _printed_name(mention: Mention) -> str | None:
    """The body of a (name $) rule, if the mention is its parameter."""
    clause, head = mention.clause, mention.clause.scanned.head
    if head is None or head.name != _NAME or head.closer is None or mention.token.place > head.closer:
        return None
    head_end = head.closer
    after_head = "\n".join(clause.text.split("\n")[head_end.line :])[head_end.end :]
    return " ".join(re.sub(r"(\\.)|%%.*", r"\1", after_head).split())


def _style_class(story: Story, target: Target) -> _Page:
    clauses = [mention.clause for mention in story.mentions(target) if mention.is_definition]
    if not clauses:
        return _Page(f"@{target.symbol.name}", ["A style class with no definition."])
    return _Page(_quoted(clauses[:1]), [comment_above(clauses[0])])


def _written_phrase(mention: Mention) -> str:
    phrase = mention.token.phrase
    assert phrase
    return " ".join(mention.clause.written(phrase.opener, phrase_end(phrase)).split()).lstrip("~")


def _quoted(clauses: list[Clause]) -> str:
    lines = [line for clause in clauses for line in clause.text.split("\n") if line.strip(SPACE)[:2] not in ("", "%%")]
    return "\n".join(lines if len(lines) <= _MOST_LINES else [*lines[:_MOST_LINES], "..."])


def comment_above(clause: Clause) -> str:
    """One empty line may stand between. Then a comment that begins with a ruler is the title of a whole section."""
    lines, end = clause.document.lines, clause.line
    if end > 0 and not lines[end - 1].strip(SPACE):
        end -= 1
    start = end
    while start > 0 and lines[start - 1].lstrip(BYTE_ORDER_MARK).startswith("%%"):
        start -= 1
    if end < clause.line and lines[start].startswith("%%%%"):
        return ""
    return "\n".join(line.lstrip(BYTE_ORDER_MARK + "%").strip(SPACE) for line in lines[start:end]).strip("\n")
