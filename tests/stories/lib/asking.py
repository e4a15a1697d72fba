"""Puts questions to driver.dg."""

import functools
import json
from pathlib import Path

from dgz.workbench.project.bundled import folder
from dgzvm import Machine
from tests.stories.building import built_with

PER_LINE = 30


@functools.cache
def machine():
    files = [*sorted((folder() / "lib").glob("*.dg")), Path(__file__).with_name("driver.dg")]
    story = built_with(["-H", "14000", "-A", "6000", *files]).file
    started = Machine(story, strict=True, stack_limit=1024, limit=500_000_000)
    started.start()
    return started


def ask(question, numbers=()):
    """The answer as a number or nested lists, or None if the query failed."""
    machine().send(question)
    for start in range(0, len(numbers), PER_LINE):
        machine().send(" ".join(map(str, numbers[start : start + PER_LINE])))
    answer = machine().send("").removesuffix("> ").strip()
    return None if answer == "fails" else json.loads(answer.replace(" ", ","))
