"""A loop needs only as much heap as it keeps."""

import pytest

from tests.compiler.codegen.playing import output

LISTS = """(upto 0 [])
(upto $N [$N | $Rest]) ($N minus 1 into $M) (upto $M $Rest)
(bump [] [])
(bump [$A | $As] [$B | $Bs]) ($A plus 1 into $B) (bump $As $Bs)
"""


@pytest.mark.parametrize("flags", ["", "-O0", "--collect-always"])
def test_loop_that_replaces_its_list(tmp_path, flags):
    text = """(program entry point) (upto 5 $Start) (rounds 500 $Start $End) $End
(rounds 0 $List $List)
(rounds $N $List $End) (bump $List $Next) ($N minus 1 into $M) (rounds $M $Next $End)
"""
    assert output(tmp_path, LISTS + text, f"-H 150 {flags}") == "[505 504 503 502 501]"


@pytest.mark.parametrize("flags", ["", "--collect-always"])
def test_loop_that_builds_its_result_among_garbage(tmp_path, flags):
    text = """(program entry point) (firsts 30 $List) (accumulate $N) *([$N] is one of $List) (into $Sum) $Sum
(firsts 0 [])
(firsts $N [[$First] | $Rest]) (upto 12 $A) (bump $A [$First | $]) ($N minus 1 into $M) (firsts $M $Rest)
"""
    assert output(tmp_path, LISTS + text, f"-H 300 {flags}") == str(13 * 30)


def test_query_that_returns_a_number_leaves_nothing(tmp_path):
    text = """(program entry point) (top 20 $A) (top $A $B) (top $B $C) (top $C $D) $D
(top $N $Top) (upto $N $List) (bump $List $Next) ($Next = [$Top | $])
"""
    assert output(tmp_path, LISTS + text, "-H 100") == "24"


def test_query_that_returns_a_list_leaves_only_that(tmp_path):
    text = """(program entry point) (thrice 20 $A) (thrice 20 $B) (thrice 20 $C)
    ($A = $B) ($B = $C) ($C = [$Top | $]) $Top
(thrice $N $D) (upto $N $A) (bump $A $B) (bump $B $C) (bump $C $D)
"""
    assert output(tmp_path, LISTS + text, "-H 300") == "23"


def test_what_a_loop_keeps_can_still_fill_the_heap(tmp_path):
    assert output(tmp_path, LISTS + "(program entry point) (upto 51 $List) $List", "-H 100") == "Error 1"


@pytest.mark.parametrize("flags", ["", "--collect-always"])
def test_loop_collects_the_inputs_that_its_caller_no_longer_needs(tmp_path, flags):
    text = """(program entry point) (work 40 $Long) ($Long = [$Top | $]) $Top (work 1 $One) $One
(work $N $Result) (upto $N $A) (bump $A $B) (rounds 9 $B $C) (rounds 9 $C $D) (rounds 9 $D $End) ($Result = $End)
(rounds 0 $List $List)
(rounds $N $List $End) (bump $List $Next) ($N minus 1 into $M) (rounds $M $Next $End)
"""
    assert output(tmp_path, LISTS + text, f"-H 260 {flags}") == "68 [29]"
