"""Builds a story, plays each NAME.in under a fixed seed, and compares the transcript with NAME.gold.

The exit status is 1 if one differs, or if the story meets a run-time error whose number is not in NAME.errors.
"""

import argparse
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Final

from dgz.cli.arguments.scripted import add_script_arguments, script_from
from dgz.cli.arguments.sources import add_source_arguments, build_or_stop, options_from
from dgz.cli.console import counted, paint, printable, progress
from dgz.cli.errors import CommandError
from dgz.cli.reports.coverage import coverage_report
from dgz.language.runtime_errors import describe_error
from dgz.workbench.scripts import ScriptError, describe_turn, read_text
from dgz.workbench.target import Target
from dgz.workbench.testing.coverage import find_marks, rule_uses
from dgz.workbench.testing.transcripts import Played, Player, differences, expected_errors
from dgz.workbench.workers import each
from dgzvm.atomic import write_whole

FIXED_DATE: Final = "2000-01-01"  # a banner shows the serial number
MOST_DIFF_LINES: Final = 80


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("testing")
    add = group.add_argument
    add("--scripts", type=Path, action="append", metavar="DIR", help="a folder of scripts, or one (default: tests)")
    add("--update", action="store_true", help="rewrite the gold files that differ or are missing")
    add("--coverage", action="store_true", help="list the rules that never ran, apart from the library's")
    add("--library-coverage", action="store_true", help="list the library's too")
    add_script_arguments(group, "for the random numbers", parallel=True)
    add_source_arguments(parser)


def run(args: argparse.Namespace) -> int:
    options, covering = options_from(args), args.coverage or args.library_coverage
    paths = list(dict.fromkeys(path for place in args.scripts or [Path("tests")] for path in _scripts_in(place)))
    scripts = [script_from(path) for path in paths]
    built = build_or_stop(args, replace(options, debug=covering, release_date=options.release_date or FIXED_DATE))
    marks = find_marks(built) if covering else {}
    player = Player(Target.of(built), args.seed, args.turn_limit, frozenset(marks))

    verdicts: list[str] = []
    reached: set[int] = set()
    with progress() as show, closing(each(player.play, scripts, args.jobs)) as outcomes:
        for path, script in zip(paths, scripts, strict=True):
            show(f"Playing {len(verdicts) + 1} of {len(paths)}: {path}")
            played = next(outcomes)
            show("")
            verdict, details = _judge(path, script, played, args.update)
            verdicts.append(verdict)
            reached |= played.marks_reached
            label = paint(f"{verdict:7}", "red" if verdict == "FAILED" else "green", sys.stdout)
            print(f"{label} {printable(str(path))}", *details, sep="\n", flush=True)
    if covering:
        print("\n" + coverage_report(rule_uses(built, marks, reached), args.files, args.library_coverage))
    updated = f", {verdicts.count('updated')} updated" if args.update else ""
    print(f"\n{verdicts.count('ok')} passed, {verdicts.count('FAILED')} failed{updated}")
    return 1 if "FAILED" in verdicts else 0


def _scripts_in(place: Path) -> list[Path]:
    if place.is_file() and place.suffix.lower() == ".in":
        return [place]
    if not place.is_dir():
        raise CommandError(f"{place} is neither a folder nor a NAME.in; --scripts says where the scripts are")
    if found := sorted(path for path in place.iterdir() if path.suffix.lower() == ".in" and path.is_file()):
        return found
    raise CommandError(f"{place} holds no script; write the commands in NAME.in, and --update makes NAME.gold")


def _judge(path: Path, script: list[str], played: Played, update: bool) -> tuple[str, list[str]]:
    gold = path.with_suffix(".gold")
    met = list(dict.fromkeys(played.errors))
    notes = [f"note: {describe_error(code)}; `dgz play` shows where" for code in met]
    turn, fault = played.ending
    if fault:
        return "FAILED", _indented([f"{describe_turn(path, script, turn)}: {fault}", *notes])
    if unread := sum(map(bool, script[turn:])):
        notes.append(f"note: the story ended with {counted(unread, 'command')} unread")
    try:
        changes = differences(read_text(gold), played.transcript)
    except FileNotFoundError:
        changes = [f"there is no {gold}"]
    except ScriptError as error:
        changes = [str(error)]
    errors_file = path.with_suffix(".errors")
    try:
        expected = expected_errors(errors_file)
    except ScriptError as error:
        return "FAILED", _indented([str(error)])
    advice = f"help: if the test is meant to meet a run-time error, write its number in {errors_file}"
    if expected is None and not changes:
        # --update records no unexpected error, so a gold file that has one was put there to show it.
        return "ok", _indented([*notes, advice] if met else [])
    if missing := sorted((expected or set()) - set(met)):
        return "FAILED", _indented([f"{errors_file} expects {describe_error(code)}; none came" for code in missing])
    if not set(met) <= (expected or set()):
        return "FAILED", _indented(["the story met a run-time error that the test does not expect", *notes, advice])
    if not changes:
        return "ok", []
    if update:
        write_whole(gold, played.transcript.encode())
        return "updated", _indented(notes)
    if len(changes) > MOST_DIFF_LINES:
        changes[MOST_DIFF_LINES:] = [f"... and {counted(len(changes) - MOST_DIFF_LINES, 'more line')}"]
    key = [f"- {gold}", "+ what the story says now"] if changes[0].startswith("@@") else []
    return "FAILED", _indented([*key, *changes, *notes, "help: if the story is right, --update records what it says"])


def _indented(lines: list[str]) -> list[str]:
    def coloured(line: str) -> str:
        if line.startswith(("- ", "+ ")):
            return paint(line, "red" if line[0] == "-" else "green", sys.stdout)
        return paint(line, "cyan", sys.stdout) if line.startswith("@@") else line

    return [f"    {coloured(printable(line))}".rstrip() for line in lines]
