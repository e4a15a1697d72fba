"""Finds and reads a project file: the `dialog.json` of the Dialog IDE, or the `dialog.edn` of dgt."""

import glob
import os
from dataclasses import replace
from pathlib import Path
from typing import Final

from dgz.diagnostics import Report, Span
from dgz.options import FORMATS, suffix_of
from dgz.workbench.project.document import Mistake, Node, parse_edn, parse_json
from dgz.workbench.project.model import (
    DEBUGGER,
    FORMAT_OF_TARGET,
    SOURCE_KINDS,
    Feelie,
    Product,
    Project,
    SourceKind,
    Word,
    path_from,
    release_path,
)
from dgzvm.encoding import NotText, decode_uniform

FILE_NAMES: Final = ("dialog.json", "dialog.edn")
LARGEST_FILE: Final = 256 << 10

_IDE_KEYS: Final = ("name", "binDir", "sources", "exports", "dialogcOptions", "feelies", "dgz")
_EXPORT_KEYS: Final = ("name", "format", "output", "includeDebug", "dialogcOptions")
_DGT_KEYS: Final = ("name", "bin-dir", "sources", "target", "format", "build", "walkthrough-skein", "dgz")
_OWN_KEYS: Final = ("options", "tests", "tune", "walkthrough", "feelies", "margin")
# The first versions of dgt had a list of patterns for each kind of source.
_PATTERN_KEYS: Final[dict[SourceKind, str]] = {
    "main": "story-sources",
    "debug": "debug-sources",
    "library": "library-sources",
}


def find_project_file(start: Path = Path()) -> Path | None:
    """The nearest, in the folder `start` or above it. The path is relative if `start` is."""
    absolute = Path(os.path.abspath(start))
    for folder in (absolute, *absolute.parents):
        for file in (folder / name for name in FILE_NAMES):
            if os.path.isfile(file):
                return file if start.is_absolute() else Path(os.path.relpath(file))
    return None


def read_project(file: Path, report: Report) -> Project | None:
    """Returns None if, and only if, it leaves an error in the report."""
    start = Span(str(file), 1, 1)
    try:
        with file.open("rb") as stream:
            data = stream.read(LARGEST_FILE + 1)
        if len(data) > LARGEST_FILE:
            raise Mistake(f"a project file may have at most {LARGEST_FILE >> 10} KB", start)
        text = report.sources[str(file)] = decode_uniform(data)
        if file.suffix.lower() == ".edn":
            root = parse_edn(str(file), text)
            project = _dgt_project(file, root, report)
        else:
            root = parse_json(str(file), text)
            project = _ide_project(file, root, report)
        return _with_own_settings(project, root.get("dgz"))
    except OSError as error:
        report.error(f"cannot read {file}: {error.strerror}")
    except NotText as problem:
        report.error(f"{file} is not readable as text: {problem}")
    except RecursionError:
        report.error("the brackets are nested too deeply", start)
    except Mistake as mistake:
        report.error(str(mistake), mistake.span, mistake.help)
    return None


def _ide_project(file: Path, root: Node, report: Report) -> Project:
    root.check_keys(_IDE_KEYS, report)
    name = _name(file, root)
    usual_flags = tuple(root.get("dialogcOptions").words())
    flags = dict.fromkeys((*FORMATS, DEBUGGER), usual_flags)
    cover_flags: tuple[Word, ...] = ()
    if (file.parent / "cover.png").is_file():
        cover_flags = tuple(Word(text, root.span) for text in ("--cover", "cover.png", "--cover-alt", name))
    flags["zblorb"] = flags["web"] = cover_flags + usual_flags

    products: list[Product] = []

    def export(node: Node) -> Product:
        node.check_keys(_EXPORT_KEYS, report)
        format, own_flags = _format(node.get("format")), node.get("dialogcOptions")
        export_flags = tuple(own_flags.words()) if own_flags else usual_flags
        output = path_from(file.parent, node.get("output").word().text)
        if format in ("zblorb", "web"):
            export_flags = cover_flags + export_flags
        if format == "web" and output.name:
            output = output.with_suffix(suffix_of(format))
        if any(output == earlier.output for earlier in products):
            raise Mistake(f"an earlier export writes {output} too", node.get("output").span)
        return Product(format, export_flags, output, has_debugging=bool(node.get("includeDebug").value))

    # The IDE passes over an export or a feelie that it cannot use.
    feelies = []
    for node in root.get("exports").items():
        try:
            products.append(export(node))
        except Mistake as mistake:
            report.warning(f"{mistake}, so this export is left out", mistake.span, mistake.help)
    for node in root.get("feelies").items():
        try:
            label = node.get("name")
            feelies.append(Feelie(node.get("path").word(), label.word().text if label else None))
        except Mistake as mistake:
            report.warning(f"{mistake}, so this feelie is left out", mistake.span)
    return Project(
        file=file,
        text=report.sources[str(file)],
        name=name,
        sources=_sources(root, report),
        products=products or [Product("zblorb", flags["zblorb"], release_path(file.parent, name, "zblorb"))],
        flags=flags,
        feelies=feelies,
    )


