"""What a resource is, as far as its name tells."""

import re
from enum import StrEnum
from typing import Final, NamedTuple

from dgz.program.model import Resource

URL_SCHEMES: Final = ("http:", "https:", "mailto:")


class MediaKind(StrEnum):
    IMAGE = "image"
    SOUND = "sound"
    FONT = "font"
    STYLESHEET = "stylesheet"
    OTHER = "other"  # it can only be linked to


class Media(NamedTuple):
    kind: MediaKind
    type: str


# `mimetypes` reads the system's own tables, so with it the same sources would give different pages.
_TYPES: Final = {
    MediaKind.IMAGE: {
        "avif": "image/avif",
        "gif": "image/gif",
        "jpeg": "image/jpeg",
        "jpg": "image/jpeg",
        "png": "image/png",
        "svg": "image/svg+xml",
        "webp": "image/webp",
    },
    MediaKind.SOUND: {
        "flac": "audio/flac",
        "m4a": "audio/mp4",
        "mp3": "audio/mpeg",
        "ogg": "audio/ogg",
        "opus": "audio/ogg",
        "wav": "audio/wav",
    },
    MediaKind.FONT: {
        "eot": "application/vnd.ms-fontobject",
        "otf": "font/otf",
        "ttf": "font/ttf",
        "woff": "font/woff",
        "woff2": "font/woff2",
    },
    MediaKind.STYLESHEET: {"css": "text/css"},
    MediaKind.OTHER: {
        "htm": "text/html",
        "html": "text/html",
        "md": "text/plain;charset=utf-8",
        "mp4": "video/mp4",
        "pdf": "application/pdf",
        "txt": "text/plain;charset=utf-8",
        "webm": "video/webm",
    },
}
_BY_SUFFIX: Final = {suffix: Media(kind, type) for kind, types in _TYPES.items() for suffix, type in types.items()}
_UNKNOWN: Final = Media(MediaKind.OTHER, "application/octet-stream")


def is_url(resource: Resource) -> bool:
    return resource.location.lower().startswith(URL_SCHEMES)


def file_name(resource: Resource) -> str:
    """Without its folders, and without the query of a URL."""
    path = re.split(r"[?#]", resource.location)[0] if is_url(resource) else resource.location
    return re.split(r"[/\\]", path)[-1]


def media_of(resource: Resource) -> Media:
    _, dot, suffix = file_name(resource).lower().rpartition(".")
    if not dot or resource.location.lower().startswith("mailto:"):
        return _UNKNOWN
    return _BY_SUFFIX.get(suffix, _UNKNOWN)
