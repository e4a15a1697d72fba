import json
import os
import re
import zipfile
from pathlib import Path

import pytest

from dgzvm import Machine
from tests.compiler.cli.test_projects import IFID, write
from tests.compiler.cli.test_skeins import skein
from tests.compiler.package.test_blorb import png

STORY = """
(global variable (hoard []))
(program entry point) Hello. *(repeat forever) (line) > (get input [$Word]) (do $Word) (fail)
(do @wait) Time passes.
(do @count) (up to 200 $List) (sum $List $Sum) $Sum (sum $List $)
(do @keep) (up to 46 $List) (now) (hoard $List) (hoard [$First | $]) $First
(up to 0 []) (just)
(up to $N [$N | $More]) ($N minus 1 into $M) (up to $M $More)
(sum [] 0)
(sum [$ | $More] $Sum) (sum $More $Less) ($Less plus 1 into $Sum)
"""
RELEASE = Path("out/tale-3.zip")
NAMESAKES = [{"format": "z8", "output": f"{folder}/a.z8"} for folder in ("full", "small")]


def project(**settings):
    sources = {"main": ["story.dg"], "debug": ["debug.dg"], "library": ["lib.dg"]}
    write({"dialog.json": json.dumps({"name": "tale", "sources": sources} | settings)})


def released():
    with zipfile.ZipFile(RELEASE) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture(autouse=True)
def story():
    write({"story.dg": STORY + IFID, "debug.dg": "(do @cheat) You win.\n", "lib.dg": "(library version)"})
    write({"tests/walkthrough.in": "wait\n", "tests/walkthrough.gold": "Hello.\n> wait\nTime passes.\n>"})
    project()


def test_what_a_release_holds(dgz):
    exports = [
        {"name": "Small", "format": "z5", "output": "build/small.z5"},
        {"name": "Beta", "format": "z8", "output": "build/beta.z8", "includeDebug": True},
    ]
    project(exports=exports, feelies=[{"path": "art/map.pdf", "name": "Map"}], dgz={"feelies": ["letters"]})
    write({"cover.png": png(200, 200), "art/map.pdf": "a map", "letters/one/a.txt": "Dear", "out/other.zip": ""})
    status, report, messages = dgz("release")
    assert (status, messages, report.count(", tuned")) == (0, "", 3) and "1 passed" in report
    files = released()
    assert list(files) == [
        *("small.z5", "tale.zblorb", "index.html", "cover.png", "walkthrough.txt", "map.pdf", "letters/one/a.txt")
    ]
    for name in ("small.z5", "tale.zblorb", "index.html"):
        assert Machine(files[name]).play(["wait", "cheat"]) == "Hello.\n> wait\nTime passes.\n> cheat\n> "
    assert png(200, 200) in files["tale.zblorb"] and files["walkthrough.txt"] == b"Hello.\n> wait\nTime passes.\n> \n"
    assert sorted(os.listdir("out")) == ["other.zip", RELEASE.name]


def test_the_same_sources_give_the_same_zip(dgz):
    def once():
        assert dgz("release -O0 --no-test --override-serial 2026-01-01").status == 0
        return RELEASE.read_bytes()

    assert once() == once()


def test_the_walkthrough_may_be_a_path_through_a_skein(dgz):
    knots = [(None, "", "\x1b[1mHello.\n"), (0, "* aside", "> * aside\n"), (1, "wait", "> wait\nTime passes.\n")]
    write(
        {
            "default.skein": skein(*knots, (2, "wait", "> wait\nAgain.\n")).replace(
                "id: 2\nparent", "id: 2\nlabel: WALKTHROUGH\nparent", 1
            )
        }
    )
    assert dgz("release -O0 --no-test").status == 0
    assert released()["walkthrough.txt"] == b"Hello.\n> wait\nTime passes.\n"


def test_named_files_need_no_project(dgz):
    Path("dialog.json").unlink()
    assert dgz("release story.dg lib.dg -O0").status == 0
    assert zipfile.ZipFile("out/story-3.zip").namelist() == ["story.zblorb", "index.html", "walkthrough.txt"]


def test_without_an_ifid_there_is_no_zblorb(dgz):
    project(exports=[{"name": "Bare", "format": "z8", "output": "a.z8"}])
    write({"story.dg": STORY + "(story release 3)"})
    assert dgz("release -O0").status == 0 and list(released()) == ["a.z8", "index.html", "walkthrough.txt"]


