"""Reads a command line as dialogc does, with getopt, and spells it out in a form that argparse cannot misread.

The two differ over values that begin with "-" or "=", as in `-W -,`.
"""

import argparse
import getopt
from typing import Final

DIALOGC_OPTIONS: Final = (
    *("--output", "--format", "--resources", "--cover", "--cover-alt", "--heap", "--aux", "--long-term"),
    *("--word-seps", "--strip", "--verbose", "--version", "--help", "--override-serial", "--warn-not-topic"),
    *("--no-warn-not-topic", "--no-default-unicode", "--basic-zscii", "--optimize-alphabet"),
)


def spell_out(words: list[str], parser: argparse.ArgumentParser) -> list[str]:
    """Gives each option as `--name` or `--name=value`, and then "--" and the files. Raises `getopt.GetoptError`."""
    actions = {name: action for action in parser._actions for name in action.option_strings}
    aliases = _dialogc_abbreviations() | {"-?": "--help"}
    meanings = {alias: name for alias, name in aliases.items() if name in actions}
    meanings |= {name: name for name in actions}
    short_options, long_options = "", []
    for spelling, name in meanings.items():
        takes_value = actions[name].nargs != 0
        if spelling.startswith("--"):
            long_options.append(spelling[2:] + ("=" if takes_value else ""))
        else:
            short_options += spelling[1:] + (":" if takes_value else "")

    options, files = getopt.gnu_getopt(words, short_options, long_options)
    spelt = []
    for spelling, value in options:
        name = meanings[spelling]
        action = actions[name]
        if not name.startswith("--"):
            name = action.option_strings[-1]
        spelt.append(name if action.nargs == 0 else f"{name}={value}")
    return [*spelt, "--", *files] if files else spelt


def _dialogc_abbreviations() -> dict[str, str]:
    """`--str` means `--strip` to dialogc, and still does beside dgz's `--strict`."""
    abbreviations = {}
    for option in DIALOGC_OPTIONS:
        for length in range(len("--x"), len(option)):
            prefix = option[:length]
            if sum(other.startswith(prefix) for other in DIALOGC_OPTIONS) == 1:
                abbreviations[prefix] = option
    return abbreviations
