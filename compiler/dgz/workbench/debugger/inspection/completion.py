"""What the Tab key offers."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from dgz.language import builtins
from dgz.workbench.debugger.commands import COMMANDS
from dgz.workbench.debugger.inputs import is_query
from dgz.workbench.debugger.session import Session


class Completion(NamedTuple):
    start: int  # it replaces what was typed from here on
    text: str
    label: str


def completions(typed: str, session: Session) -> list[Completion]:
    program = session.game.machine.program
    if re.fullmatch(r"@\w*", typed):
        return _words(typed, 1, COMMANDS)
    if found := re.search(r"#([^\s()\[\]{}]*)$", typed):
        return _words(typed, found.start(1), program.objects)
    line = re.sub(r"^@\w+ +", "", typed)
    if is_query(line) and not re.search(r"(@[^\s()]*|\[[^\]]*)$", line):
        procedures = session.workspace.checked.procedures.values()
        names = [
            each.name
            for each in procedures
            if not each.builtin and (each.written_rules or each.access or each.dynamic_at)
        ]
        return _predicates(typed, sorted({*names, *builtins.PUBLIC, "now"}))
    last_word = re.search(r"[^\s@(\[]*$", typed)
    assert last_word is not None
    return _words(typed, last_word.start(), program.dictionary) if last_word[0] else []


def _words(typed: str, start: int, words: Iterable[str]) -> list[Completion]:
    return [Completion(start, word, word) for word in sorted(words) if word.startswith(typed[start:])]


def _predicates(typed: str, names: list[str]) -> list[Completion]:
    """Each completes the phrase up to its next parameter, and keeps the arguments that have been typed."""
    opening = typed.rfind("(") + 1
    if ")" in typed[opening:]:
        return []
    so_far = typed[opening:]
    while re.search(r"\[[^\[\]]*\]", so_far):
        so_far = re.sub(r"\[[^\[\]]*\]", "$", so_far)
    so_far = re.sub(r"(?<!\S)([#@$]\S*|\d+)(?= |$)", "$", so_far)
    found = []
    for name in names:
        if name.startswith(so_far):
            words, parameter, _ = name[len(so_far) :].partition("$")
            found.append(Completion(len(typed), words + ("" if parameter else ")"), f"({name})"))
    return found
