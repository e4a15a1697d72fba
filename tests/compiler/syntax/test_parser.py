import pytest

from dgz.diagnostics import Report
from dgz.diagnostics.render import render
from dgz.syntax import limits, tree
from dgz.syntax.parser import parse
from dgz.syntax.tree import GLUE, List, Number, Object, Variable, Word


def parsed(text, separators='.,;"()*', **budget):
    report = Report(sources={"f": text})
    return parse("f", text, separators, report, **budget), report


def body(text, **options):
    file, report = parsed("(head) " + text, **options)
    assert report.diagnostics == []
    return file.items[0].body


@pytest.mark.parametrize(
    "text, items",
    [
        ("It's a/b 12 012 99999", ("It's", "a/b", Number(12), "012", "99999")),
        ('"Hi," a.b', ('"', GLUE, "Hi", ",", GLUE, '"', "a", ".", GLUE, "b")),
        ("$A's #b-c, @D! $", (Variable("A"), "'s", Object("b-c"), ",", Word("D!"), Variable(""))),
        (r"\$5 \# \\ \~ 5% \x{e9}t\x{E9} @\n", ("$5", "#", "\\", "~", Number(5), "%", "été", Word("\r"))),
        ("a\xa0b\fc", ("a", "b", "c")),
        ("[a 1 [] | [$T]]", (List((Word("a"), Number(1), List(()), Variable("T"))),)),
    ],
)
def test_words_and_values(text, items):
    assert body(text)[0].items == items


def test_word_separators_are_an_option():
    assert body("a=b,c", separators="=")[0].items == ("a", GLUE, "=", GLUE, "b,c")


def test_queries_span_lines_and_comments():
    (query,) = body("~ (give %% what?\n\t[$A] to \\$ #b)")
    assert (query.name, query.negated, len(query.args)) == ("give $ to \\$ $", True, 2)


def test_compound_statements():
    (either,) = body("(if) a (then) (elseif) b (then) c (endif) (or) (select) d (or) e (cycling) (div @x) { f (g) }")
    (branching,), (select, div) = either.bodies
    assert [either.kind, branching.kind, branching.bodies[2][0].kind] == ["or", "if", "if"]
    assert (select.kind, len(select.bodies), div.args, div.bodies[0][0].kind) == ("cycling", 2, (Word("x"),), "block")


def test_columns_count_the_escapes_as_written():
    assert body(r"\x{263a} (q)")[1].span[1:] == (1, 17, 3)


@pytest.mark.parametrize(
    "marked, words",
    [
        ("(a)\n\t»(if) x (then)\n\t\t(if) y (then) z (endif)\n(b)", "(endif)"),
        ("(a)\n\t(if) x (then)\n\t\t»(if) y (then) z\n\t(endif)", "(endif)"),
        ("(a)\n\t{\n\t\t{\n\t\t\t»{ x\n\t\t}\n\t}", "`}`"),
        ("(a) (if) x (then) y »(then) z (endif) (endif)", "no matching (if)"),
        ("#t\n»name *) x", "left margin"),
        ("(a) »(if) x (endif)", "(then)"),
        ("(a) »(if) x (then) y (endfi)", "did you mean (endif)?"),
        ("(a) (if) (then) (else) »(else) (endif)", "cannot follow"),
        ("(a) »(select) x (or) y", "(stopping)"),
        ("(a) »(collect $X) y", "(into $)"),
        ("(a) »(determine object $X) (matching all of [])", "(from words)"),
        ("(a)\n\t»(b c\n\t(d)", "`)`"),
        ("(a) smile :-»)", "\\)"),
        ("(a) »(now)", "needs a statement"),
        ("(a) about »~ 5", "\\~"),
        ("(a [1 »| 2 3])", "one value after"),
        ("(a b»/c)", "between two values"),
        ("(a) me»@example.org", "\\@"),
        ("(a) »# 1", "\\#"),
        ("(a) »\\x41", "braces"),
        ("(a) »\\x{d800}", "surrogates"),
        ("(a) x\n»More text\nand more", "indent it"),
        (" »(a) x", "remove the indent"),
        ("(a)\n »@(b) (c)", "left margin"),
        ("»#two words", "alone"),
    ],
)
def test_one_error_at_the_cause(marked, words):
    before = marked[: marked.index("»")].split("\n")
    _, report = parsed(marked.replace("»", ""))
    assert [found.span[1:3] for found in report.diagnostics] == [(len(before), len(before[-1]) + 1)]
    assert words in render(report)


def test_a_mistake_spoils_only_its_clause():
    file, _ = parsed("(a) [ (lost)\n#t\n(b) ok")
    assert [type(item) for item in file.items] == [tree.Mention, tree.Clause]
    assert set(file.damaged) == {"a", "lost"}


@pytest.mark.parametrize(
    "text, words",
    [
        ("{" * (limits.MAX_NESTING + 1), "levels deep"),
        ("(exhaust) " * (limits.MAX_NESTING + 1) + "x", "levels deep"),
        ("(if) (then) " + "(elseif) (then) " * (limits.MAX_ELSEIFS + 1) + "(endif)", "(elseif) branches"),
        ("a " * (limits.MAX_WORDS + 1), "words"),
        ("\n(b) ]" * (limits.MAX_ERRORS + 1), "stopping after"),
    ],
    ids=["brackets", "keywords", "elseifs", "words", "errors"],
)
def test_limits(text, words):
    file, report = parsed("(a) " + text)
    assert not file.complete
    assert words in report.diagnostics[-1].message


def test_the_token_budget():
    assert parsed("(a) (b) (c)", budget=3)[0].complete
    assert not parsed("(a) (b) (c)", budget=2)[0].complete
