"""The public API."""

import pytest

import dgzvm
from dgzvm import Fault, LimitReached, Machine, StoryError
from tests.runtime.assembler import assemble

DICE = assemble("""
    split_window 1
    again: ; set_window 1 ; show g0 ; set_window 0 ; print ">" ; storeb text 1 0 ; read text 0 -> l1
    loadb text 2 -> l1 ; je l1 113 ?rtrue ; sub l1 48 -> sp ; div 1 sp -> l1
    inc &g0 ; random 10000 -> sp ; print_num sp ; new_line ; jump again
""")


def test_the_public_names():
    assert dgzvm.__all__ == [
        "Counters",
        "Fault",
        "FileKind",
        "Files",
        "LimitReached",
        "Machine",
        "Snapshot",
        "StoryError",
    ]


def test_a_seed_gives_these_numbers_in_every_release():
    # SplitMix64 from 1 begins 0x910a2dec89025cc1, 0xbeeb8da1658eec67.
    rolls = [1 + 0x910A2DEC89025CC1 % 10000, 1 + 0xBEEB8DA1658EEC67 % 10000]
    assert Machine(DICE, seed=1).play("a\nb\n") == ">a\n{}\n>b\n{}\n>".format(*rolls)


def test_without_a_seed_playings_differ():
    assert Machine(DICE).play("a\n" * 5) != Machine(DICE).play("a\n" * 5)


def test_a_conversation(tmp_path):
    (tmp_path / "dice.z5").write_bytes(DICE)
    machine = Machine(tmp_path / "dice.z5", seed=1)
    assert (machine.start(), machine.start(), machine.waiting, machine.status) == (">", "", "line", "0")
    assert (machine.send("a"), machine.status, machine.finished) == ("2466\n>", "1", False)
    assert (machine.send("q"), machine.waiting, machine.finished) == ("", None, True)
    with pytest.raises(StoryError, match="has ended"):
        machine.send("a")


@pytest.mark.parametrize("script", ["a\n\nb", "a\r\n\r\nb\r\n", "a\r\rb\r", ["a", "", "b"]])
def test_scripts_with_any_line_breaks(script):
    assert Machine(DICE, seed=2).play(script) == Machine(DICE, seed=2).play("a\n\nb\n")


def test_a_snapshot_restores_everything_into_any_machine():
    machine = Machine(DICE, seed=3)
    machine.send("a")
    snapshot = machine.snapshot()
    future = machine.play("b\nc"), machine.status, machine.counters
    for other in (machine, Machine(DICE), machine):
        other.restore(snapshot)
        assert other.status == "1"
        assert (other.play("b\nc"), other.status, other.counters) == future
    with pytest.raises(ValueError, match="another story"):
        Machine(assemble("nop")).restore(snapshot)


def test_a_snapshot_revives_a_machine_after_a_fault():
    machine = Machine(DICE, seed=1)
    snapshot = machine.snapshot()
    with pytest.raises(Fault, match="division by zero"):
        machine.send("0")
    assert (machine.finished, machine.transcript) == (True, ">0\n")
    machine.restore(snapshot)
    assert machine.send("a") == "2466\n>"


def test_the_limit_can_move():
    machine = Machine(DICE)
    machine.start()
    assert machine.limit is None
    machine.limit = machine.counters.instructions + 20
    machine.send("a")
    with pytest.raises(LimitReached):
        machine.send("a")


def test_misuse_is_refused_and_changes_nothing():
    machine = Machine(DICE, seed=1)
    for misuse, error, message in [
        (lambda: machine.send("a\nb"), ValueError, "line break"),
        (lambda: machine.send("a", "up"), ValueError, "does not let 'up'"),
        (lambda: machine.send("a", "home"), ValueError, "no key 'home'"),
        (lambda: machine.press("a"), StoryError, "wants a line"),
    ]:
        with pytest.raises(error, match=message):
            misuse()
    assert machine.tick() + machine.send("a") == "2466\n>"
