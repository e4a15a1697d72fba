import pytest

from dgz.tuning import Tuning
from dgz.zcode.instructions import Instr, Temp
from dgz.zcode.liveness import number_temps
from dgz.zcode.regalloc import recycle
from tests.compiler.zcode.programs import keep_temps_in_memory, random_image
from tests.compiler.zcode.stories import play


@pytest.mark.parametrize("seed", range(20))
def test_random_programs_print_the_same(seed):
    image = random_image(seed)
    for routine in image.routines.values():
        routine.code = recycle.recycle_temps(routine.code, Tuning(shortest_recycled=0))
    assert play(keep_temps_in_memory(image)) == play(keep_temps_in_memory(random_image(seed)))


def test_long_routine_needs_few_names():
    temps = [Temp() for _ in range(Tuning().shortest_recycled)]
    code = [instr for temp in temps for instr in (Instr("random", (6,), temp), Instr("print_num", (temp,)))]
    assert len(number_temps(recycle.recycle_temps(code, Tuning()), [])) == 1
