import subprocess

import pytest

from dgz.zcode.errors import CodeError, LimitError
from dgz.zcode.image import Image, Table, ZObject
from dgz.zcode.instructions import Global, Instr, Routine, Symbol
from dgz.zcode.link.linker import link
from tests.compiler.zcode.stories import image_of, play
from tests.tools import need

EVERYTHING = """
constant TWO 2
global count TWO+1
string HELLO "Hello "
table CELLS dynamic words 4
table HANDLERS static words = greet 0x1234
table LETTERS static bytes = "xy" 'z'
routine main | handler
    loadw HANDLERS 0 -> handler
    call handler @count
    storew CELLS TWO 7
    loadw CELLS+4 0 -> sp
    print_num sp
    loadb LETTERS 2 -> sp
    print_char sp
    get_child 1 -> sp ?~rfalse
    print_num sp
    test_attr 2 47 ?~rfalse
    print_ret "!"
routine greet number
    print_paddr HELLO
    print_num number
    rtrue
"""


def everything(version=8):
    return image_of(EVERYTHING, version, objects=[ZObject(child=2), ZObject({47}, parent=1)], serial="260101")


@pytest.mark.parametrize("version", [5, 8])
def test_every_kind_of_definition_links(version):
    assert play(everything(version)) == "Hello 37z2!\n"


@pytest.mark.parametrize("version", [5, 8])
@pytest.mark.parametrize("interpreter", [["dfrotz", "-m", "-q"], ["zvm"]], ids=["frotz", "zvm"])
def test_other_interpreters_agree(interpreter, version, tmp_path):
    path = tmp_path / f"story.z{version}"
    path.write_bytes(link(everything(version)).data)
    done = subprocess.run([need(interpreter[0]), *interpreter[1:], path], input="", capture_output=True, text=True)
    assert "Hello 37z2!" in done.stdout


@pytest.mark.parametrize(("version", "unit"), [(5, 4), (8, 8)])
def test_header(version, unit):
    story = link(everything(version))
    data = story.data
    assert (data[0], data[0x12:0x18]) == (version, b"260101")
    assert int.from_bytes(data[0x1A:0x1C]) * unit == len(data) == sum(story.sizes.values())
    assert int.from_bytes(data[0x1C:0x1E]) == sum(data[64:]) % 0x10000
    assert int.from_bytes(data[0x0E:0x10]) == story.dynamic_bytes


def test_what_nothing_names_is_left_out():
    image = everything()
    before = link(image).data
    image.tables["UNUSED"] = Table("UNUSED", [1] * 100)
    image.routines["unused"] = Routine("unused", [Instr("ret", (Symbol("UNUSED"),))])
    assert link(image).data == before


def naming(*tables):
    code = [*(Instr("print_num", (Symbol(table.name),)) for table in tables), Instr("rtrue")]
    return Image(8, "main", {"main": Routine("main", code)}, {table.name: table for table in tables})


def test_an_undefined_name_is_reported_with_its_user():
    image = naming(Table("A", [Symbol("B")]))
    with pytest.raises(CodeError, match="A uses B, which is not defined"):
        link(image)


def test_dynamic_memory_limit():
    image = naming(Table("A", bytes(30000), "dynamic", "heap"), Table("B", bytes(40000), "dynamic", "variables"))
    message = "dynamic memory is full: .* 4,538 over the limit of 65,534. Largest: variables .40,000., heap .30,000."
    with pytest.raises(LimitError, match=message):
        link(image)


def test_addressable_memory_limit():
    with pytest.raises(LimitError, match=r"addressable memory is full: .* Largest: word maps \(66,000\)"):
        link(naming(Table("A", bytes(66000), purpose="word maps")))


def test_a_story_too_large_for_z5_fits_z8():
    routines = {f"r{n}": Routine(f"r{n}", [Instr("print_ret", text=f"{n:03}" + "word" * 450)]) for n in range(220)}
    main = Routine("main", [*(Instr("call", (Symbol(name),)) for name in routines), Instr("rtrue")])
    image = Image(5, "main", routines | {"main": main})
    with pytest.raises(LimitError, match=r"too large for the z5 format: .* over .* text .* routines.* r0 .* z8"):
        link(image)
    image.version = 8
    assert play(image).splitlines()[-1].startswith("219word")


def test_too_many_globals():
    code = [*(Instr("inc", (Global(f"g{n}"),)) for n in range(241)), Instr("rtrue")]
    with pytest.raises(LimitError, match="241 globals, which is 1 over the limit of 240"):
        link(Image(8, "main", {"main": Routine("main", code)}))


def test_too_many_objects():
    image = naming()
    image.objects = [ZObject()] * 5000
    with pytest.raises(LimitError, match="too many objects: the story needs 5,000 objects"):
        link(image)


@pytest.mark.parametrize("heap", [600, 65_000, 65_200])
def test_small_tables_fill_the_gaps_between_routines_while_addresses_last(heap):
    lines = [f"table T{n} static words = {n} {n} {n}\nroutine r{n}\nloadw T{n} 2 -> sp\nret sp" for n in range(20)]
    lines += [f"routine empty{n}\nrtrue" for n in range(20)]
    lines += ["routine main", *(f"call empty{n}\ncall r{n} -> sp\nprint_num sp" for n in range(20)), "rtrue"]
    image = image_of("\n".join(lines))
    image.tables["HEAP"] = Table("HEAP", bytes(heap), "last dynamic")
    assert play(image) == "".join(map(str, range(20)))
    if heap == 600:
        assert link(image).sizes["padding"] < 16
