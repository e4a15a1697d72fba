"""The project's own stories are the largest programs at hand, and no generator wrote them."""

import argparse

import pytest

from dgz.cli.arguments.sources import add_source_arguments, options_from
from dgz.diagnostics import Report
from dgz.evaluate.z8.story import transcript
from dgz.resolve.load import load_program
from dgz.workbench.project.bundled import build_arguments
from tests.project.own_stories import scripts_of


@pytest.mark.parametrize("name", ["knaves2", "lying"])
def test_the_evaluator_prints_the_gold_files_of_the_compiled_story(name):
    parser = argparse.ArgumentParser()
    add_source_arguments(parser)
    args = parser.parse_args(build_arguments()[name])
    options = options_from(args)
    program = load_program(args.files, options, Report(), as_written=True)
    scripts = sorted(scripts_of(name).glob("*.in"))
    assert scripts
    for script in scripts:
        shown = transcript(program, options, script.read_text(encoding="utf-8"), seed=1)
        assert shown.rstrip() == script.with_suffix(".gold").read_text(encoding="utf-8").rstrip()
