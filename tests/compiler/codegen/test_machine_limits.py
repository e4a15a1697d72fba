"""Programs that have more of something than the Z-machine has registers for."""

import pytest

from dgz.diagnostics import Report
from dgz.options import Options
from dgz.pipeline import build
from tests.compiler.codegen.playing import each, output, played

both_levels = pytest.mark.parametrize("level", ["", "-O0"])


@both_levels
def test_more_flags_than_attributes(tmp_path, level):
    flags = range(70)
    text = f"""(generate 5 (thing $))
(program entry point)
    (exhaust) {{ *(thing $X) (mark $X) }} (thing $First) (unmark $First)
    (exhaust) {{ *(thing $Y) (accumulate $N) *(flag $N of $Y) (into $Sum) $Sum }}
(mark $X) {each("(now) ($X is f{n})", flags, " ")}
(unmark $X) {each("(now) ~($X is f{n})", flags[::2], " ")}
{each("(flag {n} of $X) ($X is f{n})", flags)}
"""
    assert output(tmp_path, text, level) == " ".join(map(str, [sum(flags[1::2]), *[sum(flags)] * 4]))


@both_levels
def test_more_sets_of_objects_than_attributes(tmp_path, level):
    sets = {number: range(number % 7, 24, 1 + number % 5) for number in range(70)}
    facts = "\n".join(f"(set{number} #o{member})" for number, members in sets.items() for member in members)
    text = f"""{each("(thing #o{n})", range(24))}
{facts}
{each("(set {n} has $X) (set{n} $X)", sets)}
(program entry point) (exhaust) {{ *($X is one of [5 [] {each("#o{n}", range(24), " ")}])
    (accumulate $N) *(set $N has $X) (into $Sum) $Sum }}
"""
    sums = [sum(number for number, members in sets.items() if thing in members) for thing in range(24)]
    assert output(tmp_path, text, level) == " ".join(map(str, [0, 0, *sums]))


@both_levels
def test_more_variables_than_globals(tmp_path, level):
    many = range(300)
    text = f"""{each("(global variable (v{n} {n}))", many)}
(program entry point)
    {each("(v{n} $A{n}) (now) (v{n} [$A{n}]) (now) (f{n})", many[::3], " ")}
    {each("(v{n} $B{n}) (if) (f{n}) (then) $B{n} (endif)", many, " ")}
(never) {each("(now) (f{n})", many, " ")}
"""
    assert output(tmp_path, text, level) == each("[{n}]", many[::3], " ")


@both_levels
def test_more_live_variables_than_locals(tmp_path, level):
    many = range(40)
    text = f"""(program entry point) (exhaust) {{ *(wide 0 $Sum) $Sum }} (again 300)
(again 0)
(again $N) (wide $N $) ($N minus 1 into $M) (again $M)
(wide $V0 $Sum)
    {each("($V{n} plus 1 into $V{m})", many, " ")}
    *($S0 is one of [0 1])
    {each("($S{n} plus $V{m} into $S{m})", many, " ")}
    ($Sum = $S40)
"""
    assert output(tmp_path, text, level) == "820 821"


@both_levels
def test_twelve_arguments_in_and_out(tmp_path, level):
    ins, outs = each("$I{n}", range(12), " "), each("$O{n}", range(12), " ")
    text = f"""(program entry point) (exhaust) {{ *(give {outs}) (show {outs}) (show {outs}) }}
(give {each("{n}", range(12), " ")})
(give {each("{m}", range(12), " ")}) (random from 1 to 1 into 1)
(show {ins}) {ins}
"""
    first, second = each("{n}", range(12), " "), each("{m}", range(12), " ")
    assert output(tmp_path, text, level) == " ".join([first, first, second, second])


@both_levels
def test_select_with_more_branches_than_a_byte_counts(tmp_path, level):
    text = f"""(program entry point) (say 310)
(say 0)
(say $N) (select) {each("{n}", range(300), " (or) ")} (cycling) ($N minus 1 into $M) (say $M)
"""
    assert output(tmp_path, text, level) == each("{n}", [*range(300), *range(10)], " ")


def test_constant_lists_beyond_addressable_memory(tmp_path):
    rows = range(0, 16000, 80)
    facts = "\n".join(f"(row {start} [{each('{n}', range(start, start + 80), ' ')} {start}])" for start in rows)
    text = f"{facts}\n(program entry point) (exhaust) {{ *($N is one of [80 15920]) (row $N [$ $Second | $]) $Second }}"
    assert output(tmp_path, text) == "81 15921"


