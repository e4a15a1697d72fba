"""Runs tests and prints their verdicts, for `dgz test` and `dgz release`."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Final, TypeVar

from dgz.cli.arguments.project import chosen_product, debugger_arguments, product_arguments
from dgz.cli.arguments.scripted import script_from
from dgz.cli.arguments.sources import build_or_stop, options_from, show_or_stop
from dgz.cli.console import paint, printable, progress
from dgz.diagnostics import Report, Span
from dgz.pipeline import Build
from dgz.workbench.project.model import Project
from dgz.workbench.scripts import ScriptError
from dgz.workbench.target import Target
from dgz.workbench.testing.coverage import RuleUse, find_marks, rule_uses
from dgz.workbench.testing.finding import is_skein
from dgz.workbench.testing.games import CompiledGame
from dgz.workbench.testing.judging import Verdict, gold_path, judge_script, judge_skein, recorded_in_debugger
from dgz.workbench.testing.skeins import Skein, read_skein
from dgz.workbench.testing.transcripts import Player, has_queries, play_on
from dgz.workbench.workers import each
from dgzvm.core.randomness import FrotzGenerator

if TYPE_CHECKING:
    from dgz.workbench.debugger.workspace import Workspace
    from dgz.workbench.testing.source_game import SourceGame

T = TypeVar("T")

FIXED_DATE: Final = "2000-01-01"  # so that --update does not rewrite a banner each day


class TestRun:
    """Each form of the story is built when a test first needs it."""

    def __init__(self, args: argparse.Namespace, project: Project | None, *, update: bool, covering: bool) -> None:
        self.outcomes: list[str] = []
        self._args = args
        self._project = project
        self._update = update
        self._covering = covering
        self._builds: dict[bool, Build] = {}  # by whether it has the debugging sources
        self._workspaces: dict[bool, Workspace] = {}  # by whether it has the test sources
        self._rules_entered: set[Span] = set()
        self._texts: dict[str, str] = {}
        args.command_line.avoid_repeats()

    @property
    def failed(self) -> bool:
        return "FAILED" in self.outcomes

    def summary(self) -> str:
        updated = f", {self.outcomes.count('updated')} updated" if self._update else ""
        return f"{self.outcomes.count('ok')} passed, {self.outcomes.count('FAILED')} failed{updated}"

    def run(self, paths: list[Path], *, in_debugger: bool = False) -> None:
        scripts = {path: script_from(path) for path in paths if not is_skein(path)}
        known = [path for path in scripts if in_debugger or recorded_in_debugger(path)]
        for_debugger = [path for path, script in scripts.items() if path in known or has_queries(script)]
        compiled = {path: script for path, script in scripts.items() if path not in for_debugger}
        with closing(self._compiled_verdicts(compiled, self._update)) as verdicts:
            for path, verdict in zip(compiled, verdicts, strict=True):
                self._print(str(path), verdict)
        for path in for_debugger:
            self._print(str(path), self._debugger_verdict(path, scripts[path], may_compile=path not in known))
        for path in filter(is_skein, paths):
            self._print(str(path), self._skein_verdict(path))

    def run_unit_tests(self) -> None:
        from dgz.workbench.testing.source_game import judge_unit_tests

        game = self._source_game(self._args.seed, tests=True)
        self._print("unit tests", _while("Running the unit tests", lambda: judge_unit_tests(game)))

    def rule_uses(self) -> list[RuleUse]:
        built = self._build()
        return rule_uses(built, set(find_marks(built).values()), self._rules_entered, self._texts)

    @property
    def texts(self) -> dict[str, str]:
        """Of the compiled story's sources, in order."""
        return {str(file): self._texts[str(file)] for file in self._story_arguments(debugging=True).files}

    @property
    def library_files(self) -> list[str]:
        """Those that the project does not count among its main sources."""
        if self._project is None:
            return []
        return [str(file) for kind in ("debug", "library") for file in self._project.files_of(kind, Report())]

    def _compiled_verdicts(self, scripts: dict[Path, list[str]], update: bool) -> Generator[Verdict, None, None]:
        if not scripts:
            return
        built, args = self._build(), self._args
        marks = find_marks(built) if self._covering else {}
        player = Player(Target.of(built), args.seed, args.turn_limit, frozenset(marks))
        with closing(each(player.play, list(scripts.values()), args.jobs)) as outcomes:
            for number, (path, script) in enumerate(scripts.items(), 1):
                played = _while(f"Playing {number} of {len(scripts)}: {path}", lambda: next(outcomes))
                self._rules_entered.update(marks[address] for address in played.marks_reached)
                yield judge_script(path, script, played, update=update)

    def _debugger_verdict(self, path: Path, script: list[str], may_compile: bool) -> Verdict:
        game = self._source_game(self._args.seed)
        played = _while(f"Playing {path}", lambda: play_on(game, script))
        verdict = judge_script(path, script, played, update=False, by_words=True)
        if verdict.outcome == "ok":
            return verdict
        if may_compile and gold_path(path).exists():
            # The gold file may show what the story's own parser makes of a line that looks like a query.
            (compiled,) = self._compiled_verdicts({path: script}, update=False)
            if compiled.outcome == "ok":
                return compiled
        return judge_script(path, script, played, update=self._update, by_words=True)

    def _skein_verdict(self, path: Path) -> Verdict:
        try:
            skein = read_skein(path)
        except ScriptError as error:
            return Verdict("FAILED", [str(error)])
        seed = self._args.seed if skein.seed is None else skein.seed
        if skein.engine != "dgdebug":
            return self._frotz_verdict(skein, seed)
        game = self._source_game(seed, for_skein=True)
        return _while(f"Playing {path}", lambda: judge_skein(skein, game, update=self._update))

    def _frotz_verdict(self, skein: Skein, seed: int) -> Verdict:
        built = self._build(debugging=skein.engine == "frotz")
        generator = FrotzGenerator(seed)
        game = CompiledGame(Target.of(built), seed, self._args.turn_limit, counts=self._covering, generator=generator)
        verdict = _while(f"Playing {skein.path}", lambda: judge_skein(skein, game, update=self._update))
        if self._covering:
            self._rules_entered.update(rule for at, rule in find_marks(built).items() if at in game.probes.executions)
        return verdict

    def _story_arguments(self, debugging: bool) -> argparse.Namespace:
        project = self._project
        if project is None:
            return self._args
        product = chosen_product(self._args, project) or project.z_machine_product()
        return product_arguments(self._args, project, product._replace(has_debugging=debugging))

    def _build(self, debugging: bool = True) -> Build:
        debugging = debugging or self._project is None
        if debugging not in self._builds:
            args, report = self._story_arguments(debugging), Report()
            options = options_from(args)
            options = replace(options, debug=self._covering, release_date=options.release_date or FIXED_DATE)
            if self._project and options.format == "zblorb":  # the same story, but it needs no IFID and no cover
                options = replace(options, format="z8", cover=None, cover_alt=None)
            self._builds[debugging] = build_or_stop(args, options, report)
            self._texts |= report.sources
        return self._builds[debugging]

    def _source_game(self, seed: int, *, tests: bool = False, for_skein: bool = False) -> SourceGame:
        from dgz.workbench.debugger.workspace import Workspace
        from dgz.workbench.testing.source_game import SourceGame

        if tests not in self._workspaces:
            args = debugger_arguments(self._args, self._project, tests=tests) if self._project else self._args
            workspace = self._workspaces[tests] = Workspace(args.files, options_from(args))
            _while("Reading the sources...", workspace.load)
            show_or_stop(workspace.report, args)
        entered = self._rules_entered if self._covering else None
        return SourceGame(self._workspaces[tests], seed, self._args.turn_limit, entered, for_skein=for_skein)

    def _print(self, name: str, verdict: Verdict) -> None:
        self.outcomes.append(verdict.outcome)
        label = paint(f"{verdict.outcome:7}", "red" if verdict.outcome == "FAILED" else "green", sys.stdout)
        print(f"{label} {printable(name)}")
        for line in verdict.details:
            print(f"    {_coloured(printable(line))}".rstrip())
        sys.stdout.flush()


def _while(status: str, work: Callable[[], T]) -> T:
    with progress() as show_status:
        show_status(status)
        return work()


def _coloured(line: str) -> str:
    if line.startswith(("- ", "+ ")):
        return paint(line, "red" if line[0] == "-" else "green", sys.stdout)
    return paint(line, "cyan", sys.stdout) if line.startswith("@@") else line
