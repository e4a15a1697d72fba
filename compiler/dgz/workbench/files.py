"""The files that dgz writes."""

from pathlib import Path

from dgzvm.atomic import write_whole as write_whole


def debug_map_path(story: Path) -> Path:
    return story.with_name(f"{story.name}.dgmap")
