"""A story's Z-code as text, with the names and source lines of its debug map."""

import re
from collections.abc import Collection, Iterator

from dgz.workbench.debugmap import DebugMap
from dgz.workbench.signatures import signature
from dgzvm.disassembler.listing import disassemble
from dgzvm.formats.zscii import printable


def routines_named(debug_map: DebugMap, name: str) -> set[int]:
    """The routine with this name, or else those that hold code of this predicate."""
    predicate = signature(name)
    holders = {
        debug_map.routine_at(address)
        for address, places in debug_map.origins.items()
        if places and places[0].predicate == predicate
    }
    return {address for address, routine in debug_map.routines.items() if routine in (holders or {name})}


def listing(zcode: bytes, debug_map: DebugMap | None, only: Collection[int] = ()) -> Iterator[tuple[int, str]]:
    """Yields each line with its address, or with 0. `only` holds the addresses of routines."""
    if debug_map is None:
        lines = disassemble(zcode)
    else:
        lines = disassemble(
            zcode,
            debug_map.routines,
            debug_map.tables,
            debug_map.globals,
            lambda address: " in ".join(map(str, debug_map.places(address)[:2])),
        )
    names = {debug_map.routines[address] for address in only} if debug_map else set()
    detached = debug_map.detached if debug_map else {}
    wanted, started = not only, False
    for line in lines:
        match = re.match(r"([0-9a-f]{5,})(  routine)?", line)
        address = int(match[1], 16) if match else 0
        begins_routine = bool(match and match[2])
        if only and (begins_routine or address in detached):
            wanted = address in only or detached.get(address) in names
        if not wanted or (only and not line):
            continue
        if started and (address in detached or (only and begins_routine)):
            yield 0, ""
        if address in detached:
            yield 0, printable(f"; {detached[address]}, continued")
        started = True
        yield address, line
