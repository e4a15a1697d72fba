"""`dgz fit` on story files, and against the limits of Ozmoo, whose own build script gave the figures here."""

import re
import struct
from pathlib import Path

import pytest

START, ROUTINE = 0x40, 0x50
CALL_2N, JZ, SUB, CALL_VN, RTRUE, QUIT = b"\xda\x0f", 0xA0, 0x55, 0xF9, 0xB0, 0xBA


def write_story(*, frames=1, local_count=1, dynamic=0x40, size=512, version=8):
    """A story that calls a routine, which recurses until there are so many frames."""
    packed = ROUTINE // {5: 4, 8: 8}[version]
    story = bytearray(max(size, dynamic))
    story[0] = version
    story[6:8], story[14:16] = START.to_bytes(2), dynamic.to_bytes(2)
    main = CALL_2N + struct.pack(">HH", packed, frames - 1) + bytes([QUIT])
    routine = bytes([local_count, JZ, 1, 0xC1, SUB, 1, 1, 1, CALL_VN, 0x6F, packed, 1, RTRUE])
    story[START : START + len(main)], story[ROUTINE : ROUTINE + len(routine)] = main, routine
    Path("a.z8").write_bytes(story)


def row(report, name):
    return [int(number.replace(",", "")) for number in re.search(rf"{name} +([\d,]+) +([\d,]+)", report).groups()]


@pytest.mark.parametrize(
    ("flags", "peak", "limit", "status"),
    [
        ("", 400, 512, 0),
        ("--stack 400", 400, 400, 0),
        ("--stack 399", 400, 399, 1),
        ("--stack 1024", 500, 1024, 0),
        ("--stack 1024 --machine c64", 400, 512, 0),
        ("--stack 320 --machine c64", 400, 320, 1),
    ],
)
def test_the_stack_is_counted_as_its_size_says(dgz, flags, peak, limit, status):
    write_story(frames=100)
    outcome = dgz(f"fit a.z8 --seeds 1 {flags}")
    assert (row(outcome.out, "call stack"), outcome.status) == ([peak, limit], status)


@pytest.mark.parametrize(("frames", "local_count", "peak"), [(73, 4, 511), (128, 1, 512), (2000, 2, 10_000)])
def test_ozmoo_needs_a_free_word_of_stack(dgz, frames, local_count, peak):
    write_story(frames=frames, local_count=local_count)
    status, report, errors = dgz("fit a.z8 --seeds 1 --machine c64")
    assert row(report, "call stack") == [peak, 512]
    assert status == (peak >= 512) == ("the call stack of 512 words is full" in errors)


@pytest.mark.parametrize(("version", "most"), [(8, 35_840), (5, 36_352)])
def test_the_limit_on_dynamic_memory(dgz, version, most):
    write_story(version=version, dynamic=most)
    assert dgz("fit a.z8 --machine c64").status == 0
    write_story(version=version, dynamic=most + 1)
    status, report, errors = dgz("fit a.z8 --machine c64")
    assert status == 1 and report.startswith("0 of 10 runs fit") and "1 byte too many" in errors
    assert row(report, "dynamic memory") == [most + 1, most]
    assert dgz("fit a.z8").status == 0


@pytest.mark.parametrize(
    ("dynamic", "size", "words"),
    [
        (9216, 48_128, "76 of 76 blocks stay resident besides dynamic memory: it never pages"),
        (9216, 48_129, "76 of 77 blocks stay resident besides dynamic memory: the others are paged"),
        (9217, 100_000, "75 of 177 blocks"),
        (600, 4000, "6 of 6 blocks"),
    ],
)
def test_the_resident_blocks(dgz, dynamic, size, words):
    write_story(dynamic=dynamic, size=size)
    assert words in dgz("fit a.z8 --machine c64").out


def test_sources_and_their_story_file_get_the_same_verdict(dgz, source):
    source("""
(story ifid) 0B5E6F0A-7C1D-4E52-9A43-2F6D8C1B7E90
(program entry point) *(repeat forever) (get input [$N]) (descend $N) (fail)
(descend 0) (just)
(descend $N) ($N minus 1 into $M) (descend $M) $N
""")
    Path("a.in").write_text("3\n300\n4\n")
    fit = "fit --machine c64 --script a.in --seeds 1"
    assert dgz("build a.dg --stack 4000 -t zblorb").status == 0
    of_file, of_sources = dgz(f"{fit} a.zblorb"), dgz(f"{fit} a.dg --stack 4000")
    assert row(of_file.out, "call stack") == row(of_sources.out, "call stack")
    for status, _, errors in (of_file, of_sources):
        assert status == 1 and 'a.in:2, "300": the call stack of 512 words is full' in errors
    assert dgz(f"{fit} a.dg -H 4000 --no-search").status == 0


def test_smaller_heaps_are_offered_for_a_story_that_is_refused(dgz, source):
    source(
        "(global variable (kept $))\n(program entry point) (get input $Words) (now) (kept $Words) (kept $Kept) $Kept"
    )
    status, report, errors = dgz("fit a.dg -H 14000 -L 8000 --machine c64 --seeds 1")
    assert status == 1 and "Ozmoo refuses" in errors and re.search("With them, .* never pages", report)


@pytest.mark.parametrize(
    ("files", "words"), [("a.z8 a.dg", "one story file alone"), ("b.z5", "b.z5: cannot read"), ("c.z8", "too few")]
)
def test_a_file_that_cannot_be_measured(dgz, files, words):
    write_story()
    Path("c.z8").write_text("text")
    status, _, errors = dgz(f"fit {files} --machine c64")
    assert status != 0 and words in errors


@pytest.mark.parametrize("story", ["a.dg -t web", "a.html"])
def test_a_web_page_is_refused(dgz, story):
    status, _, message = dgz(f"fit {story} --machine c64")
    assert status == 1 and "a web page cannot run on that machine" in message
