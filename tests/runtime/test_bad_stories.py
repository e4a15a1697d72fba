"""A damaged story or Blorb gives a message with the cause, and a fault gives its address too."""

import random
import struct

import pytest

from dgzvm import Fault, Machine, StoryError
from dgzvm.formats.iff import Chunk, write_form
from tests.runtime.assembler import assemble, build, pack, words
from tests.runtime.test_opcodes import EVERY_VERSION, LATER_VERSIONS
from tests.runtime.test_saves import mutated
from tests.runtime.tiers import agreed, hot_after

HELLO = assemble('print "hello"')


def blorb(story, kind=b"ZCOD", usage=b"Exec", offset=48):
    index = struct.pack(">I4sII", 1, usage, 0, offset)
    return write_form(b"IFRS", [Chunk(b"RIdx", index), Chunk(b"AUTH", b"odd"), Chunk(kind, story)])


def test_a_blorb_plays():
    assert Machine(blorb(HELLO)).start() == "hello"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "too few for a header"),
        (b"(program entry point) Hello.\n" * 9, "not a Z-machine story"),
        (b"\6" + HELLO[1:], "version 6"),
        (b"Glul" + bytes(99), "Glulx"),
        (write_form(b"IFZS", []), "saved game"),
        (HELLO[:-8], "cut short"),
        (HELLO + bytes(800_000), "larger than"),
        (assemble("nop", header={14: 0xFFFF}), "static memory at 0xffff"),
        (blorb(HELLO)[:-20], "Blorb file: it is cut short"),
        (blorb(HELLO, kind=b"GLUL"), "Glulx"),
        (blorb(HELLO, usage=b"Pict"), "holds no story"),
        (blorb(HELLO, offset=50), "points at no chunk"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_story(data, cause):
    with pytest.raises(StoryError, match=cause):
        Machine(data)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("here: ; div 1 l1 -> l1", "division by zero"),
        ("here: ; mod 1 0 -> l1", "division by zero"),
        ("store &l1 dictionary ; here: ; storew l1 0 0", "outside dynamic memory"),
        ("here: ; storeb dictionary 0 0", "outside dynamic memory"),
        ("here: ; read dictionary 0 -> l1", "outside dynamic memory"),
        ("here: ; bytes 0 0 0", "illegal opcode 0x00"),
        ("here: ; add sp 1 -> l1", "stack underflow"),
        ("call_1n a ; routine a 1 ; here: ; inc &l2", "no variable 2"),
        ("store &l1 300 ; here: ; store l1 0", "no variable 300"),
        ("here: ; call_1n 0x7fff", "no routine"),
        ("here: ; bytes 140 128 0", "before the start"),
        ("here: ; throw 0 9", "already returned"),
        ("here: ; print_paddr 0x7fff", "past the end"),
        ("here: ; put_prop 2 7 0", "no property 7"),
        ("here: ; output_stream 3 scratch ; jump here", "more than 16 deep"),
        ("here: ; push 0 ; jump here", "stack overflow: the limit is 32768 words"),
        ("call_1n a ; routine a 0 ; here: ; call_1n a", "stack overflow: the limit is 32768 words"),
        ("storew objects 74 2 ; here: ; remove_obj 4", "object tree is damaged"),
    ],
)
def test_a_fault_gives_its_cause_and_address(source, cause):
    story, symbols = build(source)
    found, address = agreed(story, "a")[1]
    assert cause in found
    assert address == symbols["here"]


def test_an_abbreviation_within_an_abbreviation():
    story = assemble("print_addr abbreviation", data={"abbreviation": pack([1, 0])})
    with pytest.raises(Fault, match=r"at address 0x\w+: abbreviation 0 holds another"):
        Machine(story).start()


def test_the_main_routine_cannot_return():
    with pytest.raises(Fault, match="return from the main routine"):
        Machine(assemble("here:", header={6: "here"})).start()


def test_a_strict_machine_with_a_small_stack():
    with pytest.raises(Fault, match="object 0"):
        Machine(assemble("get_parent 0 -> sp"), strict=True).start()
    with pytest.raises(Fault, match="limit is 19 words"):
        Machine(assemble("push 0"), stack_limit=19).start()


@pytest.mark.parametrize("odd_globals", [False, True])
@pytest.mark.parametrize("held", ["", "table", "index", "table index"])
@pytest.mark.parametrize(
    ("access", "index"),
    [("loadw {} {} -> sp", 0x100), ("loadb {} {} -> sp", 0x200), ("storew {} {} 1", 0x100), ("storeb {} {} 1", 0x200)],
)
def test_an_address_that_wraps_is_a_fault_only_on_a_strict_machine(access, index, held, odd_globals):
    """`held` names the operands that are not constants."""
    for table, offset in [(0xFF00, index), (0x300, 0x10000 - index)]:
        operands = {"table": table, "index": offset}
        pushes = [f"push {operands[name]}" for name in reversed(held.split())]
        instruction = access.format(*("sp" if name in held else value for name, value in operands.items()))
        story = assemble(" ; ".join([*pushes, instruction]), odd_globals=odd_globals)
        assert agreed(story)[1] is None
        assert "beyond 64 KB" in agreed(story, strict=True)[1][0]


def fuzzed_story(seed):
    chance = random.Random(seed)
    version = chance.choice([1, 3, 4, 5, 5, 7, 8])
    source, _ = chance.choice(EVERY_VERSION + LATER_VERSIONS * (version >= 5))
    read = "read text parse" + " -> l1" * (version >= 5)
    loop = f"top: ; call_vs body -> l1 ; {read} ; jump top ; routine body 9\n"
    story, symbols = build(loop + source, version)
    story = bytearray(story)
    for _ in range(chance.randint(1, 6)):
        at = chance.choice([chance.randrange(62), chance.randrange(symbols["dictionary"], len(story) - 2)])
        story[at : at + 2] = chance.choice([chance.randbytes(2), words(chance.randrange(len(story)))])
    return bytes(story)


def survives(data):
    try:
        Machine(data, seed=1, limit=2000).play("take box\n" * 4)
    except Fault as fault:
        assert fault.address is not None
    except StoryError:
        return False
    return True


def test_fuzzed_stories():
    with hot_after(2):
        assert sum(survives(fuzzed_story(seed)) for seed in range(500)) > 300


def test_fuzzed_blorbs():
    chance, data = random.Random(1), blorb(HELLO)
    assert 0 < sum(survives(mutated(chance, data[:60]) + data[60:]) for _ in range(400)) < 200
