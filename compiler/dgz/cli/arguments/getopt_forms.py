"""Rewrites the forms of dialogc's options that getopt accepts and argparse would misread.

These are values that begin with "-" or "=", as in `-W -,`, and abbreviations such as `--str`, which
only dgz's further options would make ambiguous.
"""

from collections.abc import Iterator
from typing import Final

SHORT: Final = {
    "o": "--output",
    "t": "--format",
    "r": "--resources",
    "c": "--cover",
    "a": "--cover-alt",
    "H": "--heap",
    "A": "--aux",
    "L": "--long-term",
    "W": "--word-seps",
    "s": "--strip",
    "v": "--verbose",
    "V": "--version",
    "h": "--help",
    "?": "--help",
}
WITH_VALUE: Final = {*(SHORT[letter] for letter in "otrcaHALW"), "--override-serial"}
LONG: Final = {
    *SHORT.values(),
    *WITH_VALUE,
    "--warn-not-topic",
    "--no-warn-not-topic",
    "--no-default-unicode",
    "--basic-zscii",
    "--optimize-alphabet",
}


def spell_out(words: list[str]) -> list[str]:
    """Writes each of dialogc's options as `--name` or `--name=value`, and leaves other words alone."""
    spelt: list[str] = []
    rest = iter(words)
    for word in rest:
        if word == "--":
            spelt += [word, *rest]
        elif word.startswith("--"):
            spelt.append(_long(word, rest))
        elif word.startswith("-") and word[1:2] in SHORT:
            spelt += _cluster(word[1:], rest)
        else:
            spelt.append(word)
    return spelt


def _long(word: str, rest: Iterator[str]) -> str:
    name, equals, value = word.partition("=")
    matches = [name] if name in LONG else [option for option in LONG if option.startswith(name)]
    if len(matches) != 1:
        return word
    return f"{matches[0]}={value}" if equals else _with_value(matches[0], rest)


def _cluster(letters: str, rest: Iterator[str]) -> Iterator[str]:
    for index, letter in enumerate(letters):
        if letter not in SHORT:
            yield f"-{letters[index:]}"
            return
        if SHORT[letter] in WITH_VALUE and (value := letters[index + 1 :]):
            yield f"{SHORT[letter]}={value}"
            return
        yield _with_value(SHORT[letter], rest)


def _with_value(option: str, rest: Iterator[str]) -> str:
    value = next(rest, None) if option in WITH_VALUE else None
    return option if value is None else f"{option}={value}"