def test_one_predicate_longer_than_a_jump_reaches(tmp_path):
    rules = "\n".join(f"(tell {n}) (wanted) {n * 7919:x} is the {n * 104729:o} of {n * 31337:x}." for n in range(2500))
    text = f"""{rules}
(tell $) none
(program entry point) (tell 3) (now) (wanted) (exhaust) {{ *($N is one of [0 2499 2500]) (tell $N) }}
"""
    last = f"{2499 * 7919:x} is the {2499 * 104729:o} of {2499 * 31337:x}."
    assert output(tmp_path, text) == f"none 0 is the 0 of 0. {last} none"


def test_heap_beyond_dialogcs_largest(tmp_path):
    text = """(program entry point) (build 7000 [] $List) (accumulate 1) *($ is one of $List) (into $N) $N
(build 0 $List $List)
(build $N $Rest $List) ($N minus 1 into $M) (build $M [$N | $Rest] $List)
"""
    assert output(tmp_path, text, "-H 14500") == "7000"


def test_heap_that_words_cannot_reach_is_refused(tmp_path):
    source = tmp_path / "story.dg"
    source.write_text("(library version)\n(program entry point) (get input $Words) $Words\n")
    report = Report()
    assert build([source], Options(heap=16383), report) is None
    assert "the heap (-H) is too large" in report.diagnostics[-1].message


@both_levels
def test_word_maps_and_object_names_beyond_addressable_memory(tmp_path, level):
    """The heaps leave room for the objects and the dictionary, but not for tables of names and words as well."""
    many = range(600)
    names = "\n".join(f"(name #the-thing-numbered-{n}) one{n} pair{n // 2} row{n // 13} any" for n in many)
    text = f"""{names}
(name #anything) (global $Word) $Word
(global variable (global @pair7))
(program entry point) *(repeat forever) (get input $Words)
    (collect $X) (determine object $X) *(object $X) (from words) (name $X) (matching all of $Words) (into $Found)
    $Found (line) (fail)
"""

    def things(numbers, *others):
        return f"[{' '.join([*(f'#the-thing-numbered-{n}' for n in numbers), *others])}]"

    answers = {
        "one599": things([599]),
        "pair7": things([14, 15], "#anything"),
        "row2": things(range(26, 39)),
        "any row2 pair19": things([38]),
        "one1 one2": "[]",
        "xyzzy": "[]",
    }
    machine = played(tmp_path, text, f"-H 8000 -A 12000 -L 4000 {level}")
    assert {words: machine.send(words).strip() for words in answers} == answers


SETS = {number: range(300 + 100 * number, 400 + 100 * number, 2) for number in range(40)}


def output_beside_full_heaps(folder, rules, goals):
    """The program uses all three heaps, which leave about 1,400 bytes."""
    text = f"""{rules}
(global variable (kept $))
(program entry point)
    (collect $Y) *($Y is one of [1 2]) (into $List) (now) (kept $List) (kept [1 | $])
    (exhaust) {{ {goals} }}
"""
    return output(folder, text, "-H 8000 -A 16000 -L 8000")


def test_sets_to_test_beyond_addressable_memory(tmp_path):
    rules = "\n".join(f"(set {n} {member})" for n, members in SETS.items() for member in members)
    goals = "*($N is one of [0 39]) *($X is one of [302 303 4298]) (set $N $X) $X"
    assert output_beside_full_heaps(tmp_path, rules, goals) == "302 4298"


def test_sets_to_go_through_beyond_addressable_memory(tmp_path):
    rules = "\n".join(f"(member {each('{n}', members, '/')})" for members in SETS.values())
    goals = "*(member $X) $X"
    assert output_beside_full_heaps(tmp_path, rules, goals) == each("{n}", range(300, 4300, 2), " ")


def test_keys_to_bind_in_turn_beyond_addressable_memory(tmp_path):
    rules = each("(member {n}) (random from 1 to 1 into 1)", range(300, 1100))
    goals = "*($X is one of [7 302 $]) *(member $X) $X"
    assert output_beside_full_heaps(tmp_path, rules, goals) == each("{n}", [302, *range(300, 1100)], " ")
