"""What `dgz build --sizes` prints."""

from collections.abc import Mapping
from typing import Final

from dgz.cli.console import columns, counted
from dgz.codegen.abi.values import MOST_WORDS
from dgz.pipeline import Build
from dgz.workbench.measure.sizes import code_sizes
from dgz.zcode.link.linker import PACKING
from dgz.zcode.link.memory import MOST_ADDRESSABLE, MOST_OBJECTS
from dgzvm.formats.story import Header

MOST_ROWS: Final = 15


def size_report(built: Build) -> str:
    story, image = built.story, built.generated.image
    version = image.version
    addressable = int.from_bytes(story.data[Header.START : Header.START + 2])
    code = code_sizes(built)
    predicates = {f"({name})": size for name, size in code.by_predicate.items()}
    parts = [
        _table(f"The story: {_share(len(story.data), 0xFFFF * PACKING[version])} that z{version} holds", story.sizes),
        _table(f"Dynamic memory: {_share(story.dynamic_bytes, MOST_ADDRESSABLE)} addressable", story.dynamic_sizes)
        + f"\nWith the static tables and the dictionary: {_share(addressable, MOST_ADDRESSABLE)} addressable"
        + f"\nObjects: {len(image.objects):,} of at most {MOST_OBJECTS:,}"
        + f"\nDictionary words: {len(image.dictionary or ()):,} of at most {MOST_WORDS:,}",
        _table("Routines, with the text in them, by source file", code.by_file),
        _table("The same, by predicate", predicates),
    ]
    if len(built.file) > len(story.data):
        parts.append(f"The Blorb around the story adds {counted(len(built.file) - len(story.data), 'byte')}.")
    return "\n\n".join(parts)


def _share(size: int, limit: int) -> str:
    return f"{size:,} bytes, {size / limit:.0%} of the {limit:,}"


def _table(title: str, sizes: Mapping[str, int]) -> str:
    rows = sorted(((size, name) for name, size in sizes.items() if size), key=lambda row: (-row[0], row[1]))
    if rest := rows[MOST_ROWS:]:
        rows[MOST_ROWS:] = [(sum(size for size, _ in rest), counted(len(rest), "other"))]
    total = sum(sizes.values())
    return f"{title}\n" + columns([["", size, f"{size / total:.1%}", name] for size, name in rows], "<>><")
