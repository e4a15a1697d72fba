"""Puts a story into the file format that was asked for."""

from collections.abc import Callable

from dgz.diagnostics import Report
from dgz.options import Options
from dgz.program.model import Metadata
from dgz.version import VERSION

LARGEST_COVER_FILE = 16 << 20


def prepare_wrapper(metadata: Metadata, options: Options, report: Report) -> Callable[[bytes], bytes]:
    """Reports what is wrong with the cover now, before any time goes into generating code."""
    if options.format != "zblorb":
        if options.cover or options.cover_alt:
            report.warning(f"a {options.format} file has no cover, so -c and -a are ignored", help="add -t zblorb")
        return bytes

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
