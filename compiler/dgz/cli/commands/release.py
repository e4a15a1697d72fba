"""Makes a release: runs the tests, builds each target tuned, checks its heaps, and writes a zip under out/.

The zip has the zblorb, the web page, the other targets, the cover, the feelies and the walkthrough. It is written last
and in one step, so a failure leaves the previous release whole.
"""

import argparse
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from dgz.cli.arguments.project import chosen_product, nearest_project, product_arguments, require_cover
from dgz.cli.arguments.scripted import add_script_arguments
from dgz.cli.arguments.sources import add_source_arguments, build_or_stop, options_from, show_or_stop
from dgz.cli.console import columns, counted, printable, progress
from dgz.cli.errors import CommandError
from dgz.cli.testing import TestRun
from dgz.counts import SUFFIX as COUNTS_SUFFIX
from dgz.counts import Counts
from dgz.diagnostics import Report
from dgz.options import Options
from dgz.package.formats import prepare_page
from dgz.package.web.page import Enclosure
from dgz.pipeline import Build
from dgz.workbench.measure.counting import count_on
from dgz.workbench.project.debugging import note_debugging_sources
from dgz.workbench.project.model import Product, Project, project_of_files
from dgz.workbench.release import archive
from dgz.workbench.release.margins import MarginCheck
from dgz.workbench.release.rehearsals import listed_for_tuning, rehearsals
from dgz.workbench.scripts import ScriptError
from dgz.workbench.target import Target
from dgz.workbench.testing.finding import has_unit_tests, tests_of
from dgz.workbench.testing.transcripts import Player, has_queries
from dgz.workbench.workers import each
from dgzvm.atomic import write_whole


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("releasing")
    group.add_argument("--no-test", action="store_true", help="do not run the tests")
    add_script_arguments(group, "for the tests' random numbers", parallel=True)
    add_source_arguments(parser)


def run(args: argparse.Namespace) -> int:
    if args.debugging:
        raise CommandError("a release has no debugging sources; `dgz build --with-debugging` makes a story for testers")
    args.command_line.avoid_repeats()
    project = project_of_files(args.files) if args.files else nearest_project(args)
    try:
        _release(args, project)
    except ScriptError as error:
        raise CommandError(printable(str(error))) from None
    return 0


def _release(args: argparse.Namespace, project: Project) -> None:
    # What is quick to check comes first.
    report = project.report()
    feelies = archive.read_feelies(project, report)
    show_or_stop(report, args)
    named = project.walkthrough and project.path(project.walkthrough).name
    is_a_feelie = archive.WALKTHROUGH in feelies.files and named in (None, archive.WALKTHROUGH)
    walkthrough = None if is_a_feelie else archive.find_walkthrough(project)
    tests = tests_of(project)
    for_tuning = listed_for_tuning(project)
    if not args.no_test:
        _test(args, project, tests)

    stories = _Builder(args, project, tests, for_tuning).build_all()
    first = next(iter(stories.values()))
    files = {name: built.file for name, built in stories.items()}
    links = list(feelies.links)
    if cover := _cover(project, list(stories.values())):
        files[f"cover{cover.suffix.lower()}"] = cover.read_bytes()
    if walkthrough is not None:
        text = walkthrough if isinstance(walkthrough, str) else _transcript(walkthrough, first, args)
        files[archive.WALKTHROUGH] = text.encode()
        links.append(Enclosure(archive.WALKTHROUGH, "Walkthrough"))
    elif not is_a_feelie:
        advice = "label a knot of default.skein WALKTHROUGH, or write the commands in tests/walkthrough.in"
        report.note("the release has no walkthrough", help=advice)
    if page := stories.get(archive.PAGE):
        links += (Enclosure(name, f"Story file: {name}") for name in stories if name != archive.PAGE)
        files[archive.PAGE] = _with_links(page, links)
    for name, data in feelies.files.items():
        if not archive.add_file(files, name, data):
            report.error(f"a feelie is called {name}, as is another file of the release", help="rename the feelie")
    show_or_stop(report, args)

    output = project.folder / "out" / f"{project.stem}-{first.program.metadata.release or 0}.zip"
    output.parent.mkdir(exist_ok=True)
    write_whole(output, archive.zipped(files))
    print(printable(f"\nReleased {output}"))
    print(columns([["", len(data), "bytes", name] for name, data in files.items()], "<><<"))


def _with_links(built: Build, links: list[Enclosure]) -> bytes:
    page = prepare_page(built.program, built.options, Report())  # the build has shown its messages
    return replace(page, enclosures=tuple(dict.fromkeys(links))).around(built.story.data)


def _test(args: argparse.Namespace, project: Project, paths: list[Path]) -> None:
    tests = TestRun(args, project, update=False, covering=False)
    if has_unit_tests(project):
        tests.run_unit_tests()
    tests.run(paths)
    print(f"{tests.summary()}\n" if tests.outcomes else "The project has no tests.\n", flush=True)
    if tests.failed:
        raise CommandError("a test failed, so nothing is released; --no-test releases all the same")


