"""Files as editors save them, and the cache."""

import os
import pickle
import unicodedata
from dataclasses import astuple

import pytest

from dgz.diagnostics import Report
from dgz.syntax import cache, limits, parser
from dgz.syntax.reader import read_sources

CLEAN = "#café\n(név * $Été)\n\tDéjà vu, “Zoë” $Été.\n\n\t(line) %% ünd\n"
LARGE = CLEAN * (cache.SMALLEST_SOURCE // len(CLEAN) + 1)
VARIANTS = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 big-endian without a mark": CLEAN.encode("utf-16-be"),
    "UTF-32": CLEAN.encode("utf-32"),
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "CR": CLEAN.replace("\n", "\r").encode(),
    "spaces": CLEAN.replace("\t", "  ").encode(),
    "no-break spaces": CLEAN.replace("\t", "\xa0\xa0").encode(),
    "decomposed": unicodedata.normalize("NFD", CLEAN).encode(),
    "no final newline": CLEAN.rstrip().encode(),
    "two files joined": ("%% first\n\ufeff" + CLEAN).encode(),
}


@pytest.fixture(autouse=True)
def entries(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return lambda: list(tmp_path.glob("cache/dgz/*"))


@pytest.fixture
def read(tmp_path):
    def read(data, separators=".,", name="my störy.dg"):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        report = Report()
        files = read_sources([tmp_path / name], separators, report)
        return files and files[0].tree, report.diagnostics

    return read


def meaning(file):
    return [getattr(item, "name", item) for item in file.items]


@pytest.mark.parametrize("name", VARIANTS)
def test_a_variant_reads_as_the_clean_file(name, read):
    file, said = read(VARIANTS[name])
    assert (meaning(file), said) == (meaning(read(CLEAN)[0]), [])


def test_windows_1252_gets_a_note(read):
    file, (note,) = read(CLEAN.encode("cp1252"))
    assert meaning(file) == meaning(read(CLEAN)[0])
    assert (note.severity, note.span[1:3]) == ("note", (1, 5))


@pytest.mark.parametrize("text", [CLEAN, CLEAN.replace("”", "")])  # in UTF-8, ” has a byte that Windows-1252 lacks
def test_a_file_in_two_encodings_is_refused_at_the_line(text, read):
    _, (error, *_) = read(text.encode().replace("ë".encode(), b"\xeb"))
    assert (error.severity, error.span.line) == ("error", 3)


@pytest.mark.parametrize(
    "data, words",
    [
        (b"PK\3\4\0\0\0\0\xff" * 9, "binary"),
        (b"(a)\n\x81", "not valid"),
        ("(a)".encode("utf-16")[:-1], "UTF-16"),
        (b" " * (limits.MAX_SOURCE_BYTES + 1), "8 MB"),
    ],
    ids=["binary", "undefined byte", "cut short", "too large"],
)
def test_what_is_no_source_is_refused(data, words, read):
    file, (error,) = read(data)
    assert file is None
    assert words in error.message


def test_every_unreadable_file_is_named(tmp_path):
    report = Report()
    assert read_sources([tmp_path / "absent.dg", tmp_path], "", report) is None
    assert [error.message.split(":")[0].startswith("cannot read") for error in report.diagnostics] == [True, True]


def test_an_unchanged_file_is_not_parsed_again(read, monkeypatch):
    first, _ = read(LARGE)
    monkeypatch.delattr(parser, "parse")
    assert astuple(read(LARGE)[0]) == astuple(first)


def test_a_stale_entry_is_replaced(read, entries):
    read(LARGE)
    assert read(LARGE.replace("vu", "lu"))[0].items[1].body[0].items[1] == "lu"
    assert len(entries()) == 1
    assert read(LARGE.replace("vu", "lu"), separators="")[0].items[1].body[0].items[1] == "lu,"


@pytest.mark.parametrize("damage", [lambda _: b"", lambda data: data[:-9], lambda data: data.replace(b"vu", b"xx")])
def test_a_damaged_entry_is_ignored(damage, read, entries):
    first, _ = read(LARGE)
    (entry,) = entries()
    entry.write_bytes(damage(entry.read_bytes()))
    assert read(LARGE) == (first, [])


def test_an_entry_can_only_hold_tree_nodes(read, entries, tmp_path):
    first, _ = read(LARGE)
    cache.Entry(str(tmp_path / "my störy.dg"), LARGE, ".,")._entry.store(pickle.dumps(os.getcwd))
    assert len(entries()) == 1
    assert read(LARGE) == (first, [])


def test_messages_are_repeated_on_every_build(read):
    assert read(LARGE + "(a) \x07")[1] == read(LARGE + "(a) \x07")[1] != []


def test_an_unusable_cache_folder_changes_nothing(read, tmp_path):
    (tmp_path / "cache").write_text("a file")
    assert read(LARGE)[0].items[:2] == read(CLEAN)[0].items


def test_the_cache_is_bounded(read, entries, monkeypatch):
    monkeypatch.setattr("dgz.base.cache.MOST_ENTRIES", 2)
    for name in "abc":
        read(LARGE, name=name)
    assert len(entries()) == 2
