"""Reads what a story says about itself: its metadata and its removable word endings."""

import re
from typing import Final

from dgz.diagnostics import Report, Span, fixes
from dgz.language import builtins
from dgz.program.model import Metadata, Number
from dgz.program.terms import lower_case
from dgz.resolve.derive.prose import NotStatic, static_text
from dgz.resolve.draft import Procedures, Prose

_IFID: Final = re.compile(r"[0-9A-F]{8}(?:-[0-9A-F]{4}){3}-[0-9A-F]{12}")


def read_metadata(procedures: Procedures, report: Report) -> Metadata:
    names = (
        builtins.STORY_IFID,
        builtins.STORY_TITLE,
        builtins.STORY_AUTHOR,
        builtins.STORY_NOUN,
        builtins.STORY_BLURB,
    )
    ifid, title, author, noun, blurb = (_text(procedures, name, report) for name in names)
    if ifid is not None and not _IFID.fullmatch(ifid):
        message = "this IFID is ignored: it must be 8, 4, 4, 4 and 12 upper-case hexadecimal digits, with hyphens"
        fixed = ifid.upper() if _IFID.fullmatch(ifid.upper()) else _new_ifid()
        rule = procedures[builtins.STORY_IFID].rules[0]
        is_one_word = len(rule.body) == 1 and report.text_at(rule.body[0].span) == ifid
        offers = fixes.replace_with(fixed, rule.body[0].span) if is_one_word else []
        report.warning(message, rule.span, f"write (story ifid) {fixed}", fixes=offers)
        ifid = None
    return Metadata(ifid, title, author, noun, blurb, _release(procedures, report))


def warn_of_missing_metadata(procedures: Procedures, report: Report, first_file: str) -> None:
    for name, what, example in (
        (builtins.STORY_IFID, "IFID", None),
        (builtins.STORY_AUTHOR, "author", "(story author) Your Name"),
        (builtins.STORY_TITLE, "title", "(story title) Your Title"),
        (builtins.STORY_RELEASE, "release number", "(story release 1)"),
    ):
        if not procedures[name].rules:
            line = example or f"({name}) {_new_ifid()}"
            offers = fixes.insert_before(f"Declare the {what}", Span(first_file, 1, 1), f"{line}\n")
            report.warning(f"no {what} is declared", help=f"add the line {line}", fixes=offers)


def _new_ifid() -> str:
    import uuid  # few builds need it, and it is slow to import

    return str(uuid.uuid4()).upper()


def _text(procedures: Procedures, name: str, report: Report) -> str | None:
    for rule in procedures[name].rules[:1]:
        try:
            return re.sub(r"\n+", "\n", static_text(rule.body))
        except NotStatic as fault:
            message = f"({name}) is left out of the story's metadata, because this is not plain text"
            report.warning(message, fault.goal.span, "it can hold words, (space), (no space), (line) and (par)")
    return None


def _release(procedures: Procedures, report: Report) -> int | None:
    for rule in procedures[builtins.STORY_RELEASE].rules[:1]:
        if isinstance(rule.head[0], Number) and not rule.body:
            return rule.head[0].value
        report.error("a release declaration takes a number and has no body", rule.span, "write (story release 1)")
    return None


def read_endings(procedures: Procedures, report: Report) -> list[str]:
    endings: list[str] = []
    for rule in procedures[builtins.WORD_ENDINGS].rules:
        for goal in rule.body:
            if isinstance(goal, Prose) and all(item and isinstance(item, str) for item in goal.items):
                endings += [lower_case(item) for item in goal.items if isinstance(item, str)]
            else:
                help = "list them with spaces between, as in (removable word endings) s es"
                report.error("(removable word endings) can only hold plain words", goal.span, help)
    return list(dict.fromkeys(endings))
