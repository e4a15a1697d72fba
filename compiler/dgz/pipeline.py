"""Takes source files through every stage, to the bytes of the output file."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from dgz.base.faults import describe_fault, traceback_wanted
from dgz.base.recursion import run_deep
from dgz.diagnostics import Report
from dgz.options import Options
from dgz.zcode.errors import LimitError, TooLarge

if TYPE_CHECKING:
    from dgz.codegen.build import Generated
    from dgz.program.model import Program
    from dgz.zcode.link.linker import Story


@dataclass(eq=False)
class Build:
    options: Options
    program: Program
    generated: Generated
    story: Story
    file: bytes  # the story, in a Blorb if that is the format
    seconds: dict[str, float] = field(default_factory=dict)  # by stage


def build(paths: Sequence[Path], options: Options, report: Report) -> Build | None:
    """Returns None if, and only if, it leaves an error in the report."""
    return _guarded(lambda: _from_sources(paths, _dated(options), report), options, report)


def rebuild(earlier: Build, options: Options, report: Report) -> Build | None:
    """Builds the same program again, with options that differ only in what the back end reads."""
    return _guarded(lambda: _from_program(earlier.program, _dated(options), report, {}), options, report)


def _guarded(stages: Callable[[], Build | None], options: Options, report: Report) -> Build | None:
    try:
        return run_deep(stages)
    except TooLarge as limit:
        report.error(str(limit), help=None if options.optimise else "without -O0 the story is much smaller")
    except LimitError as limit:
        report.error(str(limit))
    except Exception as fault:
        if traceback_wanted():
            raise
        message, advice = describe_fault(fault)
        report.error(message, help=advice)
    return None


def _dated(options: Options) -> Options:
    date = options.release_date or time.strftime("%Y-%m-%d")
    return replace(options, release_date=date, serial=options.serial or date[2:].replace("-", ""))


@contextmanager
def _timed(stage: str, seconds: dict[str, float]) -> Iterator[None]:
    started = time.perf_counter()
    yield
    seconds[stage] = time.perf_counter() - started


def _from_sources(paths: Sequence[Path], options: Options, report: Report) -> Build | None:
    seconds: dict[str, float] = {}
    if not paths:
        report.error("no source files were given")
        return None
    with _timed("read and check", seconds):
        from dgz.resolve.load import load_program

        program = load_program(paths, options, report)
    if program is None or report.has_errors:
        return None
    return _from_program(program, options, report, seconds)


def _from_program(program: Program, options: Options, report: Report, seconds: dict[str, float]) -> Build | None:
    from dgz.package.formats import prepare_wrapper

    wrap = prepare_wrapper(program.metadata, options, report)
    if report.has_errors:
        return None
    with _timed("generate code", seconds):
        from dgz.codegen.build import generate
        from dgz.codegen.emit.output.refused_characters import warn_of_refused_characters

        generated = generate(program, options)
        warn_of_refused_characters(program, generated.charset, report)
    with _timed("link", seconds):
        from dgz.zcode.link.linker import link

        story = link(generated.image, may_outgrow=options.serves_tools)
    if options.strict and report.has_warnings:
        report.error("--strict makes warnings fail the build")
        return None
    return Build(options, program, generated, story, wrap(story.data), seconds)