def _dgt_project(file: Path, root: Node, report: Report) -> Project:
    root.check_keys(_DGT_KEYS, report)
    name = _name(file, root)
    build = root.get("build")
    build.check_keys(("default", DEBUGGER, *FORMAT_OF_TARGET), report)
    flags = dict.fromkeys((*FORMATS, DEBUGGER), tuple(build.get("default").get("options").words()))
    for target, settings in build.entries().items():
        settings.check_keys(("options",), report)
        if "options" in settings.entries():  # they replace the default's
            flags[FORMAT_OF_TARGET.get(target, target)] = tuple(settings.get("options").words())

    targets = root.get("target") or root.get("format") or root.get("output-format")
    listed = [targets] if isinstance(targets.value, str) else targets.items()
    formats = list(dict.fromkeys(map(_format, listed))) or ["zblorb"]
    has_patterns = root.get(_PATTERN_KEYS["main"]) and not root.get("sources")
    skein = root.get("walkthrough-skein")
    return Project(
        file=file,
        text=report.sources[str(file)],
        name=name,
        sources=_sources_by_pattern(file.parent, root) if has_patterns else _sources(root, report),
        products=[Product(each, flags[each], release_path(file.parent, name, each), strips=True) for each in formats],
        flags=flags,
        walkthrough=skein.word() if skein.value else None,
    )


def _name(file: Path, root: Node) -> str:
    name = root.get("name")
    return name.word().text if name.value else file.resolve().parent.name


def _format(node: Node) -> str:
    target = node.word().text
    if target not in FORMAT_OF_TARGET:
        raise Mistake(f"there is no target {target}", node.span, "the targets are z5, z8, zblorb, and aa for the web")
    return FORMAT_OF_TARGET[target]


def _sources(root: Node, report: Report) -> dict[SourceKind, list[Word]]:
    sources = root.get("sources")
    if not sources:
        raise Mistake("the project lists no sources", root.span, "it needs the key sources, and main within that")
    sources.check_keys(SOURCE_KINDS, report)
    return {kind: sources.get(kind).words() for kind in SOURCE_KINDS}


def _sources_by_pattern(folder: Path, root: Node) -> dict[SourceKind, list[Word]]:
    sources: dict[SourceKind, list[Word]] = {kind: [] for kind in SOURCE_KINDS}
    for kind, key in _PATTERN_KEYS.items():
        for pattern in root.get(key).words():
            names = sorted(glob.glob(pattern.text, root_dir=folder)) if "*" in pattern.text else [pattern.text]
            sources[kind] += (Word(name, pattern.span) for name in names)
    return sources


def _with_own_settings(project: Project, own: Node) -> Project:
    for key, node in own.entries().items():
        if key not in _OWN_KEYS:
            raise Mistake(f"dgz has no setting {key}", node.key_span, f"its settings are {', '.join(_OWN_KEYS)}")
    margin = own.get("margin")
    if margin and not (type(margin.value) is int and 0 <= margin.value <= 90):
        raise Mistake("margin must be a percentage from 0 to 90", margin.span)
    more_flags = tuple(own.get("options").words())
    return replace(
        project,
        products=[product._replace(flags=product.flags + more_flags) for product in project.products],
        flags={target: flags + more_flags for target, flags in project.flags.items()},
        feelies=[*project.feelies, *map(Feelie, own.get("feelies").words())],
        tests=own.get("tests").words() if own.get("tests") else None,
        tune=own.get("tune").words() if own.get("tune") else None,
        walkthrough=own.get("walkthrough").word() if own.get("walkthrough") else project.walkthrough,
        margin=margin.value if isinstance(margin.value, int) else project.margin,
    )
