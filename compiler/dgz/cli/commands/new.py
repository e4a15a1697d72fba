"""Starts a small story in a new folder, with a project file, an IFID of its own and a test."""

import argparse
from contextlib import chdir
from pathlib import Path
from typing import Final

from dgz.cli.console import printable
from dgz.cli.errors import CommandError
from dgz.workbench.project.starter import LIBRARY_FILES, create_project

WHERE_TO_GET_IT: Final = "It comes with Dialog, at https://github.com/Dialog-IF/dialog"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="NAME", help="the folder to make; it may exist if it is empty")
    add("--library", type=Path, metavar="DIR", help="start a full game on a copy of the standard library in DIR")


def run(args: argparse.Namespace) -> int:
    folder: Path = args.folder
    if folder.exists() and (
        not folder.is_dir() or any(entry.name not in (".git", ".DS_Store") for entry in folder.iterdir())
    ):
        raise CommandError(f"{folder} exists and is not an empty folder; choose another name")
    library = _library_folder(args.library) if args.library else None
    create_project(folder, library)
    if library and _record_first_test(folder) != 0:
        raise CommandError(f"{folder} has been created, but its story does not pass its tests on that library")
    print(printable(f"Created {folder}. Its story is story.dg. In that folder, try:\n"))
    print("    dgz debug\n    dgz test\n    dgz release")
    if not library:
        print(f"\nIts library is a tiny one, and a full game needs the standard library.\n{WHERE_TO_GET_IT}")
        print("With that in a folder DIR, start with `dgz new NAME --library DIR`.")
    return 0


def _library_folder(path: Path) -> Path:
    folder = path.parent if path.is_file() else path
    if missing := [name for name in LIBRARY_FILES if not (folder / name).is_file()]:
        raise CommandError(
            f"--library needs the standard library, but {folder} has no {' or '.join(missing)}\n{WHERE_TO_GET_IT}"
        )
    return folder


def _record_first_test(folder: Path) -> int:
    """The gold file cannot come with the template, since most of its words are the library's."""
    from dgz.cli.main import main

    with chdir(folder):
        status = main(["test", "--update", "-O0"])
    print()
    return status