class _Builder:
    def __init__(self, args: argparse.Namespace, project: Project, tests: list[Path], for_tuning: list[Path]) -> None:
        self._args = args
        self._project = project
        self._scripts = rehearsals(tests)
        self._saved_counts = [path for path in for_tuning if path.suffix == COUNTS_SUFFIX]
        others = [path for path in for_tuning if path not in self._saved_counts]
        self._tuning_scripts = self._scripts if project.tune is None else rehearsals(others)
        self._counts: list[tuple[list[Path], Options, Counts | None]] = []
        self._checked: set[bytes] = set()

    def build_all(self) -> dict[str, Build]:
        """By their names in the zip: the project's own products, and always a zblorb and a page."""
        project = self._project
        if chosen := chosen_product(self._args, project):
            return {_name(chosen): self._build(chosen, None)}
        own = [product for product in project.products if not product.has_debugging]
        stories: dict[str, Build] = {}
        for product in own:
            if product.format == "web":
                continue
            if _name(product) in stories:
                raise CommandError(printable(f"two exports are called {_name(product)}, and a zip can hold only one"))
            stories[_name(product)] = self._build(product, None)
        # Only a zblorb needs an IFID, so a project without one can still have its z5 or z8.
        lacks_ifid = any(not built.program.metadata.ifid for built in stories.values())
        if not lacks_ifid and not any(built.options.format == "zblorb" for built in stories.values()):
            stories[_name(project.product("zblorb"))] = self._build(project.product("zblorb"), None)
        with_cover = next((built.options for built in stories.values() if built.options.cover), None)
        return stories | {archive.PAGE: self._build(project.product("web"), with_cover)}

    def _build(self, product: Product, cover_from: Options | None) -> Build:
        args = product_arguments(self._args, self._project, product._replace(has_debugging=False), strip=True)
        require_cover(args, self._project, product)
        args.tune = args.tune or self._saved_counts
        options = options_from(args)
        if cover_from and not options.cover:
            options = replace(options, cover=cover_from.cover, cover_alt=cover_from.cover_alt)
        if not args.tune and self._tuning_scripts and options.optimise:
            options = replace(options, counts=self._counts_for(args.files, options))
        report = Report()
        built = build_or_stop(args, options, report)
        afterwards = Report(sources=report.sources)
        note_debugging_sources(args.files, afterwards)
        self._check_heaps(built, afterwards)
        show_or_stop(afterwards, args)

        tuning = ", tuned" if built.options.counts else ""
        played = f"in {counted(len(self._scripts), 'script')}" if self._scripts else "up to the first prompt"
        margin = f"its heaps have {self._project.margin}% to spare {played}"
        print(printable(f"Built {_name(product)}{tuning}; {margin}"), flush=True)
        return built

    def _counts_for(self, files: list[Path], options: Options) -> Counts | None:
        """A z8 and the zblorb around it share theirs."""
        if options.format == "zblorb":
            options = replace(options, format="z8", cover=None, cover_alt=None)
        for earlier_files, earlier_options, counts in self._counts:
            if (earlier_files, earlier_options) == (files, options):
                return counts
        with progress() as status:
            status("Playing the scripts to tune on...")
            # The tests and the check of the heaps say what goes wrong in a script.
            scripts = {Path(name): script for name, script in self._tuning_scripts.items()}
            counts = count_on(files, options, scripts, Report())
        self._counts.append((files, options, counts))
        return counts

    def _check_heaps(self, built: Build, report: Report) -> None:
        if built.story.data in self._checked:
            return
        self._checked.add(built.story.data)
        args, scripts = self._args, self._scripts or {"the opening": []}
        options = replace(built.options, counts=None)
        check = MarginCheck(Target.of(built), options, self._project.margin, args.seed, args.turn_limit)
        with progress() as status, closing(each(check.shortage, list(scripts.values()), args.jobs)) as shortages:
            for name in scripts:
                status(f"Checking the heaps with {name}")
                if shortage := next(shortages):
                    report.error(f"in the {options.format} build, with {name}: {shortage.message}", help=shortage.help)
                    return


def _name(product: Product) -> str:
    return archive.PAGE if product.format == "web" else product.output.name


def _cover(project: Project, stories: list[Build]) -> Path | None:
    candidates = [*(built.options.cover for built in stories), project.folder / "cover.png"]
    return next((path for path in candidates if path and path.is_file()), None)


def _transcript(script: list[str], built: Build, args: argparse.Namespace) -> str:
    if has_queries(script):
        raise CommandError("the walkthrough has a query or an @ command, which a player cannot type")
    played = Player(Target.of(built), args.seed, args.turn_limit).play(script)
    if played.ending.fault:
        raise CommandError(f"at line {played.ending.lines_sent} of the walkthrough: {played.ending.fault}")
    return played.transcript.strip("\n") + "\n"
