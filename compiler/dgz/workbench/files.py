"""The names of the files that dgz writes."""

from pathlib import Path


def debug_map_path(story: Path) -> Path:
    return story.with_name(f"{story.name}.dgmap")
