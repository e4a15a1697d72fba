import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from dgz.zcode.errors import CodeError
from dgz.zcode.image import Image
from dgz.zcode.instructions import Instr, Label, Routine
from dgz.zcode.link.assemble import assemble
from dgz.zcode.link.encode import Encoder
from dgz.zcode.link.linker import link
from dgz.zcode.text.charset import Charset
from dgz.zcode.text.encoder import TextEncoder
from tests.compiler.zcode.stories import play, routine_of

ENCODER = Encoder(lambda symbol: None, {}, TextEncoder(Charset()))


def assembled(routine):
    story = link(Image(8, routine.name, {routine.name: routine}))
    extent = story.routines[routine.name]
    return story.data[extent.start + 1 : extent.stop]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("add a 5 -> b", "54 01 05 02"),
        ("add a 256 -> sp", "d4 8f 01 01 00 00"),
        ("add a -2 -> b", "55 01 02 02"),
        ("add a 1 -> a", "95 01"),
        ("je a 0 ?rtrue", "a0 01 c1"),
        ("je a 1 b ?~rfalse", "c1 9b 01 01 02 40"),
        ("move 7 -> x", "0d 03 07"),
        ("move a -> sp", "e8 bf 01"),
        ("call a", "af 01"),
        ("call a 1 -> sp", "59 01 01 00"),
        ("call a 1 2 3 4", "fa 95 7f 01 01 02 03 04"),
        ("log_shift a 1 -> a", "be 02 9f 01 01 01"),
        ("inc_chk @g 3 ?rtrue", "05 10 03 c1"),
        ("ret 0", "b1"),
        ("ret sp", "b8"),
    ],
)
def test_shortest_encoding(source, expected):
    assert assembled(routine_of(f"{source} / quit"))[:-1].hex(" ") == expected


def filler(size):
    return [Instr("nop")] * size


@pytest.mark.parametrize(("gap", "size"), [(0, 1), (61, 1), (62, 2), (8189, 2), (8190, 4), (32000, 4)])
def test_a_branch_is_as_short_as_its_distance_allows(gap, size):
    end = Label()
    code = [Instr("jz", (0,), target=end), *filler(gap), end, Instr("quit")]
    assert assemble(code, b"", ENCODER).size == 2 + size + gap + 1


gaps = st.one_of(st.integers(0, 3), st.integers(45, 64), st.integers(240, 256), st.integers(8150, 8192))
blocks = st.lists(st.tuples(gaps, st.sampled_from(["jump", "taken", "inverted"])), min_size=1, max_size=7)


@settings(max_examples=40)
@given(blocks, st.permutations(range(7)))
@example([(17000, "jump"), (17000, "taken"), (17000, "inverted"), (17000, "jump")], [0, 3, 1, 2])
def test_every_transfer_arrives(blocks, permutation):
    order = [number for number in permutation if number < len(blocks)]
    labels = {number: Label() for number in [*order, "end"]}
    following = dict(zip(order, [*order[1:], "end"], strict=True))
    code = [Instr("jump", target=labels[order[0]])]
    for number, (gap, kind) in enumerate(blocks):
        target = labels[following[number]]
        taken = Instr("jz", (int(kind == "inverted"),), target=target, when=kind != "inverted")
        code += [labels[number], Instr("jz", (1,), target=labels[order[0]]), Instr("print_num", (number,))]
        code += [Instr("jump", target=target) if kind == "jump" else taken, *[Instr("quit")] * gap]
    code += [labels["end"], Instr("print_ret", text="")]
    assert play(Image(8, "main", {"main": Routine("main", code)})) == "".join(map(str, order)) + "\n"


def test_a_stray_label_is_reported():
    with pytest.raises(CodeError, match="in main: a branch goes to a label that is not defined"):
        assembled(Routine("main", [Instr("jump", target=Label())]))


def test_far_branches_share_one_jump():
    end = Label()
    tests = [Instr("jz", (value,), target=end) for value in (1, 2, 0)]
    routine = Routine("main", [*tests, *[Instr("quit")] * 9000, end, Instr("print_ret", text="a")])
    assert assemble(routine.code, b"", ENCODER).size == 6 + 4 + 4 + 9000 + 3
    assert play(Image(8, "main", {"main": routine})) == "a\n"
