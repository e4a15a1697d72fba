import pytest

from dgz.zcode.instructions import Instr, Label, Temp
from dgz.zcode.liveness import live_on_entry, liveness, number_temps
from dgz.zcode.opcodes import ENDS_FLOW
from tests.compiler.zcode.programs import random_image


def by_definition(code):
    """Goes over the equations until they hold."""
    places = {item: at for at, item in enumerate(code) if isinstance(item, Label)}
    before, after, earlier = [0] * (len(code) + 1), [0] * len(code), None
    while before != earlier:
        earlier = before.copy()
        for at, item in reversed(list(enumerate(code))):
            if isinstance(item, Label):
                before[at] = after[at] = before[at + 1]
                continue
            after[at] = 0 if item.op in ENDS_FLOW else before[at + 1]
            if item.target in places:
                after[at] |= before[places[item.target]]
            before[at] = after[at] & ~getattr(item.store, "bit", 0)
            for arg in item.args:
                before[at] |= getattr(arg, "bit", 0)
    return [*after, before[0]]


@pytest.mark.parametrize("seed", range(20))
def test_random_programs_have_the_least_sets(seed):
    for routine in random_image(seed).routines.values():
        number_temps(routine.code, routine.params)
        expected = by_definition(routine.code)
        assert liveness(routine.code) == expected
        assert live_on_entry(routine.code) == expected[-1]


def test_sets_pass_along_a_chain_of_backward_branches():
    temps, labels = [Temp() for _ in range(30)], [Label() for _ in range(30)]
    code = [Instr("jump", target=labels[-1]), labels[0], Instr("ret", (temps[0],))]
    for temp, label, earlier in zip(temps[1:], labels[1:], labels, strict=False):
        code += [label, Instr("print_num", (temp,)), Instr("jump", target=earlier)]
    number_temps(code, [])
    assert liveness(code) == by_definition(code)
    assert live_on_entry(code).bit_count() == len(temps)
