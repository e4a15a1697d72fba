"""`make counts`: plays the scripts of the project's own stories, and stores the counts that they are tuned on."""

import argparse

from dgz.cli.arguments.sources import add_source_arguments, options_from
from dgz.diagnostics import Report
from dgz.workbench.measure.counting import counts_for
from dgz.workbench.project.bundled import build_arguments, counts_file
from tests.project.own_stories import scripts_of


def fresh_counts(name):
    parser, report = argparse.ArgumentParser(), Report()
    add_source_arguments(parser)
    args = parser.parse_args(build_arguments()[name])
    counts = counts_for(args.files, options_from(args), [scripts_of(name)], report)
    assert counts is not None and not report.diagnostics, report.diagnostics
    return counts


if __name__ == "__main__":
    for story in build_arguments():
        counts_file(story).write_bytes(fresh_counts(story).to_json())
