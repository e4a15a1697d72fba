"""A story that fits a z8 only once equal text is shared. The tools' builds share nothing, and must still run."""

import re
from pathlib import Path

import pytest

from dgzvm import Machine, StoryError
from dgzvm.formats.story import WideStory

PARAGRAPH = " ".join(f"{number * 7919:x}" for number in range(500))
PAGES = 210
STORY = "\n".join(
    [
        "(program entry point) (get input [$Page]) (page $Page) (line) (now) ($Page is read) ($Page is read)",
        *(f"(page {number}) {PARAGRAPH} end{number}" for number in range(1, PAGES + 1)),
    ]
)
LAST_PAGE = f"{PARAGRAPH} end{PAGES}\n"


@pytest.fixture(autouse=True)
def story(source):
    source(STORY)
    Path("last.in").write_text(f"{PAGES}\n")


def test_the_release_fits_and_a_quick_build_says_what_would(dgz):
    assert dgz("build a.dg").status == 0
    assert LAST_PAGE in Machine("a.z8").send(str(PAGES))
    status, _, error = dgz("build a.dg -O0")
    assert status == 1 and "too large for the z8 format" in error and "without -O0" in error and "-Os" in error


@pytest.mark.parametrize("level", ["-O1", "-O0"])
def test_play_gives_a_backtrace(dgz, level):
    _, out, report = dgz(f"play a.dg --stats {level}", keys=f"{PAGES}\n")
    assert LAST_PAGE in out and "run-time error 3" in report and "a.dg:1: (program entry point)" in report
    assert int(re.search(r'"story_bytes": (\d+)', report)[1]) > 512 << 10


def test_coverage_and_profile_name_the_last_rule(dgz):
    assert re.search(rf" 2 +of +{PAGES + 1} ", dgz("test a.dg --scripts last.in --update --coverage").out)
    assert f"a.dg:{PAGES + 1}" in dgz("profile a.dg --script last.in --by rule --top 0").out


def test_no_file_is_taken_for_a_wide_story(dgz, source):
    source("(program entry point) Hello")
    dgz("build a.dg")
    data = Path("a.z8").read_bytes()
    with pytest.raises(StoryError, match="cut short"):
        Machine(WideStory(data))
    assert Machine(data).start().strip() == "Hello"
