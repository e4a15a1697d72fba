import argparse
import json
import os
import re
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import pytest

from dgz.cli.arguments.getopt_forms import spell_out
from dgz.cli.commands.build import add_arguments
from dgz.cli.main import dgzc
from dgzvm import Machine
from tests.compiler.package.test_blorb import png

STORY = """
(story title) Tom & <Jerry>
(story author) Anon
(story ifid) 12345678-1234-4234-8234-123456789ABC
(story release 3)
#lamp
(program entry point)
    (serial number) #lamp (get input $Words) (count $Words $N) $N
(count [] 0)
(count [$ | $Rest] $N) (count $Rest $M) ($M plus 1 into $N)
(never used) Nothing.
(interface (never used))
"""


@pytest.fixture(autouse=True)
def story(source):
    source(STORY)


@pytest.mark.parametrize(
    ("flags", "name", "start"),
    [("", "a.z8", b"\x08"), ("-t z5", "a.z5", b"\x05"), ("--form=zblorb", "a.zblorb", b"FORM")],
)
def test_formats_and_their_default_names(dgz, flags, name, start):
    assert dgz(f"build a.dg {flags} --override-serial 2031-02-03") == (0, "", "")
    assert Path(name).read_bytes().startswith(start)
    assert Machine(name).play("a b") == "310203 #lamp a b\n2\n"


def test_the_options_reach_the_story(dgz):
    assert dgz("build -sH2000 a.dg -W -+ --aux=600 -L 7 -o b.z8 -r .").status == 0
    transcript = Machine("b.z8").play("a-b.c")
    assert transcript.endswith("\n3\n") and "lamp" not in transcript
    dgz("build a.dg")
    assert Machine("b.z8").counters.dynamic_bytes - Machine("a.z8").counters.dynamic_bytes == 2 * (1000 + 100)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("--str", "--strip"),
        ("--no-w", "--no-warn-not-topic"),
        ("-vvo-x", "--verbose --verbose --output=-x"),
        ("--cover x", "--cover=x"),
        ("-W =", "--word-seps=="),
        ("a.dg -O0 --stric -- -s", "-O=0 --strict -- a.dg -s"),
        ("-?", "--help"),
    ],
)
def test_the_forms_that_getopt_accepts(typed, meant):
    parser = argparse.ArgumentParser()
    add_arguments(parser)
    assert spell_out(typed.split(), parser) == meant.split()


def test_patterns_are_expanded_on_windows(dgz, monkeypatch):
    monkeypatch.setattr("dgz.cli.arguments.sources.sys", type("sys", (), {"platform": "win32", "stderr": sys.stderr}))
    assert dgz("build *.dg").status == 0 and Path("a.z8").exists()


def test_a_cover_and_its_description(dgz):
    header = b"IHDR" + struct.pack(">IIBBBBB", 2, 3, 8, 0, 0, 0, 0)
    image = b"\x89PNG\r\n\x1a\n\0\0\0\r" + header + zlib.crc32(header).to_bytes(4)
    Path("c.png").write_bytes(image)
    assert dgz("build a.dg -t zblorb -c c.png -a", "A cat").status == 0
    blorb = Path("a.zblorb").read_bytes()
    assert image in blorb and b"A cat" in blorb and b"Tom &amp; &lt;Jerry&gt;" in blorb
    assert "the cover a.dg" in dgz("build a.dg -t zblorb -c a.dg").err


def test_every_process_builds_the_same_bytes():
    for seed in "12":
        command = [sys.executable, "-m", "dgz", "build", "a.dg", "--override-serial", "2026-01-01", "-o", seed]
        subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": seed}, check=True)
    assert Path("1").read_bytes() == Path("2").read_bytes()


def test_message_formats_and_strict(dgz, source):
    source("(program entry point)\n  (absent)")
    assert re.match(r"a\.dg:2:3: warning: ", dgz("build a.dg").err)
    assert json.loads(dgz("build a.dg --message-format json").err)["line"] == 2
    status, _, message = dgz("a.dg", entry=dgzc)
    assert status == 0 and message.startswith("Warning: a.dg, line 2: ")
    assert dgz("build a.dg --strict -o b.z8").status == 1 and not Path("b.z8").exists()


