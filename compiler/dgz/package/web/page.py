"""Fills in page.html. What comes from the story is escaped, or is data that the script only ever treats as text."""

import base64
import hashlib
import html
import json
from dataclasses import dataclass
from string import Template
from typing import NamedTuple, TypedDict
from urllib.parse import quote

from dgz.package.blorb import Cover
from dgz.package.web import bundle
from dgz.package.web.resources import PageResource
from dgz.program.model import Program
from dgz.version import VERSION
from dgzvm.formats.page import pack_story


class Live(TypedDict):
    """For a page that follows the builds of the server that it came from."""

    edition: str
    seed: int


class Enclosure(NamedTuple):
    """A file that is published beside the page, and linked from its menu."""

    path: str  # from the page's folder
    label: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Page:
    """All of a page but the story's code."""

    program: Program
    resources: list[PageResource]
    whole_words: dict[str, str]
    cover: Cover | None
    enclosures: tuple[Enclosure, ...] = ()

    def around(self, story: bytes, live: Live | None = None) -> bytes:
        metadata = self.program.metadata
        title = metadata.title or "An Interactive Fiction"
        byline = [metadata.noun, metadata.author and f"by {metadata.author}"]
        texts = {
            "version": VERSION,
            "title": title,
            "author": metadata.author or "",
            "byline": " ".join(filter(None, byline)),
            "blurb": metadata.blurb or "",
            "ifid": metadata.ifid or "",
        }
        template = Template((bundle.FOLDER / "page.html").read_text(encoding="utf-8"))
        page = template.substitute(
            {name: html.escape(text) for name, text in texts.items()},
            cover=self._cover_element(),
            enclosures=self._enclosure_list(),
            data=self._data(story, title, live),
            css=bundle.stylesheet(),
            script=bundle.script("player/live.js" if live else "player/main.js"),
        )
        return page.encode(errors="replace")

    def _data(self, story: bytes, title: str, live: Live | None) -> str:
        """StoryData in player/story.js describes it."""
        styles = self.program.styles
        # A game in progress is stored with the numbers of its styles and resources.
        numbered = [[style.name for style in styles], [resource["name"] for resource in self.resources]]
        data = {
            "story": pack_story(story),
            "title": title,
            "ifid": self.program.metadata.ifid or "",
            "build": hashlib.sha256(story + json.dumps(numbered).encode()).hexdigest()[:16],
            "styles": [{"name": style.name, "declarations": style.written} for style in styles],
            "resources": self.resources,
            "wholeWords": list(self.whole_words.items()),
            "live": live,
        }
        # Without a "<", nothing in it can end the script element.
        return json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")

    def _enclosure_list(self) -> str:
        items = "".join(
            f'<li><a class="resource" target="_blank" href="{quote(path, errors="replace")}">'
            f"{html.escape(label)}</a></li>"
            for path, label in self.enclosures
        )
        return items and f'<ul id="enclosures" aria-label="Files that come with the story">{items}</ul>'

    def _cover_element(self) -> str:
        if self.cover is None:
            return ""
        type = "image/png" if self.cover.format == "png" else "image/jpeg"
        source = f"data:{type};base64,{base64.b64encode(self.cover.data).decode()}"
        return f'<img id="cover" alt="{html.escape(self.cover.description or "The cover")}" src="{source}">'
