import random

import pytest

from dgz.zcode.link.linker import link
from dgz.zcode.shrink.passes import shrink
from dgzvm.disassembler.listing import StoryError, disassemble
from tests.compiler.zcode.programs import compiled, random_image
from tests.compiler.zcode.stories import image_of

SOURCE = """
global helper twice
table HANDLERS static words = hidden
string HELLO "Hello"
routine main | x
  again:
    call @helper 300 -> x
    loadw HANDLERS 0 -> sp
    call sp
    inc_chk @count 2 ?~again
    call stop
routine twice n
    jl n -1 ?rfalse
    mul n 2 -> sp
    ret sp
routine stop
    print_paddr HELLO
    quit
routine hidden
    print_ret "Found \\"me\\"."
"""


def bodies(lines):
    return [line[7:].strip() for line in lines if line and line[0] != ";"]


def test_names_and_remarks():
    story = link(image_of(SOURCE))
    lines = disassemble(
        story.data,
        {story.symbols[name]: name for name in story.routines},
        {story.symbols["HANDLERS"]: "HANDLERS"},
        {16 + (address - 64) // 2: name for name, address in story.globals.items()},
        lambda address: "doubling" if address in story.routines["twice"] else "",
    )
    assert [" ".join(line.split()) for line in bodies(lines)] == [
        "call_1n main",
        "routine main L1",
        "call_2s [twice] 300 -> L1",
        "loadw HANDLERS 0 -> sp",
        "call_1n sp",
        f"inc_chk @count 2 ?~{story.symbols['main'] + 1:05x}",
        "call_1n stop",
        "routine stop",
        f'print_paddr {story.symbols["HELLO"] // 8} "Hello"',
        "quit",
        "routine twice L1",
        "jl L1 -1 ?rfalse ; doubling",
        "mul L1 2 -> sp",
        "ret_popped",
        "routine hidden",
        'print_ret "Found \\"me\\"."',
    ]


@pytest.mark.parametrize("seed", range(5))
def test_without_a_map_it_finds_exactly_the_routines(seed):
    shrunk = compiled(random_image(seed))
    shrink(shrunk)
    for image in (shrunk, image_of(SOURCE)):
        story = link(image)
        found = {int(line[:5], 16) for line in disassemble(story.data) if line[7:].startswith("routine")}
        assert found == {story.symbols[name] for name in story.routines}


def test_damaged_stories_are_listed_or_refused():
    rng = random.Random(1)
    whole = link(image_of(SOURCE)).data
    for _ in range(150):
        data = bytearray(whole)
        for _ in range(6):
            data[rng.choice([rng.randrange(64), rng.randrange(544, len(data))])] = rng.randrange(256)
        try:
            assert all(line.isprintable() or "\t" in line for line in disassemble(bytes(data)) if line.isascii())
        except StoryError as error:
            assert "stor" in str(error)
