"""How styles, colours and the status bar look. With DIALOG_HOME set, dialogc's stories must look the same."""

import pytest

from tests.conformance.building import DIALOG_HOME, as_written, built_from_text, by_dialogc, story_with
from tests.conformance.screens import ERASED, Showing

CLASSES = r"""
(style class @bold)	font-weight: bold;
(style class @slant)	font-style: oblique;
(style class @upright)	font-style: normal; font-weight: inherit;
(style class @code)	font-family: Courier, monospace;
(style class @prose)	font-family: serif;
(style class @inverse)	TEXT-DECORATION: Reverse;
(style class @nothing)	border: 1px solid; margin-top: 1.5em;
(style class @fallback)	font-style: italic; font-style: normal !important; margin-top: 1em; margin-top: 5vh;
(style class @hidden)	display: none;
(style class @red)	color: red;
(style class @sea)	color: white; background-color: \#0000ff;
(style class @gold)	color: \#ffff00; background-color: black;
(style class @initial)	color: initial; background-color: initial;
(style class @one)	height: 1em;
(style class @two)	height: 2em;
(style class @tenth)	height: 10%;
(style class @plain)	text-decoration: none;
(style class @left)	float: left; width: 4ch;
(style class @right)	float: right; width: 50%;
(style class @low)	float: right; width: 3ch; margin-top: 1em;
"""
WIDTH = 12
TEXTS = {
    "a (span @bold) { b (span @slant) c d }, e": "a <bold:b ><bold italic:c><bold: d>, e",
    "(span @slant) { a (span @upright) b }": "<italic:a >b",
    "(span @code) { a (span @prose) b } (span @inverse) c": "<fixed:a >b <reverse:c>",
    "a (bold) b (italic) c (roman) d (reverse) e (unstyle) (fixed pitch) f (roman)": (
        "a <bold:b ><bold italic:c> d <reverse:e> <fixed:f>"
    ),
    "(span @slant) { a (roman) b (unstyle) c }": "<italic:a> b<italic: c>",
    "(bold) a (span @nothing) b (italic) c (div @nothing) d": "<bold:a >b <italic:c\n>d",
    "a (div @fallback) b": "a\n\n<italic:b>",
    "{ (span @bold) { a (fail) } (or) b } (stoppable) (span @slant) { c (stop) } d": "<bold:a> b <italic:c> d",
    "a (div @hidden) { b (div @bold) c } d": "a d",
    "(div @slant) { a (progress bar 1 of 3) b }": "<italic:a\n><fixed:[===      ]\n><italic:b>",
    "(progress bar 1 of 3)": "<fixed:[===      ]\n>",
}
COLOURED_TEXTS = {
    "(span @red) { a (span @bold) b } c": "<red:a ><bold red:b> c",
    "(span @sea) { a (span @red) b (span @initial) c }": "<white on #0000ff:a ><red on #0000ff:b><white on #0000ff: >c",
    "(span @gold) a": "<#ffff00 on black:a>",
    "(body style @sea) (clear) a (span @red) b (reset body style) c": (
        f"<on #0000ff:{ERASED}><white on #0000ff:a ><red on #0000ff:b> c"
    ),
    "(div @nothing) { (body style @bold) a } b": "<bold:a>\nb",
}
BARS = {
    "(status bar @one) { Hall }": ["<reverse:Hall        >"],
    "(status bar @plain) { a (span @bold) b (italic) c }": ["a <bold:b> c       "],
    "(status bar @two) { a (line) b }": ["<reverse:a           >", "<reverse:b           >"],
    "(status bar @tenth) { a (par) b }": ["<reverse:a           >", "<reverse:b           >"],
    "(status bar @two with height 0) a": ["<reverse:a           >"],
    "(status bar @one with height 2) { (div @low) a }": ["<reverse:            >", "<reverse:         a  >"],
    "(status bar @one) { (div @right) { (div @right) c b } (div @left) a d }": ["<reverse:a   d b  c  >"],
    "(status bar @one) { (div @right) (progress bar 1 of 2) }": ["<reverse:      [==  ]>"],
    "(status bar @two) (two lines)": ["<reverse:a           >", "<reverse:b           >"],
    "(status bar @one) a (clear status bar)": [" " * WIDTH],
    "(status bar @one) a (inline status bar @one) b": ["<reverse:a           >"],
    "(status bar @one) a (clear all)": [],
    "(status bar @one) { a (span @plain) (reset body style) b }": ["<reverse:a b         >"],
}
COMPILERS = ["dgz", "dgz -O0", "evaluator", *(["dialogc"] if DIALOG_HOME else [])]