@pytest.mark.parametrize(
    ("files", "flags", "words"),
    [
        ({"tests/walkthrough.gold": "Goodbye."}, "", "a test failed"),
        ({"story.dg": "(if)"}, "--no-test", "story.dg:1"),
        ({"tests/a.in": "wait\ncount\n"}, "--no-test -H 300", 'main heap is full at command 2, "count"'),
        ({"tests/a.in": "keep\n"}, "--no-test -L 52", "long-term heap has less than 10% to spare"),
        ({"tests/a.in": "count\n"}, "--no-test --turn-limit 900", "still going"),
        ({"dialog.json": '{"sources": {}, "dgz": {"feelies": ["map"]}}'}, "", "dialog.json:1:37: error: there is no"),
        ({"dialog.json": '{"sources": {}, "dgz": {"feelies": ["."]}}'}, "", "holds the release itself"),
        ({"dialog.json": '{"sources": {}, "dgz": {"walkthrough": "a.in"}}'}, "", "there is no walkthrough a.in"),
        ({"dialog.json": json.dumps({"sources": {"main": ["."]}, "exports": NAMESAKES})}, "--no-test", "called a.z8"),
        ({}, "--with-debugging", "no debugging sources"),
    ],
)
def test_a_failure_leaves_the_previous_release(dgz, files, flags, words):
    write({RELEASE: "the previous one"} | files)
    status, _, message = dgz(f"release -O0 {flags}")
    assert status == 1 and words in message
    assert (RELEASE.read_text(), os.listdir("out")) == ("the previous one", [RELEASE.name])


def test_a_full_disk_leaves_the_previous_release(dgz, monkeypatch):
    def fail(descriptor):
        raise OSError(28, "No space left on device")

    write({RELEASE: "the previous one"})
    monkeypatch.setattr(os, "fsync", fail)
    assert "No space left" in dgz("release -O0 --no-test").err
    assert (RELEASE.read_text(), os.listdir("out")) == ("the previous one", [RELEASE.name])


def test_the_margin_of_a_heap_that_is_collected(dgz):
    write({"tests/a.in": "count\n"})
    least = dgz("fit --script tests/a.in --seeds 1").out.split("would do: -H ")[1].split()[0]
    line = f"release --no-test -t z8 -H {int(least) + 10}"
    project(dgz={"tune": []})
    assert "the main heap has less than 10% to spare" in dgz(line).err
    project(dgz={"tune": [], "margin": 0})
    assert dgz(line).status == 0


def test_the_page_links_what_lies_beside_it(dgz):
    project(feelies=[{"path": "art\\My #1 map.pdf", "name": "<b>A map"}], dgz={"feelies": ["letters", "site"]})
    names = ["art/My #1 map.pdf", "letters/a.txt", "letters/.DS_Store", "letters/.git/x", "letters/Thumbs.db"]
    write(dict.fromkeys([*names, "site/index.html", "site/look.css"], "text"))
    assert dgz("release -O0 --no-test").status == 0
    files = released()
    assert [name for name in files if name.startswith("letters")] == ["letters/a.txt"]
    assert re.findall('<li><a .*?href="(.*?)">(.*?)</a>', files["index.html"].decode()) == [
        ("My%20%231%20map.pdf", "&lt;b&gt;A map"),
        ("letters/a.txt", "letters/a.txt"),
        ("site/index.html", "site"),
        ("walkthrough.txt", "Walkthrough"),
        ("tale.zblorb", "Story file: tale.zblorb"),
    ]


def test_a_feelie_cannot_replace_the_page_where_case_does_not_count(dgz):
    project(feelies=[{"path": "Index.html", "name": "An index"}])
    write({"Index.html": "text"})
    assert "a feelie is called Index.html" in dgz("release -O0 --no-test").err and not RELEASE.exists()


def test_it_may_be_tuned_on_a_folder_of_skeins(dgz):
    write({"plays/a.skein": skein((None, "", "Hello.\n"), (0, "count", ""))})
    project(dgz={"tune": ["plays"]})
    assert "Built tale.z8, tuned" in dgz("release --no-test -t z8").out
    project(dgz={"tune": ["plays/b.in"]})
    assert re.search("dialog.json:1:[0-9]+: there is no script or skein at plays/b.in", dgz("release").err)


def test_the_walkthrough_may_be_a_feelie(dgz):
    project(feelies=[{"path": "walkthrough.txt", "name": "The solution"}])
    write({"walkthrough.txt": "wait\r\n"})
    assert dgz("release -O0 --no-test").err == "" and released()["walkthrough.txt"] == b"wait\r\n"
