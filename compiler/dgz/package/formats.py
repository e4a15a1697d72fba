"""Puts a story into the file format that was asked for."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from dgz.diagnostics import Report
from dgz.options import Options
from dgz.program.model import Metadata, Program
from dgz.version import VERSION

if TYPE_CHECKING:
    from dgz.package.blorb import Cover
    from dgz.package.web.page import Page

LARGEST_COVER_FILE = 16 << 20


def prepare_wrapper(program: Program, options: Options, report: Report) -> Callable[[bytes], bytes]:
    """Reports what is wrong with the cover or a resource now, before any time goes into generating code."""
    if options.format == "web":
        return prepare_page(program, options, report).around
    if options.format == "zblorb":
        return _prepare_blorb(program.metadata, options, report)
    if options.cover or options.cover_alt:
        report.warning(f"a {options.format} file has no cover, so -c and -a are ignored", help="add -t zblorb")
    return bytes


def prepare_page(program: Program, options: Options, report: Report) -> Page:
    from dgz.package.web.page import Page
    from dgz.package.web.resources import read_resources
    from dgz.package.web.whole_words import whole_words

    resources = read_resources(program.resources, options.resources, report)
    return Page(
        program=program,
        resources=resources,
        whole_words=whole_words(program, options),
        cover=_read_cover(options, report),
    )


def _read_cover(options: Options, report: Report) -> Cover | None:
    from dgz.package import blorb

    cover = None
    if options.cover:
        try:
            with open(options.cover, "rb") as stream:
                image = stream.read(LARGEST_COVER_FILE + 1)
            if len(image) > LARGEST_COVER_FILE:
                raise blorb.CoverError(f"is larger than {LARGEST_COVER_FILE >> 20} MB")
            cover = blorb.read_cover(image, options.cover_alt)
            if required := blorb.treaty_objection(cover):
                size = f"{cover.width} x {cover.height} pixels"
                report.note(f"the cover {options.cover} is {size}, and the Treaty of Babel requires {required}")
        except OSError as error:
            report.error(f"cannot read the cover {options.cover}: {error.strerror}")
        except blorb.CoverError as error:
            report.error(f"the cover {options.cover} {error}")
    return cover


def _prepare_blorb(metadata: Metadata, options: Options, report: Report) -> Callable[[bytes], bytes]:
    from dgz.package import blorb

    cover = _read_cover(options, report)
    if not metadata.ifid and not report.has_errors:
        report.error("a zblorb needs a valid IFID", help="declare one with (story ifid)")
    record = blorb.Metadata(
        ifid=metadata.ifid or "",
        title=metadata.title or "",
        author=metadata.author or "",
        release_date=options.release_date or "",
        compiler="dgz",
        compiler_version=VERSION,
        headline=metadata.noun or "An Interactive Fiction",
        group="Dialog",
        description=metadata.blurb and metadata.blurb.replace("\n", "\n\n"),
    )
    return lambda story: blorb.blorb(story, record, cover)
