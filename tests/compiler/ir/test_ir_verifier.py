"""A pass that breaks a rule of the IR, or a claim that code generation trusts, stops the build."""

import pytest

from dgz import pipeline
from dgz.diagnostics import Report
from dgz.ir import nodes, types
from dgz.ir.verify import InvalidIR, verify
from dgz.optimise import passes
from dgz.options import Options
from dgz.syntax.reader import SourceText
from tests.compiler.ir.cases import module_of

SOURCE = """(program entry point) (get input $Words) (first $Words $Word) (count 3) $Word
(first [$Head | $] $Head)
(count $N) ($N minus 1 into $M) (count $M) $N
(count $)
"""


def variant_of(module, name):
    [variant] = [each for each in module.variants if each.predicate.name == name]
    return variant


def find(module, name, kind):
    """The first operation of a kind in a predicate, with its block."""
    blocks = nodes.all_blocks(variant_of(module, name).body)
    return next((block, node) for block in blocks for node in block if isinstance(node, kind))


def drop_a_write(module):
    block, _ = find(module, "first $ $", nodes.Load)
    block[:] = [node for node in block if not isinstance(node, nodes.Load)]


def write_twice(module):
    block, load = find(module, "first $ $", nodes.Load)
    block.insert(block.index(load), nodes.Load(load.target, load.pair, load.part))


def drop_a_test(module):
    block, test = find(module, "first $ $", nodes.IsKind)
    block.remove(test)


def drop_an_exit(module):
    block, exit = find(module, "first $ $", nodes.Exit)
    block.remove(exit)


def drop_an_argument(module):
    find(module, "count $", nodes.Call)[1].inputs = ()


def drop_a_call(module):
    block, call = find(module, "count $", nodes.Call)
    block.remove(call)


def narrow_an_output(module):
    variant_of(module, "first $ $").output_types = [types.NUMBER]


def claim_success(module):
    variant_of(module, "first $ $").never_fails = True


def claim_failure(module):
    variant_of(module, "first $ $").succeeds = False


def claim_a_tail_call(module):
    find(module, "count $", nodes.Call)[1].tail = nodes.TailCall()


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        (drop_a_write, "reads a slot before it is written"),
        (write_twice, "writes a slot a second time"),
        (drop_a_test, "Load takes an operand to be"),
        (drop_an_exit, "runs off the end"),
        (drop_an_argument, "inputs of a call is 0, not 1"),
        (drop_a_call, "call graph is out of date"),
        (narrow_an_output, "Exit takes an operand to be <number>"),
        (claim_success, "marked as never failing"),
        (claim_failure, "marked as never succeeding"),
        (claim_a_tail_call, "work is left after a tail call"),
    ],
)
def test_each_fault_is_named(damage, complaint):
    module = module_of(SOURCE)
    damage(module)
    with pytest.raises(InvalidIR, match=complaint):
        verify(module, after="a test")


def test_a_slot_read_before_it_is_written_stops_the_build(monkeypatch):
    monkeypatch.setattr(passes, "fuse_lists", drop_a_write)
    monkeypatch.setattr(pipeline, "traceback_wanted", lambda: False)
    report = Report()
    assert pipeline.build([SourceText("story.dg", "(library version)\n" + SOURCE)], Options(), report) is None
    assert "after drop_a_write, in (first $ $): Exit reads a slot before" in report.diagnostics[-1].message
