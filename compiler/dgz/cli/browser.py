"""Plays a story in a web browser, for `dgz play -t web` and `dgz demo --web`."""

from __future__ import annotations

import argparse
import secrets
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Final

from dgz.cli.arguments.sources import number_in, options_from, show
from dgz.cli.errors import CommandError
from dgz.diagnostics import Report
from dgz.options import Options

if TYPE_CHECKING:
    from dgz.program.model import Program
    from dgz.workbench.serving import PageServer

# A browser keeps saved games by address, so the port is the same each time if it can be.
USUAL_PORT: Final = 8642
_POLL_SECONDS: Final = 0.1


def add_browser_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("in a browser").add_argument
    add("--port", type=number_in(range(65536)), metavar="N", help=f"(default: {USUAL_PORT}, or else any that is free)")
    add("--no-browser", action="store_true", help="print the page's address without opening it")
    add("--p", dest="plain", action="store_true", help=argparse.SUPPRESS)  # --port must not make it ambiguous


def serve_page(page: bytes, args: argparse.Namespace) -> None:
    """Until Ctrl-C."""
    with _server(args.port) as server:
        server.publish(page)
        _invite(server, args)
        while True:
            time.sleep(60)


def serve_sources(args: argparse.Namespace) -> None:
    """Until Ctrl-C. Builds the page again whenever a source, a resource or the cover is saved."""
    from dgz.cli.arguments.project import refresh, watched_paths
    from dgz.workbench.watching import Watcher

    with _server(args.port) as server:
        is_first = True
        while True:
            with ExitStack() as watches:
                options, report = options_from(args), Report()
                paths = [*watched_paths(args), *filter(None, [options.cover])]
                sources = watches.enter_context(closing(Watcher(paths)))
                program = _resolved(args.files, options, report)
                resources = watches.enter_context(closing(Watcher(_resource_files(program, options) or args.files)))
                _publish(program, options, report, server, args.seed)
                show(report, args)
                if is_first:
                    _invite(server, args)
                elif not report.has_errors:
                    print("Built again.", file=sys.stderr, flush=True)
                is_first = False
                while not sources.changed() and not resources.changed():
                    time.sleep(_POLL_SECONDS)
            refresh(args)  # after a mistake in the project file, the sources stay those of before


def _resolved(files: list[Path], options: Options, report: Report) -> Program | None:
    """The first half of a build. It names the resources, which must be watched even if one is missing."""
    from dgz.pipeline import Stages

    stages = Stages(options, report)
    trees = stages.guarded(lambda: stages.parse(files))
    return None if trees is None else stages.guarded(lambda: stages.resolve(trees))


def _resource_files(program: Program | None, options: Options) -> list[Path]:
    from dgz.package.web.resources import path_of
    from dgz.program.media import is_url

    return [path_of(each, options.resources) for each in program.resources if not is_url(each)] if program else []


def _publish(program: Program | None, options: Options, report: Report, server: PageServer, seed: int) -> None:
    from dgz.diagnostics.render import render
    from dgz.package.formats import prepare_page
    from dgz.package.web.page import Live
    from dgz.pipeline import Stages

    stages = Stages(options, report)
    built = None if program is None else stages.guarded(lambda: stages.from_program(program))
    if built is None:
        server.publish_errors(render(report))
        return
    live = Live(edition=secrets.token_hex(8), seed=seed % 2**53)  # the most that JavaScript counts exactly
    server.publish(prepare_page(built.program, options, Report()).around(built.story.data, live), live["edition"])


@contextmanager
def _server(port: int | None) -> Iterator[PageServer]:
    from dgz.workbench.serving import PageServer

    try:
        server = PageServer(USUAL_PORT if port is None else port)
    except OSError as error:
        if port is not None:
            raise CommandError(f"cannot use port {port}: {error.strerror}") from None
        server = PageServer(0)
    server.start()
    try:
        with suppress(KeyboardInterrupt):
            yield server
    finally:
        server.stop()


def _invite(server: PageServer, args: argparse.Namespace) -> None:
    print(f"The story is at {server.url} until you press Ctrl-C.", flush=True)
    if not args.no_browser:
        import webbrowser

        # With some browsers, `open` returns only when the browser is closed.
        threading.Thread(target=webbrowser.open, args=(server.url,), daemon=True).start()
