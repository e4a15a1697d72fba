"""Reads the files that a story's resources name."""

import base64
import re
from pathlib import Path
from typing import Final, NotRequired, TypedDict

from dgz.diagnostics import Report
from dgz.program.media import MediaKind, file_name, is_url, media_of
from dgz.program.model import Resource
from dgzvm.encoding import decode

# A browser has to hold the whole page as one string, with each file a third larger.
MOST_BYTES: Final = 256 << 20
_SCHEME: Final = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:")  # one letter is a drive of Windows


class PageResource(TypedDict):
    """As player/story.js describes it."""

    kind: MediaKind
    name: str
    alt: str
    options: dict[str, str]
    url: NotRequired[str]
    data: NotRequired[str]
    type: NotRequired[str]


def path_of(resource: Resource, folder: Path) -> Path:
    return folder / resource.location.replace("\\", "/")


def read_resources(resources: list[Resource], folder: Path, report: Report) -> list[PageResource]:
    entries = []
    room = MOST_BYTES
    for resource in resources:
        kind, type = media_of(resource)
        entry = PageResource(kind=kind, name=file_name(resource), alt=resource.alt_text, options=_options(resource))
        entries.append(entry)
        if is_url(resource):
            entry["url"] = resource.location
        elif scheme := _SCHEME.match(resource.location):
            help = "give a file name, or a URL that begins with http:, https: or mailto:"
            report.error(f"a resource cannot be a {scheme[0].lower()} URL", resource.span, help)
        elif (data := _contents(resource, folder, room, report)) is not None:
            room -= len(data)
            entry["data"] = base64.b64encode(data).decode()
            entry["type"] = type
    return entries


def _contents(resource: Resource, folder: Path, room: int, report: Report) -> bytes | None:
    path = path_of(resource, folder)
    try:
        if not path.is_file():
            help = f"there is no file {path}; -r names the folder of resources"
            report.error(f"cannot find the resource `{resource.location}`", resource.span, help)
        elif path.stat().st_size > room:
            message = f"with `{resource.location}`, the resources take more than a page's {MOST_BYTES >> 20} MB"
            report.error(message, resource.span, "make the files smaller, or publish some apart and give their URLs")
        elif media_of(resource).kind is MediaKind.STYLESHEET:
            return decode(path.read_bytes()).text.encode()
        else:
            return path.read_bytes()
    except OSError as error:
        report.error(f"cannot read the resource {path}: {error.strerror}", resource.span)
    except ValueError as error:
        report.error(f"cannot read the resource {path}: {error}", resource.span)
    return None


def _options(resource: Resource) -> dict[str, str]:
    """`channel: 1, loop` has the keys "channel" and "loop"."""
    pairs = (option.partition(":") for option in resource.options.split(","))
    return {key.strip().lower(): value.strip() for key, _, value in pairs if key.strip()}
