"""Under -Os, tables share the rows that they have in common."""

from hypothesis import given
from hypothesis import strategies as st

from dgz.codegen.plan.overlap import OverlappingWordMaps, overlapped
from dgz.zcode.image import Image
from dgzvm import Machine
from tests.compiler.codegen.playing import each
from tests.conformance.building import built_from_text


@given(st.lists(st.lists(st.lists(st.integers(0, 2), min_size=1, max_size=1), min_size=1, max_size=4), min_size=1))
def test_each_run_lies_between_the_bytes_of_its_extent(runs):
    shared = overlapped([*runs, *runs, *runs])
    for run, extent in zip(runs, shared.extents, strict=False):
        before, last = divmod(extent, 256)
        assert shared.rows[before + 1 : last + 1] == run


def test_the_last_row_must_have_an_index_that_fits_in_a_byte():
    assert overlapped([[[number] for number in range(255)]] * 2).extents == [255, 255]
    assert overlapped([[[number] for number in range(256)]] * 2) is None


@given(st.lists(st.tuples(st.dictionaries(st.integers(0, 5), st.integers(0, 1), min_size=1), st.integers(0, 1))))
def test_each_word_map_finds_its_own_rows(maps):
    image = Image(8, "main")
    overlapping = OverlappingWordMaps(image)
    names = [overlapping.add(list(rows.items()), always).name for rows, always in maps]
    for name, wanted in zip(names, maps, strict=True):
        count, always, _, span, (table, offset) = image.tables[name].data
        words = image.tables[table].data[offset // 2 :]
        assert (dict(zip(words[:span], words[count:], strict=False)), always) == wanted


def test_facts_that_share_their_rows_keep_their_order(tmp_path):
    facts = each("(means @w{n} [go {n}]) \n(means @w{n} [stay]) \n(means @v{n} [stay])", range(8))
    text = f"""(program entry point)
    (exhaust) {{ *($Word is one of [w3 v3 x w7]) *(means $Word $Meaning) $Meaning }}
{facts}
"""
    default, small = (built_from_text(tmp_path, text, flag) for flag in ("", "-Os"))
    assert Machine(small.file, strict=True).play().strip() == "[go 3] [stay] [stay] [go 7] [stay]"
    assert small.story.sizes["fact tables"] < default.story.sizes["fact tables"]
