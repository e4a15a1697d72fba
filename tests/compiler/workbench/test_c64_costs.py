import pytest

from dgz.workbench.measure import c64_costs
from dgz.workbench.measure.c64_costs import Model
from dgz.zcode.image import ZObject
from dgz.zcode.link.linker import link
from dgzvm import Machine
from dgzvm.formats.story import load_story
from tests.compiler.zcode.stories import image_of


def modelled(source, **fields):
    data = link(image_of(source.replace(" / ", "\n"), **fields)).data
    model = Model(load_story(data))
    Machine(data, probes=model.probes).play()
    return model


def test_a_search_costs_more_the_further_it_goes():
    def search(wanted):
        table = "table T dynamic words = 1 2 3 4 5 6 7 8 9"
        return modelled(f"{table} / routine main / scan_table {wanted} T 9 -> sp ?rtrue / rtrue").cycles

    assert search(9) - search(2) == 7 * c64_costs.TABLE_ENTRY


def test_moving_an_object_walks_its_elder_siblings():
    def move(number):
        objects = [ZObject(child=2), *(ZObject(parent=1, sibling=(each + 1) % 7) for each in range(2, 7))]
        return modelled(f"routine main / insert_obj {number} 1 / rtrue", objects=objects).cycles

    assert move(6) - move(2) == 4 * c64_costs.SIBLING


@pytest.mark.parametrize(("window", "scrolls"), [(0, 3), (1, 0)])
def test_each_new_row_of_the_main_window_scrolls(window, scrolls):
    words = "twelve chars " * 7  # three rows of 40 columns
    cycles = modelled(f'routine main / split_window 3 / set_window {window} / print_ret "{words}"').cycles
    assert (cycles - 30_000) // c64_costs.SCROLL == scrolls


@pytest.mark.parametrize(("blocks", "faults"), [(80, 80), (100, 3 * 100)])
def test_blocks_are_read_again_only_if_they_do_not_fit(blocks, faults):
    model = modelled(
        "table T static words 26000 / routine main | round at / again: / move 0 -> at"
        f" / next: / loadw T at -> @seen / add at 256 -> at / jl at {256 * blocks} ?next"
        " / inc_chk round 2 ?~again / rtrue / global seen"
    )
    assert faults - 3 <= model.page_faults <= faults + 6  # the code has blocks too, and the first may be dynamic