def shown(folder, compiler, bodies, script=(), width=WIDTH):
    """Runs each body in turn, with a key press after it."""
    rules = [f"(step {number}) {body} (line) (get key $)" for number, body in enumerate(bodies)]
    steps = " ".join(f"(step {number})" for number in range(len(bodies)))
    text = "\n".join([CLASSES, *rules, "(two lines) a (line) b", f"(program entry point) {steps}"])
    build = built_from_text(folder, text, "-O0" if "-O0" in compiler else "")
    story = story_with(build)
    if compiler == "dialogc":
        story = by_dialogc(folder / "story.dg", folder)
    elif compiler == "evaluator":
        story = as_written(folder / "story.dg", build.options)
    return Showing(story, script or ["|"] * len(bodies), width)


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("cases", [TEXTS, TEXTS | COLOURED_TEXTS], ids=["without colours", "with colours"])
def test_styles_in_the_main_text(compiler, cases, tmp_path):
    if compiler == "dialogc":  # it loses the style after a progress bar
        cases = {body: text for body, text in cases.items() if "(progress bar 1 of 3) b }" not in body}
    *parts, _ = shown(tmp_path, compiler, cases).main.removeprefix(ERASED).split("|\n")
    assert dict(zip(cases, (part.removesuffix("\n") for part in parts), strict=True)) == cases


@pytest.mark.parametrize("compiler", COMPILERS)
def test_status_bars(compiler, tmp_path):
    assert dict(zip(BARS, shown(tmp_path, compiler, BARS).bars, strict=False)) == BARS


@pytest.mark.parametrize("width", [40, 80, 81, 160, 255])
def test_bars_fill_a_screen_of_any_width(width, tmp_path):
    showing = shown(tmp_path, "dgz", ["(status bar @two) (progress bar 1 of 2)"], width=width)
    filled = (width - 2) // 2
    assert showing.bars[0] == [f"<reverse:[{'=' * filled:{width - 2}}]>", f"<reverse:{' ' * width}>"]


@pytest.mark.parametrize("compiler", COMPILERS)
def test_the_transcript_has_hidden_text_but_no_status_bars(compiler, tmp_path):
    body = "a (transcript on) b (div @hidden) c (status bar @one) d (inline status bar @one) e"
    body += " (if) (transcript active) (then) f (endif) (line) (transcript off) g"
    assert shown(tmp_path, compiler, [body]).transcript_file.split() == ["b", "c", "f"]


@pytest.mark.parametrize("compiler", ["dgz", "evaluator"])
def test_the_transcript_has_a_line_that_is_typed_in_an_inline_status_bar(compiler, tmp_path):
    body = "(transcript on) (inline status bar @one) (get input $)"
    assert shown(tmp_path, compiler, [body], ["typed", "|"]).transcript_file.split() == ["typed"]


@pytest.mark.parametrize("compiler", ["dgz", "dgz -O0", "evaluator"])
@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("(collect words) (div @slant) { a (italic) (par) } (into $W) $W", "[a]"),
        ("{ (link) { a (fail) } (or) (div @bold) b }", "a\n<bold:b>"),
        ("(span @bold) (div @hidden) a\n(error $Code entry point) Error $Code", "Error 7"),
        ("a (div @hidden) { (body style @bold) b } c", "a \nc"),
        ("(span @nothing) { a (div @hidden) b }\n(error $Code entry point) Error $Code", "a Error 7"),
        ("(span @nothing) { a (status bar @hidden) b }\n(error $Code entry point) Error $Code", "a Error 7"),
    ],
)
def test_areas_leave_nothing_behind_where_those_of_dialogc_do(compiler, body, text, tmp_path):
    assert shown(tmp_path, compiler, [body]).main.startswith(f"{ERASED}{text}\n")
