"""`dgz run` with piped input, and the save folder."""

import json
import os
from unittest.mock import patch

import pytest

from dgzvm.player.replayed_folder import History
from dgzvm.player.sitting import Sitting
from tests.runtime.assembler import assemble
from tests.runtime.commands import dgz_run
from tests.runtime.test_saves import STORY as SAVING

PARROT = """
    split_window 1
    again: ; set_window 1 ; print "turn     " ; show g0 ; set_window 0 ; print ">" ; storeb text 1 0 ; read text 0 -> l1
    loadb text 1 -> l2 ; add text 2 -> sp ; print_table sp l2 ; new_line ; jz l2 ?again ; inc &g0 ; jump again
"""


@pytest.fixture
def story(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(source, **layout):
        (tmp_path / "tale.z5").write_bytes(source if isinstance(source, bytes) else assemble(source, **layout))
        return "tale.z5"

    return write


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("script", ["Café\n\nb\n", "Café\r\n\r\nb\r\n", "Café\r\rb"])
def test_piped_input_gives_a_transcript(story, script, encoding):
    assert dgz_run(story(PARROT), script=script.encode(encoding)) == (0, ">Café\ncafé\n>\n\n>b\nb\n>", "")


def test_the_status_bar_can_be_read_out_when_it_changes(story):
    assert dgz_run(story(PARROT), "--status", script="\na\n")[1] == "[turn  0]\n>\n\n>a\na\n[turn  1]\n>"


def test_seed_and_stats(story):
    status, output, errors = dgz_run(story("random 10000 -> sp ; print_num sp"), "--seed", 1, "--stats")
    assert (status, output) == (0, "2466")
    assert list(json.loads(errors).items())[:2] == [("instructions", 5), ("worst_turn", 5)]


@pytest.mark.parametrize(
    ("source", "message"),
    [("again: ; jump again", "limit of 500 instructions"), ("div 1 0 -> sp", "division by zero")],
)
def test_a_fault_keeps_the_text_before_it(story, source, message):
    status, output, errors = dgz_run(story(f'print "so far" ; {source}'), "--limit", 500)
    assert (status, output) == (1, "so far")
    assert errors.startswith("dgz: error: at address 0x")
    assert message in errors


def test_files_that_are_no_story(story):
    assert dgz_run("gone.z8")[::2] == (1, "dgz: error: gone.z8: cannot read the story: No such file or directory\n")
    assert "tale.z5: not a Z-machine story" in dgz_run(story(b"text " * 99))[2]
    assert "not a whole number" in dgz_run("tale.z5", "--seed", "x")[2]


def test_an_endless_line_is_refused(story):
    assert "longer than the limit" in dgz_run(story(PARROT), script=b"x" * 200_000)[2]


def test_saving_asks_for_a_name_and_before_overwriting(story, tmp_path):
    output = dgz_run(story(SAVING), "--saves", "kept", script="s\n\ns\n\nn\ns\nlater\nr\ntale\nr\nnone\n")[1]
    assert output.splitlines() == [
        *["s", "Save as [tale.qzl]: ", "1 1 1 101 "],
        *["s", "Save as [tale.qzl]: ", "tale.qzl exists. Overwrite it? (y/n) n", "0 2 2 102 "],
        *["s", "Save as [tale.qzl]: later", "1 3 3 103 "],
        *["r", "Restore from [later]: tale", "2 1 1 101 "],
        *["r", "Restore from [tale]: none", f"Cannot read kept{os.sep}none.qzl: No such file or directory."],
        "0 2 2 102 ",
    ]
    assert files_in(tmp_path) == ["kept/later.qzl", "kept/tale.qzl", "tale.z5"]


def test_a_save_that_fails_leaves_the_old_one_whole(story, tmp_path):
    (tmp_path / "tale.qzl").write_bytes(b"old")
    with patch("os.fsync", side_effect=OSError(28, "No space left on device")):
        output = dgz_run(story(SAVING), script="s\n\ny\n")[1]
    assert output.endswith("Cannot write tale.qzl: No space left on device.\n0 1 1 101 \n")
    assert (tmp_path / "tale.qzl").read_bytes() == b"old"
    assert files_in(tmp_path) == ["tale.qzl", "tale.z5"]


@pytest.mark.parametrize(
    ("name", "file"),
    [
        (b"prefs", "PREFS"),
        (b"../up", "UP"),
        (b"..\\up.z5", "UP_Z5"),
        (b"..", "NULL"),
        (b"con", "_CON"),
        (b"a\0b", "A_B"),
    ],
)
def test_a_story_cannot_name_a_path(story, tmp_path, name, file):
    source = "save name 2 name 0 -> sp ; restore scratch 9 name 0 -> sp ; show sp sp"
    assert dgz_run(story(source, data={"name": bytes([len(name)]) + name}), "--saves", "kept")[1] == "2 1 "
    assert files_in(tmp_path) == [f"kept/{file}.aux", "tale.z5"]


@pytest.mark.parametrize(("name", "file"), [("name", "A.aux"), ("0", "tale.aux")])
def test_a_story_cannot_follow_a_link_out_of_the_folder(story, tmp_path, name, file):
    (tmp_path / "kept").mkdir()
    (tmp_path / "diary").write_text("mine")
    (tmp_path / "kept" / file).symlink_to(tmp_path / "diary")
    source = f"save name 2 {name} 0 -> l1 ; restore scratch 9 {name} 0 -> l2 ; show l1 l2"
    assert dgz_run(story(source, data={"name": b"\1a"}), "--saves", "kept")[1].endswith("is a link.\n0 0 ")
    assert (tmp_path / "diary").read_text() == "mine"


def test_history_is_replayed_and_extended(capsys):
    history = ["one"]
    with patch("dgzvm.player.lines.Lines._next_bytes", side_effect=[b"two\n", b""]):
        assert not Sitting(assemble(PARROT), "tale", history=History(history)).play()
    assert (capsys.readouterr().out, history) == (">one\none\n>two\ntwo\n>", ["one", "two"])
