"""The values at each end of each kind stay what they are, wherever the heaps put the borders between the kinds."""

import pytest

from tests.compiler.codegen.playing import each, played

PROGRAM = """
(global variable (kept $))
(program entry point)
	(get input [$Typed $Unknown])
	(kinds [0 16383 #first #last [] @aa @zz @! $Typed $Unknown @unpronounceable [1] [$Typed | 2]])
(kinds $Values)
	(churn 40 $Values $Collected)
	(collect $Value) *($Value is one of $Collected) (into $Gathered)
	(now) (kept $Gathered)
	(kept $Stored)
	(exhaust) { *($Each is one of $Stored) $Each (kind of $Each) (line) }
(churn 0 $List $List)
(churn $N $List $Result)
	(append $List [] $Copy)
	($N minus 1 into $M)
	(churn $M $Copy $Result)
(kind of $X)
	(if) (number $X) (then) number (endif)
	(if) (object $X) (then) object (endif)
	(if) (empty $X) (then) empty (endif)
	(if) (nonempty $X) (then) pair (endif)
	(if) (word $X) (then) word (endif)
	(if) (unknown word $X) (then) unknown (endif)
(removable word endings) s
"""
EXPECTED = [
    "0 number",
    "16383 number",
    "#first object",
    "#last object",
    "[] empty",
    "aa word",
    "zz word",
    "! word",
    "zzs word",
    "xyzzy word unknown",
    "unpronounceable word",
    "[1] pair",
    "[zz+s | 2] pair",
]


@pytest.mark.parametrize("objects", [0, 300])
@pytest.mark.parametrize(
    "flags",
    ["-H 300 -L 60", "-H 300 -L 16351", "-H 16000 -L 60", "-H 16000 -L 60 --collect-always", "-H 16000 -L 60 -O0"],
)
def test_each_kind_of_value_survives_every_heap(tmp_path, flags, objects):
    text = "#first\n" + each("#object{n}", range(objects)) + "\n#last\n" + PROGRAM
    lines = played(tmp_path, text, flags, "zzs xyzzy").transcript.strip().splitlines()
    assert lines[1:] == EXPECTED


@pytest.mark.parametrize("objects", [0, 100])
def test_the_largest_heap_makes_way_for_the_objects(tmp_path, objects):
    text = each("#object{n}", range(objects)) + (
        "\n(list 0 [])\n(list $N [$N | $Rest]) ($N minus 1 into $M) (list $M $Rest)\n"
        "(program entry point) (list 8000 $List) (1 is one of $List) ($List = [$First | $]) $First"
    )
    assert played(tmp_path, text, "-H 16383 -A 10 -L 1").transcript.strip() == "8000"
