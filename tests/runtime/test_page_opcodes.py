"""The private opcodes of a story built for the web, and reading such a story out of its page."""

import pytest

from dgzvm import Machine, StoryError
from dgzvm.formats.page import AreaKind, Part, pack_story
from tests.runtime.assembler import assemble
from tests.runtime.tiers import run


def area(kind, inside):
    return f"open_area {kind:d} 0 ; {inside} ; close_area\n"


def link(text):
    return area(AreaKind.SELF_LINK, f'print "{text}"')


def played(source):
    machine = Machine(assemble(source))
    machine.start()
    return machine


def test_a_link_types_its_target_or_else_its_own_text():
    machine = played('begin_target ; print " go  north"\n' + area(AreaKind.LINK, 'print "door"') + link("Up Stairs"))
    assert machine.transcript == "doorUp Stairs"
    assert machine.links == [("door", "go north"), ("Up Stairs", "up stairs")]


def test_a_link_inside_another_is_only_text():
    assert played(area(AreaKind.SELF_LINK, 'print "a" ; ' + link("b"))).links == [("ab", "ab")]


def test_status_areas_stay_out_of_the_text_and_replace_earlier_ones():
    source = "".join(
        area(kind, link(f"{kind:d}{n}")) for n in "ab" for kind in (AreaKind.STATUS, AreaKind.INLINE_STATUS)
    )
    machine = played(source + 'print "text"')
    assert (machine.transcript, machine.status) == ("text", "2b")
    assert [each.text for each in machine.links] == ["2b", "3b"]


@pytest.mark.parametrize(
    ("part", "left"), [(Part.LINKS, "ti"), (Part.TEXT, "t"), (Part.STATUS, "m"), (Part.ALL, ""), (Part.DIV, "mti")]
)
def test_clearing_takes_links_away(part, left):
    source = link("m") + area(AreaKind.STATUS, link("t")) + area(AreaKind.INLINE_STATUS, link("i"))
    assert "".join(each.text for each in played(f"{source}clear_part {part:d}").links) == left


@pytest.mark.parametrize("leaving", ["close_areas", "restore_undo -> l1"])
def test_a_status_area_can_be_left_without_closing_it(leaving):
    source = f'save_undo -> l1 ; je l1 2 ?out ; open_area 2 0 ; print "hidden" ; {leaving} ; out: ; print "shown"'
    machine = played(source)
    assert (machine.transcript, machine.status) == ("shown", "hidden")


def test_what_plain_text_cannot_show_is_ignored():
    assert run('set_body_class 1 ; embed 0 ; show_progress 1 2 ; drop_emphasis ; close_area ; print "on"') == "on"


def test_the_screen_is_measured():
    assert run("measure_area 0 -> l1 ; measure_area 1 -> l2 ; show l1 l2") == "80 255"


def test_characters_beyond_sixteen_bits():
    assert run("print_astral 1 0xF600 ; print_astral 17 0 ; print_astral 0 27") == "\N{GRINNING FACE}??"


def page(packed):
    return f'<!doctype html><script id="story-data" type="application/json">{{"story":"{packed}"}}</script>'.encode()


def test_a_page_is_a_story():
    assert Machine(page(pack_story(assemble('print "hello"')))).start() == "hello"


@pytest.mark.parametrize(("data", "reason"), [(page("AAAA"), "damaged"), (b"<!doctype html><p>", "not built by dgz")])
def test_any_other_page_is_refused(data, reason):
    with pytest.raises(StoryError, match=reason):
        Machine(data)
