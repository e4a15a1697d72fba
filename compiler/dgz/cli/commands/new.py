"""Starts a small story, with an IFID of its own and one test, in a new folder."""

import argparse
from pathlib import Path

from dgz.cli.errors import CommandError
from dgz.workbench.project.starter import create_project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="NAME", help="the folder to make; it may exist if it is empty")


def run(args: argparse.Namespace) -> int:
    folder: Path = args.folder
    if folder.exists() and (not folder.is_dir() or any(entry.name != ".git" for entry in folder.iterdir())):
        raise CommandError(f"{folder} exists and is not an empty folder; choose another name")
    create_project(folder)
    print(f"Created {folder}. Its story is story.dg. In that folder, try:\n")
    print("    dgz play story.dg library.dg --watch")
    print("    dgz test story.dg library.dg --scripts tests")
    return 0
