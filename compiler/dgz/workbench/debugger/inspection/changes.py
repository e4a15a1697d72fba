"""@changes: what is not as it was before a turn."""

from collections.abc import Callable, Iterator

from dgz.diagnostics import Span
from dgz.evaluate.values import Value
from dgz.evaluate.world import Owner
from dgz.program.model import Kind
from dgz.workbench.debugger.inspection.recording import Recording
from dgz.workbench.debugger.output.spelling import briefly, file_and_line, phrase, spell


def list_changes(recording: Recording, is_own: Callable[[Span], bool]) -> Iterator[str]:
    """What was changed and changed back is left out. A change in the library also names the author's line behind it."""
    changes = []
    order = {key: index for index, key in enumerate(recording.changed_at)}
    for name, after in recording.after.stores.items():
        before = recording.before.stores[name].values
        for owner in after.values | before:
            old, new = before.get(owner), after.values.get(owner)
            if old is new or (old is not None and new is not None and spell(old) == spell(new)):
                continue
            spans = recording.changed_at.get((name, owner), [])
            place = file_and_line(spans[0]) if spans else "by (undo) or (restart)"
            own = next((span for span in spans if is_own(span)), None)
            if own and own is not spans[0]:
                place += f", for {file_and_line(own)}"
            changes.append((order.get((name, owner), 0), f"{_change(name, after.kind, owner, old, new)}  {place}"))
    yield from (text for _, text in sorted(changes))
    if not changes:
        yield "Nothing has changed."


def _change(name: str, kind: Kind, owner: Owner, old: Value | None, new: Value | None) -> str:
    arguments = [] if owner is None else [spell(owner)]
    if kind in (Kind.GLOBAL_FLAG, Kind.OBJECT_FLAG):
        return ("~" if new is None else "") + phrase(name, arguments)
    text = "~" + phrase(name, [*arguments, "$"]) if new is None else phrase(name, [*arguments, briefly(new)])
    return text if old is None else f"{text}, was {briefly(old)}"
