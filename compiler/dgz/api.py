"""`dgz.compile`, the compiler as a function."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from dgz.diagnostics import Diagnostic, Report
from dgz.options import Options


@dataclass(frozen=True)
class Result:
    story: bytes | None = field(repr=False)  # the whole output file; None if there was an error
    diagnostics: tuple[Diagnostic, ...]


def compile(files: str | os.PathLike[str] | Iterable[str | os.PathLike[str]], options: Options | None = None) -> Result:
    """Compiles Dialog source files, in the order given, without writing a story file or printing anything.

    A mistake in the sources, or a file that cannot be read, is a diagnostic and never an exception.
    """
    from dgz.pipeline import build  # so that importing any part of dgz does not load the whole compiler

    paths = [Path(files)] if isinstance(files, str | os.PathLike) else [Path(file) for file in files]
    report = Report()
    built = build(paths, options or Options(), report)
    return Result(built.file if built else None, tuple(report.diagnostics))
