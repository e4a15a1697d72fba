"""Which names and source lines the addresses of a story stand for. docs/commands.md describes the file."""

from __future__ import annotations

import hashlib
import json
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Final, NamedTuple

from dgz.codegen.emit.origin import Origin
from dgz.workbench.files import debug_map_path
from dgz.workbench.target import Target

if TYPE_CHECKING:
    from dgz.pipeline import Build

FORMAT: Final = "dgz debug map"
VERSION: Final = 1


class DebugMapError(Exception):
    """The file is damaged, is of another version, or describes another story."""


class Place(NamedTuple):
    predicate: str
    file: str | None  # None for code that chooses between the rules
    line: int | None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: ({self.predicate})" if self.file else f"({self.predicate})"


@dataclass(frozen=True)
class DebugMap:
    story_sha256: str  # of the Z-code, without any Blorb around it
    routines: dict[int, str]  # by byte address
    tables: dict[int, str]
    globals: dict[int, str]  # by variable number
    origins: dict[int, tuple[Place, ...]]  # each holds from its address up to the next
    detached: dict[int, str] = field(default_factory=dict)  # where a routine goes on, apart from its beginning

    @classmethod
    def of(cls, build: Build) -> DebugMap:
        story, target = build.story, Target.of(build)
        origins: dict[int, tuple[Place, ...]] = {extent.start: () for extent in story.routines.values()}
        origins |= {address: _places(origin) for address, origin in story.origins}
        return cls(
            hashlib.sha256(story.data).hexdigest(),
            {story.symbols[name]: name for name in story.routines},
            {story.symbols[name]: name for name in build.generated.image.tables if name in story.symbols},
            {target.variable(name): name for name in story.globals},
            origins,
            {extent.start: name for name, extent in story.detached},
        )

    def places(self, address: int) -> tuple[Place, ...]:
        """The rule that an instruction belongs to, then those it was inlined into. Empty for support code."""
        index = bisect_right(self._origin_starts, address)
        return self.origins[self._origin_starts[index - 1]] if index else ()

    def in_rules(self, size: int) -> bytearray:
        """For each address below `size`, whether it has any places."""
        marks = bytearray(size)
        for start, end in pairwise([*self._origin_starts, size]):
            if self.origins[start]:
                marks[start:end] = b"\1" * (end - start)
        return marks

    def routine_at(self, address: int) -> str | None:
        index = bisect_right(self._segment_starts, address)
        if not index:
            return None
        start = self._segment_starts[index - 1]
        return self.routines.get(start) or self.detached[start]

    @cached_property
    def _origin_starts(self) -> list[int]:
        return sorted(self.origins)

    @cached_property
    def _segment_starts(self) -> list[int]:
        return sorted([*self.routines, *self.detached])

    def to_json(self) -> bytes:
        numbers: dict[Place, int] = {}
        origins = [
            (address, [numbers.setdefault(place, len(numbers)) for place in self.origins[address]])
            for address in self._origin_starts
        ]
        document = {
            "format": FORMAT,
            "version": VERSION,
            "story_sha256": self.story_sha256,
            "routines": sorted(self.routines.items()),
            "detached": sorted(self.detached.items()),
            "tables": sorted(self.tables.items()),
            "globals": sorted(self.globals.items()),
            "places": list(numbers),
            "origins": origins,
        }
        return json.dumps(document, separators=(",", ":")).encode() + b"\n"

    @classmethod
    def from_json(cls, data: bytes) -> DebugMap:
        try:
            document = json.loads(data)
            if document["format"] != FORMAT:
                raise DebugMapError("is not a debug map")
            if document["version"] != VERSION:
                raise DebugMapError(f"has version {document['version']!r}, and this dgz reads version {VERSION}")
            places = [
                Place(str(predicate), None, None) if file is None else Place(str(predicate), str(file), int(line))
                for predicate, file, line in document["places"]
            ]
            routines, tables, variables = (
                {int(key): str(name) for key, name in document[part]} for part in ("routines", "tables", "globals")
            )
            origins = {int(address): tuple(places[at] for at in chain) for address, chain in document["origins"]}
            detached = {int(address): str(name) for address, name in document.get("detached", [])}
            return cls(str(document["story_sha256"]), routines, tables, variables, origins, detached)
        except (ValueError, TypeError, LookupError, OverflowError, RecursionError, AttributeError):
            raise DebugMapError("is damaged") from None

    @classmethod
    def beside(cls, story_path: Path, zcode: bytes) -> DebugMap | None:
        """Reads the map that belongs to a story file, if there is one."""
        path = debug_map_path(story_path)
        if not path.is_file():
            return None
        try:
            found = cls.from_json(path.read_bytes())
            if found.story_sha256 != hashlib.sha256(zcode).hexdigest():
                raise DebugMapError("belongs to another build of the story")
        except DebugMapError as error:
            raise DebugMapError(f"{path} {error}; `dgz build --debug-map` writes a new one") from None
        return found


def _places(origin: object) -> tuple[Place, ...]:
    places = []
    while isinstance(origin, Origin):
        rule = origin.rule
        places.append(Place(origin.predicate, rule and rule.path, rule and rule.line))
        origin = origin.caller
    return tuple(places)
