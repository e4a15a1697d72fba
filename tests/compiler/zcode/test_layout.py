from random import Random

import pytest

from dgz.counts import BlockCount, Counts
from dgz.zcode.heat.assign import assign_heat
from dgz.zcode.heat.blocks import fingerprint
from dgz.zcode.image import Image
from dgz.zcode.instructions import Heat, Instr, Label, Routine, Symbol
from dgz.zcode.link.linker import link
from dgz.zcode.shrink.canonical import fold_constants
from dgz.zcode.shrink.passes import shrink
from dgzvm import Machine
from dgzvm.probes import Probes
from tests.compiler.zcode.programs import compiled, keep_temps_in_memory, random_image
from tests.compiler.zcode.stories import image_of, play
from tests.fuzz.counts import RandomCounts

HOT, COLD = Heat(1, 1), Heat(0, 0)


@pytest.mark.parametrize("seed", range(206, 226))
def test_random_programs_print_the_same_however_finely_they_are_split(seed, monkeypatch):
    monkeypatch.setattr("dgz.zcode.link.segments.LEAST_RETURNS", (0, 0, 0))
    monkeypatch.setattr("dgz.zcode.link.order.WINDOW_BYTES", 150)
    image = compiled(random_image(seed, routines=10))
    shrink(image, verify=True, counts=RandomCounts(seed))
    assert link(image).detached
    assert play(image) == play(keep_temps_in_memory(random_image(seed, routines=10)))


@pytest.mark.parametrize("seed", range(4))
def test_transfers_arrive_across_a_whole_story(seed):
    random = Random(seed)
    order = random.sample(range(120), 120)
    labels = {number: Label() for number in [*order, "end"]}
    following = dict(zip(order, [*order[1:], "end"], strict=True))
    code = [Instr("jump", target=labels[order[0]], heat=HOT)]
    for number in range(120):
        heat, target = random.choice([HOT, COLD]), labels[following[number]]
        transfer = random.choice([Instr("jump", target=target), Instr("jz", (0,), target=target)])
        code += [labels[number], Instr("print", text=f"{number} ", heat=heat), transfer]
        code += [Instr("print", text="filler" * random.randrange(1, 300), heat=COLD)] * 4 + [Instr("quit")]
    code += [labels["end"], Instr("rtrue")]
    story = link(Image(8, "main", {"main": Routine("main", code)}))
    assert len(story.data) > 250_000
    assert Machine(story.data).play().split() == list(map(str, order))


def blocks_run(story):
    probes = Probes(count_executions=True)
    Machine(story.data, probes=probes).play()
    return len({address // 512 for address in probes.executions})


def test_hot_code_comes_together():
    def image(hot, cold):
        routines = {}
        for number in range(100):
            skip = Label()
            code = [Instr("jz", (0,), target=skip, heat=hot), Instr("print", text="prose" * 90, heat=cold)]
            routines[f"r{number}"] = Routine(f"r{number}", [*code, skip, Instr("rtrue", heat=hot)])
        calls = [Instr("call", (Symbol(name),), heat=hot) for name in routines]
        return Image(8, "main", {"main": Routine("main", [*calls, Instr("rtrue")]), **routines})

    assert blocks_run(link(image(None, None))) > 55
    assert blocks_run(link(image(HOT, COLD))) <= 8


def estimated_shares(source, rare=()):
    """Of the calls to `mark`, by their argument."""
    image = image_of(f"{source} / routine mark n / rtrue".replace(" / ", "\n"), rare=set(rare))
    fold_constants(image)
    assign_heat(image, counts=None)
    code = [item for routine in image.routines.values() for item in routine.code if isinstance(item, Instr)]
    return {instr.args[1]: instr.heat.share for instr in code if instr.args[:1] == (Symbol("mark"),)}


def test_a_case_is_colder_than_what_follows_and_prose_colder_still():
    shares = estimated_shares(
        "routine main | x / je x 1 ?~second / call mark 1 / second: / je x 2 ?~rest / call mark 2"
        ' / print "You see nothing special about it." / rest: / call mark 3 / rtrue'
    )
    assert shares[2] < 0.01 and 0.1 < shares[1] < 0.3 and shares[3] == 1


def test_heat_passes_down_calls_and_round_recursions():
    shares = estimated_shares(
        "routine main | x / je x 1 ?~rtrue / call one / rtrue"
        " / routine one / call mark 1 / call other / rtrue / routine other / call mark 2 / call one / rtrue"
    )
    assert 0.1 < shares[1] < 0.4 and 0.1 < shares[2] < 0.4


def test_what_is_said_to_be_rare_is_cold():
    source = "global g / routine main / jz @g ?rtrue / call mark 1 / rtrue"
    assert estimated_shares(source)[1] > 0.5 and estimated_shares(source, rare=["@g"])[1] < 0.001


def test_only_a_text_that_is_counted_as_hot_is_spelt_out():
    texts = [f"{number} is the number of the lighthouse" for number in range(9)]
    lines = [f'print "{text}"\nnew_line' for text in texts]
    source = "\n".join(["routine main | x", lines[0], "jz x ?rtrue", *lines[1:], "rtrue"])
    image = image_of(source)
    blocks = [BlockCount(runs=1, turns=1, first_turn=0), BlockCount(0, 0, 0)]
    shrink(image, counts=Counts(1, events={}, blocks={fingerprint(image.routines["main"]): blocks}))
    assert image.spelt_out and not any(digit in text for text in image.spelt_out for digit in "12345678")
    assert play(image) == f"{texts[0]}\n"
