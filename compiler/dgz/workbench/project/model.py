"""What a project file says, whichever tool's it is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Final, Literal, NamedTuple

from dgz.diagnostics import Report, Span
from dgz.options import FORMATS, suffix_of

SourceKind = Literal["main", "test", "debug", "library"]
SOURCE_KINDS: Final[tuple[SourceKind, ...]] = ("main", "test", "debug", "library")  # in the order of compiling

DEBUGGER: Final = "dgdebug"  # the target that runs the sources without compiling them
FORMAT_OF_TARGET: Final = {"z5": "z5", "z8": "z8", "zblorb": "zblorb", "web": "web", "aa": "web", "aastory": "web"}
_LONGEST_STEM: Final = 200  # bytes; file systems allow 255 in a name


class Word(NamedTuple):
    """A string in the project file."""

    text: str
    span: Span


class Feelie(NamedTuple):
    """A file or folder that is given out with the story."""

    path: Word
    label: str | None = None


class Product(NamedTuple):
    """One file that the project builds: a target of dgt, or an export of the IDE."""

    format: str
    flags: tuple[Word, ...]  # build options, with paths that start from the project's folder
    output: Path
    strips: bool = False
    has_debugging: bool = False


@dataclass(frozen=True, kw_only=True)
class Project:
    file: Path
    text: str  # of the file, for messages to quote
    name: str
    sources: dict[SourceKind, list[Word]]  # files and folders
    products: list[Product]  # at least one
    flags: dict[str, tuple[Word, ...]]  # for each format, and for DEBUGGER
    feelies: list[Feelie] = field(default_factory=list)
    tests: list[Word] | None = None  # folders and files; None for the usual places
    tune: list[Word] | None = None  # None for the tests
    walkthrough: Word | None = None
    margin: int = 10  # per cent of each heap that a release must leave unused
    names_files: bool = False  # the sources were typed, so each is used whatever its name, and must exist

    @property
    def folder(self) -> Path:
        return self.file.parent

    @property
    def stem(self) -> str:
        return file_stem(self.name)

    def path(self, word: Word) -> Path:
        return path_from(self.folder, word.text)

    def report(self) -> Report:
        """An empty one, whose messages can quote the project file."""
        return Report(sources={str(self.file): self.text})

    def product(self, format: str) -> Product:
        """The first that the file lists in that format, preferably one for release, or else what it would be."""
        listed = [product for product in self.products if product.format == format]
        if listed:
            return min(listed, key=lambda product: product.has_debugging)
        output = release_path(self.folder, self.name, format)
        return Product(format, self.flags[format], output, strips=self.products[0].strips)

    def z_machine_product(self) -> Product:
        """The one to play, test and measure."""
        return self.product(next((each.format for each in self.products if each.format != "web"), "z8"))

    def files(self, target: str, report: Report, *, debugging: bool = False, tests: bool = False) -> list[Path]:
        """The sources in order, for a format or for DEBUGGER."""
        if self.names_files:
            return [Path(word.text) for word in self.sources["main"]]
        left_out = {"debug": not debugging, "test": not tests}
        kinds = [kind for kind in SOURCE_KINDS if not left_out.get(kind)]
        files: list[Path] = []
        seen: set[Path] = set()
        for kind in kinds:
            for entry in self.sources[kind]:
                for file in self._files_at(entry, kind, report):
                    if _target_in_name(file) not in (None, target):
                        continue
                    if file.resolve() in seen:
                        report.warning(f"{file} is listed again, so its rules count twice", entry.span)
                    seen.add(file.resolve())
                    files.append(file)
        if not files:
            start = next(iter(self.sources["main"]), Word("", Span(str(self.file), 1, 1)))
            report.error("the project has no source files", start.span, "list .dg files, or their folders, under main")
        return files

    def files_of(self, kind: SourceKind, report: Report) -> Iterator[Path]:
        """For every target."""
        for entry in self.sources[kind]:
            yield from self._files_at(entry, kind, report)

    def _files_at(self, entry: Word, kind: SourceKind, report: Report) -> Iterator[Path]:
        """A folder stands for the .dg files directly in it, by name."""
        path = self.path(entry)
        if path.is_dir():
            names = sorted(file.name for file in path.glob("*.dg"))
            yield from (path / name for name in names if not name.startswith("."))
        elif path.exists():
            if (target := _target_in_name(path)) not in (None, DEBUGGER, *FORMATS):
                advice = "NAME.TARGET.dg is only for that target; rename the file, to have one dot"
                report.warning(f"there is no target {target}, so {path} is left out", entry.span, advice)
            yield path
        elif path.suffix == ".dg" or kind in ("main", "library"):
            # Both tools go on without it. A missing test or debug folder is usual, since Git keeps no empty one.
            hint = "an entry is no pattern; a folder stands for its .dg files" if "*" in entry.text else None
            report.warning(f"there is no {path}, so it is left out", entry.span, hint)


def project_of_files(files: list[Path]) -> Project:
    """Stands in for a project file in the current folder that lists these sources, and no more."""
    file, name = Path("dialog.json"), files[0].stem
    sources: dict[SourceKind, list[Word]] = {kind: [] for kind in SOURCE_KINDS}
    sources["main"] = [Word(str(path), Span(str(path), 1, 1)) for path in files]
    return Project(
        file=file,
        text="",
        name=name,
        sources=sources,
        products=[Product("zblorb", (), release_path(file.parent, name, "zblorb"))],
        flags=dict.fromkeys((*FORMATS, DEBUGGER), ()),
        names_files=True,
    )


def path_from(folder: Path, text: str) -> Path:
    """The project file may have been written on Windows."""
    return folder / text.replace("\\", "/")


def _target_in_name(file: Path) -> str | None:
    """`effects.zblorb.dg` is only for that target."""
    marked = re.fullmatch(r"(?i).+\.([^.]+)\.dg", file.name)
    return FORMAT_OF_TARGET.get(marked[1], marked[1]) if marked else None


def file_stem(name: str) -> str:
    """A project's name is free text, and this is as much of it as any system allows in the name of a file."""
    allowed = re.sub(r'[\x00-\x1f/\\:*?"<>|]', "-", name)
    return allowed.encode(errors="ignore")[:_LONGEST_STEM].decode(errors="ignore").strip(". ") or "story"


def release_path(folder: Path, name: str, format: str) -> Path:
    return folder / "out" / "release" / f"{file_stem(name)}{suffix_of(format)}"
