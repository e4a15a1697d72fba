"""Warns of what is amiss in the story as a whole."""

from typing import Final

from dgz.diagnostics import Report
from dgz.language import builtins
from dgz.options import Options
from dgz.resolve.derive.metadata import warn_of_missing_metadata
from dgz.resolve.draft import Call, Procedures, walk
from dgz.resolve.lint.names import check_topics
from dgz.syntax.reader import SourceFile

_LINES_OF_A_SKETCH: Final = 100


def check_story(
    files: list[SourceFile], procedures: Procedures, options: Options, report: Report, is_for_players: bool
) -> None:
    versions = procedures[builtins.LIBRARY_VERSION].rules
    library = versions[-1].span.path if versions else None
    if library is None:
        help = "name one, such as stdlib.dg, after your own files; a story that needs none can say (library version)"
        report.warning("no library was given", help=help)
    elif library != files[-1].path:
        help = "earlier rules are tried first, so a story's rules only override a library that comes after them"
        report.warning(f"the library {library} should be the last file", versions[-1].span, help)
    if options.warn_not_topic is not False:
        check_topics(files, not options.warn_not_topic and not library, report)
    libraries = {rule.span.path for rule in versions}
    lines = sum(file.text.count("\n") + 1 for file in files if file.path not in libraries)
    if lines > _LINES_OF_A_SKETCH and is_for_players and not _is_test_suite(procedures):
        warn_of_missing_metadata(procedures, report, files[0].path)


def _is_test_suite(procedures: Procedures) -> bool:
    """A program whose entry point ends with an exit status is run for that, and not published."""
    goals = (goal for rule in procedures[builtins.ENTRY].rules for goal in walk(rule.body))
    return any(type(goal) is Call and goal.procedure.name == builtins.QUIT_WITH_STATUS for goal in goals)
