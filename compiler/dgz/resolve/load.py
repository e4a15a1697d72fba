"""The whole front end in one call, for those who need nothing from between its steps."""

from collections.abc import Sequence
from pathlib import Path

from dgz.diagnostics import Report
from dgz.language.capabilities import Z_MACHINE, Target
from dgz.options import Options
from dgz.program.model import Program
from dgz.resolve.check import check
from dgz.resolve.finish import finish
from dgz.resolve.specialise import specialise
from dgz.syntax.reader import ParsedFiles, SourceText, read_sources


def load_program(
    sources: Sequence[Path | SourceText],
    options: Options,
    report: Report,
    target: Target = Z_MACHINE,
    *,
    as_written: bool = False,
    parsed: ParsedFiles | None = None,
) -> Program | None:
    """Returns None if, and only if, it leaves an error in the report. Deep nesting needs `run_deep`.

    `finish` explains `as_written`, and `read_sources` explains `parsed`.
    """
    files = read_sources(sources, options.word_separators, report, parsed)
    if files is None:
        return None
    checked = check(files, options, report, is_for_players=not target.debugs)
    if report.has_errors:
        return None
    specialise(checked, target)
    return finish(checked, options, report, as_written=as_written)
