"""From paths or texts to trees."""

import re
from collections.abc import Container, Sequence
from pathlib import Path
from typing import Final, NamedTuple

from dgz.diagnostics import Diagnostic, Report, Span
from dgz.syntax.cache import Entry
from dgz.syntax.limits import MAX_CONTROLS, MAX_SOURCE_BYTES, MAX_TOKENS
from dgz.syntax.tree import File
from dgzvm.encoding import NotText, decode

_CONTROL: Final = re.compile(r"[\x01-\x08\x0b\x0e-\x1f\x7f]")
_ADVICE: Final = "save the source as plain text in UTF-8"


class SourceText(NamedTuple):
    """A source that is not read from a file, such as an editor's unsaved text."""

    path: str  # what messages call it
    text: str


class SourceFile(NamedTuple):
    path: str
    tree: File
    text: str  # what the spans point into: lines end in "\n", and accents are composed


class ParsedFiles:
    """The latest tree of each file, for a tool that reads a program again after every edit."""

    def __init__(self) -> None:
        self._latest: dict[tuple[str, str], tuple[SourceFile, list[Diagnostic]]] = {}  # by path and separators

    def parse(self, path: str, text: str, separators: str, report: Report, budget: int) -> SourceFile:
        file, diagnostics = self._latest.get((path, separators), (None, []))
        if file is None or file.text != text or not file.tree.complete or file.tree.tokens > budget:
            own = Report()
            if file is None:
                tree = _cached_tree(path, text, separators, own, budget)
            else:
                from dgz.syntax.parser import parse
                from dgz.syntax.reuse import EarlierVersion

                tree = parse(path, text, separators, own, budget, EarlierVersion(file.text, file.tree, text))
            file, diagnostics = self._latest[path, separators] = SourceFile(path, tree, text), own.diagnostics
        for diagnostic in diagnostics:
            report.add(diagnostic)
        return file

    def keep_only(self, paths: Container[str]) -> None:
        self._latest = {key: latest for key, latest in self._latest.items() if key[0] in paths}


def read_sources(
    sources: Sequence[Path | SourceText], separators: str, report: Report, parsed: ParsedFiles | None = None
) -> list[SourceFile] | None:
    """Returns None if a file cannot be read or is past a limit, because checking the rest would only mislead.

    Given the same `parsed` each time, it parses only the clauses that have changed.
    """
    parsed = parsed or ParsedFiles()
    files = []
    bytes_left, tokens_left = MAX_SOURCE_BYTES, MAX_TOKENS
    for source in sources:
        data: bytes | None
        if isinstance(source, SourceText):
            # It goes the same way as a file's bytes, so that saving it changes nothing.
            name, data = source.path, source.text.encode("utf-8", "replace")
        else:
            name, data = str(source), _read(source, bytes_left + 1, report)
        if data is None:
            continue
        bytes_left -= len(data)
        if bytes_left < 0:
            message = f"with {name}, the source files come to more than {MAX_SOURCE_BYTES // (1024 * 1024)} MB"
            report.error(message, help="no story file can hold that much: check that this is the file you meant")
            return None
        text = _decode(name, data, report)
        if text is None:
            continue
        file = parsed.parse(name, text, separators, report, tokens_left)
        if not file.tree.complete:
            return None
        tokens_left -= file.tree.tokens
        files.append(file)
    return files if len(files) == len(sources) else None


def _cached_tree(name: str, text: str, separators: str, report: Report, budget: int) -> File:
    """`report` must be empty: only a tree with nothing to report is stored."""
    entry = Entry(name, text, separators)
    tree = entry.load()
    if tree is None or tree.tokens > budget:
        from dgz.syntax.parser import parse  # with PLY, which a build from the cache does not need

        tree = parse(name, text, separators, report, budget)
        if not report.diagnostics:
            entry.store(tree)
    return tree


def _read(path: Path, most: int, report: Report) -> bytes | None:
    try:
        with open(path, "rb") as stream:
            return stream.read(most)
    except (OSError, ValueError) as problem:
        reason = problem.strerror if isinstance(problem, OSError) else str(problem)
        report.error(f"cannot read {path}: {reason}")
        return None


def _decode(name: str, data: bytes, report: Report) -> str | None:
    try:
        text, is_windows_1252 = decode(data)
        if _CONTROL.subn("", text, count=MAX_CONTROLS + 1)[1] > MAX_CONTROLS:
            raise NotText("it holds binary data")
    except NotText as problem:
        report.error(f"{name} is not readable as text: {problem}", _first_stray_byte(name, data), _ADVICE)
        return None
    report.sources[name] = text
    if is_windows_1252 and (span := _first_stray_byte(name, data)):
        if all(line.isascii() for line in text.split("\n")[: span.line - 1]):
            report.note(
                "this file is not UTF-8, so it is read as Windows-1252", span, "save the file as UTF-8 to be sure"
            )
        else:
            report.error("this line is not UTF-8, unlike those before it", span, _ADVICE)
    return text


def _first_stray_byte(name: str, data: bytes) -> Span | None:
    """Where a file stops being UTF-8, for a message to point at."""
    try:
        data.decode("utf-8")
    except UnicodeDecodeError as stray:
        before = data[: stray.start].splitlines(keepends=True)
        line = sum(text.endswith((b"\n", b"\r")) for text in before) + 1
        return Span(name, line, len(before[-1].decode()) + 1 if line == len(before) else 1)
    return None
