"""Quetzal, undo and auxiliary files."""

import random

import pytest

from dgzvm import Fault, Machine
from dgzvm.core.saving import UNDO_LEVELS
from dgzvm.formats.iff import Chunk, read_chunks, write_form
from tests.runtime.assembler import assemble
from tests.runtime.tiers import MemoryFiles, run, tiers


def saving_story(version=5, **layout):
    """`s` saves and `r` restores, inside a call. Every command adds one to a global, a local and a stack word."""
    if version <= 3:
        save, restore = "holds save", "holds restore"
    else:
        save, restore = "save -> sp ; show sp", "restore -> sp ; show sp"
    read = "storeb text 1 0 ; read text 0 -> l1 ; loadb text 2 -> l1"
    return assemble(
        f"""
        push 100
        again: ; inc &g7 ; inc &l9 ; inc &sp ; call_vs command -> l1 ; load &sp -> l2 ; show g7 l9 l2 ; new_line
        jump again
        routine command 1 ; {read if version >= 5 else "read text parse ; loadb text 1 -> l1"}
        je l1 115 ?~other ; {save} ; other: ; je l1 114 ?~rtrue ; {restore}
        """,
        version,
        **layout,
    )


STORY = saving_story()


def saved(story=STORY):
    files = MemoryFiles()
    Machine(story, files=files).play("a\ns")
    return files.files["SAVE"]


def rewritten(data, **changes):
    """As another interpreter would write it, without our checksum."""
    bodies = {name.decode(): body for name, body, _ in read_chunks(data) if name != b"IntD"}
    for name, change in changes.items():
        bodies[name] = change(bodies.get(name))
    return write_form(b"IFZS", [Chunk(name.encode(), body) for name, body in bodies.items() if body is not None])


def restore(data):
    files = MemoryFiles(SAVE=data)
    return Machine(STORY, files=files, limit=1000).send("r"), "".join(files.complaints)


@pytest.mark.parametrize(("version", "said"), [(3, "yes"), (4, "2"), (5, "2"), (8, "2")])
def test_a_save_restores_in_another_sitting(version, said):
    for _ in tiers():
        story = saving_story(version)
        machine = Machine(story, files=MemoryFiles(SAVE=saved(story)))
        assert [machine.send("r"), machine.send("a")] == [f"{said} 2 2 102 \n", "3 3 103 \n"]


def test_a_save_made_by_this_release_stays_readable():
    assert restore(bytes.fromhex(FIRST_RELEASE_SAVE)) == ("2 2 2 102 \n", "")


FIRST_RELEASE_SAVE = (
    "464f524d000000a249465a53494668640000000d0000323630313031962500049f00496e744400000010202020200000000064677a20c959"
    "16c6434d656d0000002600001c001b064dff500000500000ff01010003020900030101001a0200ff00ff00ff006a017353746b730000003a"
    "000000000000000000045b0fff000001000100650000000000000000000000000002000000000000000000000000006600046b0101000000"
    "0073"
)


def test_without_files_saves_fail():
    assert Machine(STORY).play("s\nr") == "s\n0 1 1 101 \nr\n0 2 2 102 \n"


def test_uncompressed_memory_and_unknown_chunks_are_accepted():
    machine = Machine(STORY, files=MemoryFiles())
    machine.play("a\n")
    memory = machine._engine.memory.dynamic_bytes()
    data = rewritten(saved(), CMem=lambda _: None, UMem=lambda _: memory, ANNO=lambda _: b"odd", IntD=lambda _: b"x")
    assert restore(data) == ("2 2 2 102 \n", "")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: b"", "not a saved game"),
        (lambda data: STORY, "not a saved game"),
        (lambda data: data[:-9], "cut short"),
        (lambda data: data[:-1] + b"?", "checksum"),
        (lambda data: saved(saving_story(header={2: 9})), "another story"),
        (lambda data: rewritten(data, Stks=lambda body: None), "missing"),
        (lambda data: rewritten(data, Stks=lambda body: body[:-1]), "middle of a frame"),
        (lambda data: rewritten(data, Stks=lambda body: body + bytes(80_000)), "larger than the limit"),
        (lambda data: rewritten(data, CMem=lambda body: body + b"\0\xff" * 9), "size of the story's"),
        (lambda data: rewritten(data, IFhd=lambda body: body[:10] + b"\7\0\0"), "outside the story"),
        (lambda data: rewritten(data, IFhd=lambda body: body[:12] + bytes([body[12] - 1])), "does not save"),
    ],
)
def test_a_bad_save_is_refused_and_the_game_goes_on(damage, cause):
    text, complaint = restore(damage(saved()))
    assert text == "0 1 1 101 \n"
    assert cause in complaint


def mutated(chance, data):
    data = bytearray(data)
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(data))
        data[at : at + chance.choice([1, 1, 1, 0, 4])] = chance.randbytes(chance.choice([1, 1, 1, 0]))
    return bytes(data or b"?")


def test_fuzzed_saves_of_ours_restore_exactly_or_not_at_all():
    chance, data = random.Random(1), saved()
    for _ in range(400):
        at, noise = chance.randrange(len(data)), chance.randbytes(chance.randint(1, 20))
        text, complaint = restore(data[:at] + noise + data[at + len(noise) :])
        assert text == ("0 1 1 101 \n" if complaint else "2 2 2 102 \n")


def test_fuzzed_saves_without_a_checksum_at_worst_fault():
    chance, data, refused = random.Random(1), rewritten(saved()), 0
    for _ in range(400):
        try:
            refused += bool(restore(mutated(chance, data))[1])
        except Fault as fault:
            assert fault.address is not None
    assert refused > 200


def test_undo_goes_back_many_levels():
    source = f"""
        again: ; inc &g0 ; save_undo -> l1 ; je l1 2 ?undone ; jl g0 {UNDO_LEVELS + 5} ?again ; jump undo
        undone: ; show g0 ; undo: ; restore_undo -> l1 ; show l1
    """
    assert run(source).split() == [*map(str, range(UNDO_LEVELS + 5, 5, -1)), "0"]


def test_tables_go_to_auxiliary_files():
    source = "save letters 3 name 0 -> sp ; restore scratch 9 name 0 -> sp ; show sp sp ; print_table scratch 4"
    files = MemoryFiles()
    assert Machine(assemble(source, data={"letters": b"abcd", "name": b"\2hi"}), files=files).start() == "3 1 abc"
    assert files.files == {"hi": b"abc"}
