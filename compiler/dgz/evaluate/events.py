"""What a program shows, as a stream of events for a `Host` to render.

Nothing is sent for what (collect words) takes or silences. Areas nest properly: each `Open` gets its `Close`, also
when its statement fails or stops, unless a `Reset` or a jump to a saved state comes first.
"""

from dataclasses import dataclass

from dgz.diagnostics import Span
from dgz.evaluate.values import Value
from dgz.program import model


@dataclass(slots=True)
class Text:
    """A run of prose. The spaces inside it are settled; those around it are for the host to decide."""

    text: str
    space_before: bool
    space_after: bool
    span: Span


@dataclass(slots=True)
class Print:
    value: Value  # a copy, so it can be kept
    span: Span


@dataclass(slots=True)
class Command:
    """A built-in that acts on the screen or the interpreter, by its signature: "par", "space $", "bold", "clear".

    One is also sent just before "get input $", "get key $", "save $", "save undo $", "restore" and "restart".
    """

    name: str
    args: tuple[Value, ...]  # copies of its inputs
    span: Span


@dataclass(slots=True)
class Open:
    """The start of a div, a span, a status bar, a link or a (log)."""

    area: model.Area
    argument: Value | None  # a copy of the height of a status bar, or of the destination of a link
    span: Span


@dataclass(slots=True)
class Close:
    area: model.Area
    span: Span


@dataclass(slots=True)
class BodyStyle:
    style: model.StyleClass | None  # None resets it
    span: Span


@dataclass(slots=True)
class Reset:
    """A run-time error has abandoned every area, and (error $ entry point) is about to run."""

    was_collecting: bool
    span: Span
    refused: model.Area | None = None  # if the error is that this area cannot be opened here


@dataclass(slots=True)
class End:
    """The entry point has succeeded, failed or stopped. (quit) sends nothing."""

    span: Span


Event = Text | Print | Command | Open | Close | BodyStyle | Reset | End
