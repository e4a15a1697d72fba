"""Which rules ran. A build made with `Options.debug` has a `nop` where the body of each rule begins."""

import re
from collections.abc import Mapping
from typing import Final, NamedTuple

from dgz.codegen.emit.origin import Origin
from dgz.diagnostics import Span
from dgz.pipeline import Build
from dgz.program.model import Builtin, Object, Or, Predicate, Rule
from dgz.program.walk import walk
from dgzvm.core.memory import Memory
from dgzvm.cpu.decoder import Decoder
from dgzvm.formats.story import load_story

# The compiler reads these itself.
DECLARATIONS: Final = frozenset(
    {
        *(f"story {part}" for part in ("ifid", "title", "author", "noun", "blurb", "release $")),
        *("library version", "removable word endings", "style class $", "define resource $"),
    }
)
_MOST_HEAD_LINES: Final = 20


class RuleUse(NamedTuple):
    head: str  # as the author wrote it
    span: Span
    ran: bool
    has_code: bool


def find_marks(built: Build) -> dict[int, Span]:
    """The rule that each mark begins, by address."""
    story = load_story(built.story.data)
    decoder = Decoder(story, Memory(story))
    origins = dict(built.story.origins)
    marks = {}
    after_headers = [extent[1:] for extent in built.story.routines.values()]
    for extent in after_headers + [extent for _, extent in built.story.detached]:
        address, origin = extent.start, None
        while address < extent.stop:
            origin = origins.get(address, origin)
            instruction = decoder.instruction(address)
            if instruction.name == "nop" and isinstance(origin, Origin) and origin.rule:
                marks[address] = origin.rule
            address = instruction.next
    return marks


def rule_uses(built: Build, with_code: set[Span], entered: set[Span], texts: Mapping[str, str]) -> list[RuleUse]:
    """Facts that have become data are left out, since nothing shows whether they were looked up."""
    program = built.program
    lines = {path: text.split("\n") for path, text in texts.items()}
    names = {span: name for name, span in program.unused_rules}
    for predicate in program.predicates:
        if not _is_trait(predicate):
            traceable = (rule for rule in predicate.rules if rule.span in with_code or not _is_fact(rule))
            names |= {rule.span: predicate.name for rule in traceable}
    return [
        RuleUse(_head_at(span, lines[span.path]) or f"({name})", span, span in entered, span in with_code)
        for span, name in sorted(names.items())
        if span.line and name not in DECLARATIONS
    ]


def _head_at(span: Span, lines: list[str]) -> str | None:
    """From the start of a rule to the bracket that closes its head, on one line and without comments."""
    text = "\n".join(lines[span.line - 1 : span.line - 1 + _MOST_HEAD_LINES])[span.column - 1 :]
    if not re.match(r"[~@*]*\(", text):
        return None
    head, depth = "", 0
    for token in re.findall(r"\\.|%%.*|(?s:.)", text):
        if not token.startswith("%%"):
            head += token
        depth += {"(": 1, ")": -1}.get(token, 0)
        if token == ")" and depth == 0:
            return " ".join(head.split())
    return None


def _is_fact(rule: Rule) -> bool:
    """Slashes in a head become a choice between unifications in the body."""
    return all(isinstance(goal, Or) or (isinstance(goal, Builtin) and goal.name == "$ = $") for goal in walk(rule.body))


def _is_trait(predicate: Predicate) -> bool:
    """The front end replaces the rules of a trait by facts, and by helpers whose names begin with a parenthesis."""
    only_names_objects = predicate.arity == 1 and all(
        isinstance(rule.head[0], Object) and not rule.body for rule in predicate.rules
    )
    return only_names_objects or predicate.name.startswith("(")
