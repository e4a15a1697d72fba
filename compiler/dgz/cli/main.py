"""The entry points: picks a command, loads only that one, and turns failures into messages."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from typing import Final, NoReturn, TextIO

from dgz.base.faults import describe_fault, traceback_wanted
from dgz.cli.arguments.command_line import CommandLine
from dgz.cli.errors import AlreadyReported, CommandError, describe_os_error
from dgz.version import VERSION

COMMANDS: Final = ("build", "debug", "demo", "dis", "fit", "lsp", "new", "play", "profile", "release", "run", "test")
TAKING_BUILD_OPTIONS: Final = ("build", "fit", "play", "profile", "release", "test")
RUNNING_ONE_STORY: Final = ("fit", "play", "profile")
TOUR: Final = """\
dgz compiles Dialog programs to Z-machine story files, and plays them.

usage: dgz COMMAND [options]

Look around
  dgz demo                            play a knights-and-knaves game
  dgz new NAME                        start a small project, with one test

Write a story
  dgz debug FILES...                  play from source, with live edits and queries
  dgz play FILES... [--watch]         build and play; errors get a backtrace
  dgz test FILES...                   run the scripts, skeins and unit tests
  dgz lsp                             serve an editor: errors, completion, renaming

Release it
  dgz release                         test, tune, and zip a zblorb and a web page
  dgz build FILES... [-o STORY]       compile, with dialogc's options
  dgz run STORY                       play any story file

Make it fit
  dgz fit FILES... --script FILE      find how much memory it needs
  dgz profile FILES... --script FILE  see which predicates cost the most
  dgz build FILES... --sizes          see where the bytes go
  dgz dis STORY                       read the Z-code

FILES are Dialog sources, with your story first and its library last.
Without them, a command uses the nearest dialog.json or dialog.edn.
`dgzc` and `dgzdebug` are `dgz build` and `dgz debug` for editors and makefiles.
`dgz COMMAND --help` lists a command's options, and `dgz --version` says which dgz this is.
"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message}\n`{self.prog} --help` lists the options.\n")


def main(argv: Sequence[str] | None = None) -> int:
    """Runs `dgz`. Without `argv` it takes the process to be its own."""
    words = list(sys.argv[1:] if argv is None else argv)
    return _run(lambda: _dispatch(words, own_process=argv is None), own_process=argv is None)


def _dispatch(words: list[str], own_process: bool) -> int:
    if words[:1] == ["help"]:
        words = [*words[1:2], "--help"]
    if not words or words[0] in ("-h", "--help", "-?"):
        print(TOUR, end="")
        return 0
    if words[0] in ("-V", "--version"):
        print(f"dgz {VERSION}")
        return 0
    if words[0] not in COMMANDS:
        print(f"dgz: error: there is no command {words[0]!r}\n{_advice(words)}", file=sys.stderr)
        return 2
    return _parse_and_run(words[0], words[1:], f"dgz {words[0]}", own_process)


def dgzc(argv: Sequence[str] | None = None) -> int:
    """Runs `dgz build`, with messages in the form that editor plug-ins for dialogc parse."""
    words = ["--message-format=dialogc", *(sys.argv[1:] if argv is None else argv)]
    return _run(lambda: _parse_and_run("build", words, "dgzc", own_process=argv is None), own_process=argv is None)


def dgzdebug(argv: Sequence[str] | None = None) -> int:
    """Runs `dgz debug`."""
    words = list(sys.argv[1:] if argv is None else argv)
    return _run(lambda: _parse_and_run("debug", words, "dgzdebug", own_process=argv is None), own_process=argv is None)


def _advice(words: list[str]) -> str:
    from dgz.diagnostics.suggest import nearest

    if guess := nearest(words[0], COMMANDS):
        return f"Did you mean `dgz {guess}`?"
    if any(word.lower().endswith(".dg") for word in words):
        return "To compile source files, put `build` before them; to compile and play them, `play`."
    if os.path.isfile(words[0]):
        return "To play a story file, put `run` before it."
    return "`dgz --help` lists the commands."


def _run(command: Callable[[], int], own_process: bool) -> int:
    if not own_process:
        return _run_guarded(command)
    _prepare_streams()
    status = _run_guarded(command)
    for stream in (sys.stdout, sys.stderr):
        if not _flushes(stream):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # or the flush at exit complains again
    gc.freeze()  # spares the exit a walk over everything that the compiler made
    return status


def _prepare_streams() -> None:
    """Python gives None for a closed stream. Writing to a closed output is an error, and messages are dropped."""
    if sys.stdout is None:
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a console may lack the letters of a story or a path


def _flushes(stream: TextIO) -> bool:
    try:
        stream.flush()
    except OSError:
        return False
    return True


def _run_guarded(command: Callable[[], int]) -> int:
    try:
        status = command()
        sys.stdout.flush()
    except AlreadyReported:
        return 1
    except CommandError as error:
        return _fail(str(error))
    except BrokenPipeError:
        return 1
    except OSError as error:
        if not error.filename and not _flushes(sys.stdout):
            return _fail(f"cannot write to standard output: {error.strerror}")
        return _fail(describe_os_error(error))
    except KeyboardInterrupt:
        print(file=sys.stderr)
        return 130
    except Exception as fault:
        if traceback_wanted():
            raise
        return _fail("\n".join(filter(None, describe_fault(fault))))
    return status


def _parse_and_run(command: str, words: list[str], program: str, own_process: bool) -> int:
    if own_process and command == "build":
        gc.disable()
    module = import_module(f"dgz.cli.commands.{command}")
    parser = _Parser(prog=program, description=module.__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    module.add_arguments(parser)
    try:
        args = CommandLine(parser, words, like_dialogc=command in (*TAKING_BUILD_OPTIONS, "debug")).parse()
    except SystemExit as finished:
        return int(finished.code or 0)
    if command in RUNNING_ONE_STORY and not args.files:
        from dgz.cli.arguments.project import one_story_arguments

        args = one_story_arguments(args)
    status: int = module.run(args)
    return status


def _fail(message: str) -> int:
    with suppress(OSError):  # there is nowhere left to say it
        print(f"dgz: error: {message}", file=sys.stderr)
    return 1
