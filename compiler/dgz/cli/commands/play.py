"""Builds a story and plays it, without writing a story file.

A run-time error stops the story, and shows its cause and the rules in progress.
With -t web the story is played in a browser, which reloads it after each edit.
"""

import argparse
import os
import secrets
import select
import sys
import time
from contextlib import closing, suppress
from dataclasses import replace
from typing import NamedTuple

from dgz.cli.arguments.project import refresh, watched_paths
from dgz.cli.arguments.sources import add_source_arguments, build_or_stop, options_from
from dgz.cli.browser import add_browser_arguments, serve_sources
from dgz.cli.commands.run import add_play_arguments, play_story
from dgz.cli.errors import AlreadyReported, CommandError
from dgz.cli.reports.incidents import fault_report, incident_report
from dgz.diagnostics import Report
from dgz.pipeline import Build
from dgz.workbench.debug.incidents import ErrorMonitor, Incident
from dgz.workbench.watching import Watcher
from dgzvm import Fault
from dgzvm.player.console import POLL_SECONDS, Leave
from dgzvm.player.lines import Lines
from dgzvm.player.replayed_folder import History
from dgzvm.player.sitting import takes_whole_screen


class _Stopped(Exception):
    """Its text is the report of a run-time error."""


class _Outcome(NamedTuple):
    ended: bool  # the story did, rather than the player
    status: int


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("debugging").add_argument
    add("--watch", action="store_true", help="when a source file is saved, build again and replay the commands so far")
    add("--keep-going", action="store_true", help="after a run-time error, let the story recover; implies --plain")
    add_play_arguments(parser)
    add_browser_arguments(parser)
    add_source_arguments(parser)


def run(args: argparse.Namespace) -> int:
    args.plain |= args.keep_going
    if args.seed is None:
        args.seed = 1 + secrets.randbelow(99_999)  # a replay needs the same one, and a report names it
    if args.format == "web":
        serve_sources(args)
        return 0
    if args.watch:
        return _watch(args)
    return _play(_built(args, set(), None), args, None, None).status


def _watch(args: argparse.Namespace) -> int:
    history = History()
    warnings_read: set[str] = set()
    can_build = True
    while True:
        with closing(Watcher(watched_paths(args))) as watcher:
            halted, status = True, 1
            if can_build:
                with suppress(AlreadyReported):
                    halted, status = _play(_built(args, warnings_read, watcher), args, history, watcher)
            if halted and not watcher.changed():
                print(
                    "\nSave a source file to build and replay, or press Ctrl-C to leave.", file=sys.stderr, flush=True
                )
                _wait(watcher)
            if not watcher.changed():
                return status
        print("\n[A source file has changed. Building and replaying.]\n", file=sys.stderr, flush=True)
        can_build = refresh(args)


def _wait(watcher: Watcher) -> None:
    """Until a change, Ctrl-C or the end of piped input. A terminal is left unread, for the full screen's sake."""
    lines = None if sys.stdin and sys.stdin.isatty() else Lines(watcher.changed)
    with suppress(Leave, KeyboardInterrupt):
        while not watcher.changed():
            if lines:
                lines.read()
            else:
                time.sleep(POLL_SECONDS)


def _built(args: argparse.Namespace, warnings_read: set[str], watcher: Watcher | None) -> Build:
    # Nothing here shows a cover.
    options = replace(options_from(args), debug=True, format="z8", cover=None, cover_alt=None)
    report = Report()
    built = build_or_stop(args, options, report)
    warnings = {found.message for found in report.diagnostics if found.severity == "warning"}
    if not warnings <= warnings_read and takes_whole_screen(args.plain) and sys.stderr.isatty():
        _wait_for_return(watcher)
        warnings_read |= warnings
    return built


def _wait_for_return(watcher: Watcher | None) -> None:
    """Keeps the warnings in view, which the full screen would cover. A change to the sources ends the wait too."""
    print("\nPress Return to play.", file=sys.stderr, flush=True)
    if watcher and os.name != "nt":  # Windows cannot poll a console with select
        while not select.select([sys.stdin], [], [], POLL_SECONDS)[0]:
            if watcher.changed():
                return
    sys.stdin.readline()


def _play(built: Build, args: argparse.Namespace, history: History | None, watcher: Watcher | None) -> _Outcome:
    footer = f"The seed was {args.seed}."

    def on_incident(incident: Incident) -> None:
        report = f"\n{incident_report(incident, built.options)}\n{footer}"
        if not args.keep_going:
            raise _Stopped(report)
        print(report, file=sys.stderr, flush=True)

    monitor = ErrorMonitor(built, on_incident)
    stop = watcher.changed if watcher else None
    try:
        name = args.project.stem if "project" in args else args.files[0].stem
        ended = play_story(built.story.data, name, args, probes=monitor.probes, history=history, stop=stop)
        return _Outcome(ended, monitor.exit_status)
    except _Stopped as stopped:
        print(stopped, file=sys.stderr)
    except CommandError as error:
        if not isinstance(error.__cause__, Fault):
            raise
        print(f"\n{fault_report(error.__cause__.cause, monitor.backtrace())}\n{footer}", file=sys.stderr)
    raise AlreadyReported
