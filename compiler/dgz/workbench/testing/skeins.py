"""The `.skein` files of dgt and the Dialog IDE: a tree of knots, each a command and the response that it should get.

The file has a header, and then for each knot its fields and its text, with a line of dashes before each of the two.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Final

from dgz.workbench.scripts import ScriptError, read_text
from dgz.workbench.testing.comparing import without_styles

SUFFIX: Final = ".skein"
ENGINES: Final = ("dgdebug", "frotz", "frotz-release")
_KNOT_HEAD: Final = re.compile(r"(?m)^-{4,}[ \t]*\n((?:[\w-]+:.*\n)+)-{4,}[ \t]*(?:\n|\Z)")
_UNBLESSED: Final = re.compile(r"(?m)^<{4,}[ \t]*$")  # what follows is a response that the author has not accepted


@dataclass(eq=False)
class Knot:
    command: str  # at a prompt for a key: a character, or the name of a key
    label: str
    response: str  # the accepted one, which begins with the prompt and the command unless it answers a key
    wants_key: bool  # the response ends at a prompt for a key
    line: int
    place: slice  # of its text in the file
    parent: Knot | None = None
    children: list[Knot] = field(default_factory=list)

    def path(self) -> list[Knot]:
        """From the root to this knot."""
        knots = [self]
        while parent := knots[-1].parent:
            knots.append(parent)
        return knots[::-1]


@dataclass
class Skein:
    path: Path
    text: str
    engine: str
    seed: int | None
    root: Knot

    def knots(self) -> Iterator[Knot]:
        """Each before its children, and those before its next sibling."""
        waiting = [self.root]
        while waiting:
            knot = waiting.pop()
            yield knot
            waiting += reversed(knot.children)

    def walkthrough(self) -> str | None:
        """The responses that lead to the knot labelled WALKTHROUGH. A command that begins with * is a comment."""
        end = next((knot for knot in self.knots() if knot.label == "WALKTHROUGH"), None)
        if end is None:
            return None
        return without_styles("".join(knot.response for knot in end.path() if not knot.command.startswith("*")))

    def with_responses(self, responses: dict[Knot, str]) -> str:
        """The text of the file with these responses accepted, and all else as it is."""
        text = self.text
        for knot in sorted(responses, key=lambda knot: -knot.place.start):
            before = text[: knot.place.start].removesuffix("\n")
            text = f"{before}\n{responses[knot]}{text[knot.place.stop :]}"
        return text


def read_skein(path: Path) -> Skein:
    text = read_text(path)
    heads = [head for head in _KNOT_HEAD.finditer(text) if "id" in _fields(head[1])]
    if not heads:
        raise ScriptError(f"{path} is not a skein: it has no knots")
    header = _fields(text[: heads[0].start()])
    engine = header.get("engine", ENGINES[0]).removeprefix(":")
    if engine not in ENGINES:
        raise ScriptError(f"{path}: the engine is {engine}, and must be one of {', '.join(ENGINES)}")
    seed = header.get("seed", "")
    if not re.fullmatch(r"(-?[0-9]{1,20})?", seed):
        raise ScriptError(f"{path}: the seed is {seed}, and must be a number")

    knots: dict[str, Knot] = {}
    parent_ids: dict[Knot, str | None] = {}
    line, counted_to = 2, 0
    for head, end in zip(heads, [*(head.start() for head in heads[1:]), len(text)], strict=True):
        line, counted_to = line + text.count("\n", counted_to, head.start()), head.start()
        fields = _fields(head[1])
        if fields["id"] in knots:
            raise ScriptError(f"{path}:{line}: the knot on line {knots[fields['id']].line} has the same id")
        response = _UNBLESSED.split(text[head.end() : end])[0]
        knot = Knot(
            command=fields.get("command", ""),
            label=fields.get("label", ""),
            response=response,
            wants_key=fields.get("prompt") == "keystroke",
            line=line,
            place=slice(head.end(), end),
        )
        knots[fields["id"]], parent_ids[knot] = knot, fields.get("parent-id")

    for knot, parent_id in parent_ids.items():
        if parent_id in knots:
            knot.parent = knots[parent_id]
            knot.parent.children.append(knot)
    root = next((knot for knot, parent_id in parent_ids.items() if parent_id is None), None)
    if root is None:
        raise ScriptError(f"{path} has no first knot, which is one without a parent-id")
    skein = Skein(path, text, engine, int(seed) if seed else None, root)
    if stray := set(parent_ids) - set(skein.knots()):
        line = min(knot.line for knot in stray)
        raise ScriptError(f"{path}:{line}: this knot's parent-id does not lead back to the first knot")
    return skein


def _fields(text: str) -> dict[str, str]:
    return dict(re.findall(r"(?m)^([\w-]+):[ \t]*(.*?)[ \t]*$", text))
