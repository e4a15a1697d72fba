"""Builds and plays programs that a test writes out."""

from dgzvm import Machine
from tests.conformance.building import built_from_text, story_with

SMALLEST_STACK = 512 * 4 // 3  # Ozmoo's, at the most that it can come to with four words a frame for three
REPORT_ERRORS = "(error $Code entry point) Error $Code\n"


def played(folder, text, flags="", script="", **changes):
    """Returns the machine once the story has ended. `changes` are options that no flag sets."""
    story = story_with(built_from_text(folder, REPORT_ERRORS + text, flags), **changes)
    machine = Machine(story, seed=1, limit=30_000_000, stack_limit=SMALLEST_STACK, strict=True)
    machine.play(script)
    return machine


def output(folder, text, flags="", **changes):
    return played(folder, text, flags, **changes).transcript.strip()


def each(template, numbers, separator="\n"):
    """The template once for each number, which is {n}; {m} is the next."""
    return separator.join(template.format(n=number, m=number + 1) for number in numbers)
