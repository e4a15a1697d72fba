"""Makes small edits that leave what a program prints as it was, but change what the compiler can prove about it.

(always) and (never) are flags that no program changes, which the compiler cannot know.
"""

import re
from dataclasses import replace

from tests.fuzz.tree import SERIAL, Block, Edit, Node, Query, Rule, Term

# Each of these succeeds once, and leaves a choice behind that leads nowhere.
IDLE_CHOICES = [
    "{ (or) (fail) }",
    "{ (or) (never) }",
    "{ (never) (or) (always) (or) (never) }",
    "(if) (always) (then) { (or) (never) } (endif)",
    "(if) (always) (then) { (always) (or) (never) } (endif)",
    "(if) (never) (then) (else) { (always) (or) (never) } (endif)",
]
IDLE = [
    *IDLE_CHOICES,
    "{ (fail) (or) }",
    "(if) (never) (then) { (or) } (endif)",
    "(if) (never) (then) (stop) (endif)",
    "(if) (never) (then) (fail) (endif)",
    "(if) (always) (then) (endif)",
    "(exhaust) { (or) }",
    "(at most once) { (or) }",
    "(stoppable) { }",
    "(collect 1) (never) (into [])",
    "([$ | $] = [1 $])",
    "~(never)",
]
IDLE_CUT = "(if) (never) (then) (just) (endif)"  # not allowed inside some statements
AROUND = [
    ("{", "(or) (fail) }"),
    ("{", "(or) (never) }"),
    ("{ (never) (or)", "}"),
    ("(if) (always) (then)", "(endif)"),
    ("(if) (never) (then) (fail) (else)", "(endif)"),
]
_NAMES_OBJECT = re.compile(r"\(p%\S* #\S+\)")


def with_edits(rules, random):
    share = random.choice([0, 0, 0.03, 0.1])  # of the statements
    # A predicate that only names objects is a flag, with one solution for each. An edit would bring back the repeats.
    flags = {_predicate(each) for each in rules if isinstance(each, Rule) and _NAMES_OBJECT.match(str(each))}
    edited = []
    for each in rules:
        if not isinstance(each, Rule) or _predicate(each) in flags:
            edited.append(each)
            continue
        head, body = each.parts
        goals = list(_edited(body, random, share).parts)
        if random.random() < share:
            goals.insert(0, Edit((IDLE_CUT,)))
        edited.append(Rule((head, Block(tuple(goals)))))
        if random.random() < share:
            edited.insert(len(edited) - random.randrange(2), Edit((f"{_with_blanks(head, random)} (never) dead",)))
        if random.random() < share:
            edited.insert(0, Edit((f"(run {SERIAL}) (never) *{_with_blanks(head, random)} dead (fail)",)))
    return tuple(edited)


def without_edits(node):
    parts = []
    for part in node.parts:
        if isinstance(part, Edit):
            parts += [without_edits(kept) for kept in part.parts if isinstance(kept, Node)]
        else:
            parts.append(without_edits(part) if isinstance(part, Node) else part)
    return replace(node, parts=tuple(parts))


def _edited(node, random, share):
    if not share or isinstance(node, Query | Term):
        return node
    parts = []
    for part in node.parts:
        # Only beside a query, since the spaces between two pieces of prose count.
        if isinstance(node, Block) and _is_query(part) and random.random() < share:
            before, after = random.choice(AROUND)
            if random.random() < 0.3:
                parts.append(Edit((before, Block((part,)), after)))
            else:
                parts += random.sample([part, Edit((random.choice(IDLE),))], 2)
        else:
            parts.append(_edited(part, random, share) if isinstance(part, Node) else part)
    return replace(node, parts=tuple(parts))


def _predicate(rule):
    return str(rule).split()[0]


def _is_query(part):
    return isinstance(part, Node) and len(part.parts) == 1 and isinstance(part.parts[0], Query)


def _with_blanks(head, random):
    """A query of the same predicate, with blanks for some arguments and for all that have variables."""
    arguments = [
        "$" if isinstance(part, Term) and (set(str(part)) & set("$/") or random.random() < 0.5) else part
        for part in head.parts[0].parts[1:]
    ]
    return Query(("", *("$" if str(each).startswith("$") else each for each in arguments)))
