"""Each module of dgz.optimise has a file of cases beside this one."""

from pathlib import Path

import pytest

from tests.compiler.ir.cases import cases_in


@pytest.mark.parametrize("case", cases_in(Path(__file__).parent))
def test_source_gives_its_ir(case):
    assert case.actual() == case.expected
