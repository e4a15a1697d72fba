"""The table of built-ins agrees with itself and with the targets."""

import ast
from pathlib import Path

import pytest

import dgz
from dgz.language.builtins import BUILTINS, SYSTEM_BUILTINS, calculate
from dgz.language.capabilities import DEBUGGER, WEB, Z_MACHINE


def test_each_parameter_has_a_mode():
    assert [name for name, each in BUILTINS.items() if len(each.modes) != name.count("$")] == []


def test_a_system_built_in_takes_its_inputs_and_then_its_value():
    for each in SYSTEM_BUILTINS.values():
        output = "-" if each.result == "value" else ""
        assert each.modes == "+" * each.inputs + output
        assert bool(each.yields) == bool(output)


@pytest.mark.parametrize("target", [Z_MACHINE, WEB, DEBUGGER])
def test_a_target_fixes_only_outcomes_that_are_possible(target):
    for name, succeeds in target.fixed_outcomes.items():
        assert BUILTINS[name].result in (("succeeds", "truth") if succeeds else ("truth",))


def test_only_multiplication_wraps_around():
    assert calculate("times", 8192, 3) == 8192
    assert calculate("plus", 16383, 1) is None
    assert calculate("minus", 1, 2) is None
    assert (calculate("divided", 7, 2), calculate("modulo", 7, 2)) == (3, 1)
    assert (calculate("divided", 7, 0), calculate("modulo", 7, 0)) == (None, None)


def test_the_front_end_names_built_ins_by_their_constants():
    package = Path(dgz.__file__).parent
    modules = [path for folder in ("syntax", "program", "resolve") for path in (package / folder).rglob("*.py")]
    literals = [
        (path.name, node.value)
        for path in modules
        if path.name not in ("looks.py", "css.py")  # these have CSS keywords, such as bold
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Constant) and node.value in BUILTINS
    ]
    assert modules and literals == []