@pytest.mark.parametrize("mishap", [KeyboardInterrupt(), OSError(28, "No space left on device"), None])
def test_a_build_that_does_not_finish_leaves_the_old_story(dgz, source, monkeypatch, mishap):
    def fail(descriptor):
        raise mishap

    Path("a.z8").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", fail) if mishap else source("(program entry point) (if)")
    assert dgz("build a.dg").status != 0
    assert Path("a.z8").read_bytes() == b"old" and sorted(os.listdir()) == ["a.dg", "a.z8"]


@pytest.mark.parametrize("output", ["a.dg", "./a.dg", "link", "other.dg"])
def test_the_output_may_not_be_a_source(dgz, output):
    os.link("a.dg", "link")
    before = Path("a.dg").read_bytes()
    status, _, message = dgz(f"build a.dg -o {output}")
    assert status == 1 and "source file" in message and Path("a.dg").read_bytes() == before


def test_the_sizes_count_objects_and_words(dgz):
    Path("b.dg").write_text("#lamp\n#rope\n(program entry point) (get input [take lamp]) #lamp #rope", encoding="utf-8")
    assert "Objects: 2 of at most 4,667\nDictionary words: 2 of at most 16,128" in dgz("build b.dg --sizes").out


def test_the_sizes_add_up(dgz):
    whole, dynamic, _, predicates = dgz("build a.dg --sizes").out.split("\n\n")
    sums = [sum(int(n.replace(",", "")) for n in re.findall(r"(?m)^ +([\d,]+) ", part)) for part in (whole, dynamic)]
    assert sums == [Path("a.z8").stat().st_size, Machine("a.z8").counters.dynamic_bytes]
    assert "(count $ $)" in predicates


@pytest.mark.parametrize("name", ["count $ $", "(count [$A | $B] $N)", "count _ _"])
def test_explain(dgz, name):
    status, text, _ = dgz("build a.dg --explain", name)
    assert status == 0 and "(count " in text and "routine" in text


def test_explain_when_there_is_no_code(dgz):
    assert "a.dg:10, has no code" in dgz("build a.dg --explain", "never used").out
    status, _, message = dgz("build a.dg --explain", "cuont $ $")
    assert status == 1 and "did you mean (count $ $)?" in message


def test_a_listing_takes_names_from_the_debug_map(dgz):
    dgz("build a.dg")
    plain = dgz("dis a.z8").out
    assert " read " in plain and "(count" not in plain
    dgz("build a.dg --debug-map")
    assert "a.dg:9: (count $ $)" in dgz("dis a.z8").out
    only = dgz("dis a.z8 --only", "count _ _").out
    assert "routine (count $ $)" in only and " read " not in only
    assert dgz("dis a.z8 --no-map").out == plain


def test_a_map_is_kept_fresh_and_a_wrong_one_is_refused(dgz):
    dgz("build a.dg --debug-map")
    old = Path("a.z8.dgmap").read_bytes()
    dgz("build a.dg -O0")
    assert dgz("dis a.z8").status == 0
    for contents, words in [(old, "another build"), (old[:50], "is damaged")]:
        Path("a.z8.dgmap").write_bytes(contents)
        status, _, message = dgz("dis a.z8")
        assert status == 1 and words in message


@pytest.mark.parametrize(
    ("flags", "advice"),
    [("-o k.zblorb", "-t zblorb"), ("-o k.AASTORY", "no Å-machine"), ("-t z5 -o k.z8", "k.z5"), ("-o k.dat", "")],
)
def test_a_name_that_promises_another_format_gets_a_note(dgz, source, flags, advice):
    source("(program entry point) Hello.")
    status, _, message = dgz(f"build a.dg --strict {flags}")
    assert status == 0 and advice in message and message.startswith("note:") == bool(advice)


@pytest.mark.parametrize(("size", "words"), [((119, 200), "120 pixels"), ((120, 241), "2:1"), ((240, 120), "")])
def test_a_cover_outside_the_treaty_gets_a_note(dgz, source, size, words):
    source("(program entry point) Hello.\n(story ifid) 1E2B3C4D-1111-2222-3333-444455556666")
    Path("c.png").write_bytes(png(*size))
    status, _, message = dgz("build a.dg --strict -t zblorb -c c.png")
    assert status == 0 and words in message and message.startswith("note:") == bool(words)
