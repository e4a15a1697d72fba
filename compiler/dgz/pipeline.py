"""Takes source files through every stage, to the bytes of the output file.

    parse      text -> syntax trees                      syntax/
    resolve    trees -> Program                          resolve/
    lower      Program -> IR, with modes and types       lower/
    optimise   IR -> IR, and facts about it              optimise/
    generate   IR -> routines of Z-code, and tables      codegen/
    link       those -> story file                       zcode/
    package    story file -> what is published           package/

Each stage is imported where it runs, so that a command loads no more of the compiler than it uses.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from dgz.base.faults import describe_fault, traceback_wanted
from dgz.base.recursion import run_deep
from dgz.diagnostics import Report
from dgz.options import Options
from dgz.zcode.errors import LimitError, TooLarge

if TYPE_CHECKING:
    from dgz.codegen.build import Generated
    from dgz.codegen.plan.economy import Economy
    from dgz.codegen.plan.story import Lowered
    from dgz.program.model import Program
    from dgz.syntax.reader import SourceFile, SourceText
    from dgz.zcode.link.linker import Story

T = TypeVar("T")


@dataclass(eq=False, kw_only=True)
class Build:
    options: Options
    program: Program
    generated: Generated
    story: Story
    file: bytes  # the story, in a Blorb or a web page if that is the format
    seconds: dict[str, float] = field(default_factory=dict)  # by stage


def build(sources: Sequence[Path | SourceText], options: Options, report: Report) -> Build | None:
    """Returns None if, and only if, it leaves an error in the report."""
    stages = Stages(options, report)
    return stages.guarded(lambda: stages.from_sources(sources))


def rebuild(earlier: Build, options: Options, report: Report) -> Build | None:
    """Builds the same program again, with options that differ only in what the back end reads."""
    stages = Stages(options, report)
    return stages.guarded(lambda: stages.from_program(earlier.program))


class Stages:
    """The stages of one build. One that returns None has left an error in the report. Run them in `guarded`."""

    def __init__(self, options: Options, report: Report) -> None:
        self.options = _dated(options)
        if options.smallest:
            self.options = replace(self.options, tuning=options.tuning.for_size())
        self.report = report
        self.seconds: dict[str, float] = {}

    def from_sources(self, sources: Sequence[Path | SourceText]) -> Build | None:
        files = self.parse(sources)
        if files is None:
            return None
        program = self.resolve(files)
        if program is None:
            return None
        return self.from_program(program)

    def from_program(self, program: Program) -> Build | None:
        from dgz.package.formats import prepare_wrapper

        # A bad cover is reported now, rather than after the slow stages.
        package = prepare_wrapper(program, self.options, self.report)
        if self.report.has_errors:
            return None
        generated = self.compile(program)
        story = self.link(generated)
        if self.options.strict and self.report.has_warnings:
            self.report.error("--strict makes warnings fail the build")
            return None
        with self._timed("package"):
            file = package(story.data)
        return Build(
            options=self.options, program=program, generated=generated, story=story, file=file, seconds=self.seconds
        )

    def compile(self, program: Program) -> Generated:
        """Lowers, optimises and generates; again and more thriftily, for as long as memory is short."""
        from dgz.codegen.plan.economy import Economy

        for economy in Economy:
            lowered = self.lower_and_optimise(program, economy)
            generated = self.generate(lowered)
            if generated is not None:
                return generated
        raise AssertionError("the last economy gives a story or raises LimitError")

    def parse(self, sources: Sequence[Path | SourceText]) -> list[SourceFile] | None:
        """After a syntax error it still gives the trees, so that the errors of the next stage are found too."""
        if not sources:
            self.report.error("no source files were given")
            return None
        with self._timed("parse"):
            from dgz.syntax.reader import read_sources

            return read_sources(sources, self.options.word_separators, self.report)

    def resolve(self, files: list[SourceFile]) -> Program | None:
        with self._timed("resolve"):
            from dgz.language.capabilities import WEB, Z_MACHINE
            from dgz.resolve.check import check
            from dgz.resolve.finish import finish
            from dgz.resolve.specialise import specialise

            checked = check(files, self.options, self.report)
            if self.report.has_errors:
                return None
            specialise(checked, WEB if self.options.format == "web" else Z_MACHINE)
            return finish(checked, self.options, self.report)

    def lower_and_optimise(self, program: Program, economy: Economy) -> Lowered:
        options = self.options
        with self._timed("lower"):
            from dgz.codegen.build import check_object_count
            from dgz.codegen.plan.story import Lowered
            from dgz.codegen.plan.vocabulary import Vocabulary
            from dgz.ir.operands import Constants, WordCutting
            from dgz.lower.entry import lower, spare_flag_lists
            from dgz.program.usage import find_usage

            check_object_count(program)
            usage = find_usage(program)
            # The dictionary cuts long words short, and that decides which words are equal.
            vocabulary = Vocabulary(program, options)
            cutting = WordCutting(key_of=vocabulary.value, ending_of=vocabulary.optional_part)
            constants = Constants(cutting, economy.uses_tables)
            if economy.saves_memory and not options.optimise:
                spare_flag_lists(program, usage, constants, options)
            module = lower(program, usage, constants, options)
        with self._timed("optimise"):
            from dgz.optimise.passes import optimise

            survey = optimise(module, options)
        return Lowered(
            program=program, usage=usage, vocabulary=vocabulary, economy=economy, module=module, survey=survey
        )

    def generate(self, lowered: Lowered) -> Generated | None:
        """Here None is no error: it means that memory is short."""
        with self._timed("generate"):
            from dgz.codegen.build import generate
            from dgz.codegen.emit.output.refused_characters import warn_of_refused_characters

            generated = generate(lowered, self.options)
            if generated is not None:
                warn_of_refused_characters(lowered.program, generated.image.charset, self.report)
            return generated

    def link(self, generated: Generated) -> Story:
        with self._timed("link"):
            from dgz.zcode.link.linker import link

            has_own_interpreter = self.options.serves_tools or self.options.format == "web"
            return link(generated.image, may_outgrow=has_own_interpreter)

    def guarded(self, stages: Callable[[], T | None]) -> T | None:
        """Gives the stages a deep stack, and turns a limit of the machine or a fault of dgz into an error."""
        try:
            return run_deep(stages)
        except TooLarge as limit:
            self.report.error(str(limit), help=_advice_on_size(self.options))
        except LimitError as limit:
            self.report.error(str(limit))
        except Exception as fault:
            if traceback_wanted():
                raise
            message, advice = describe_fault(fault)
            self.report.error(message, help=advice)
        return None

    @contextmanager
    def _timed(self, stage: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.seconds[stage] = self.seconds.get(stage, 0) + time.perf_counter() - started


def _dated(options: Options) -> Options:
    date = options.release_date or time.strftime("%Y-%m-%d")
    return replace(options, release_date=date, serial=options.serial or date[2:].replace("-", ""))


def _advice_on_size(options: Options) -> str | None:
    if not options.optimise:
        return "without -O0 the story is much smaller, and -Os makes it smallest"
    return None if options.smallest else "-Os makes the story smaller, at some cost in speed"
