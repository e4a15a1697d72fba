"""`dgz debug` through pipes. The transcripts of dgdebug's own features are what dgdebug prints for these programs."""

import io
from pathlib import Path

import pytest

from dgz.cli.main import dgzdebug
from dgz.options import Options
from dgz.workbench.debugger.scripted import Scripted
from dgz.workbench.debugger.settings import Settings
from dgz.workbench.debugger.workspace import Workspace

GAME = """
#box
#ball
(* has parent #box)
#bat
(* has parent #box)
(global variable (count 0))
(program entry point)
    *(repeat forever)
    (stoppable) { > (get input $Words) (obey $Words) (line) }
    (fail)
(obey [undo]) (undo)
(obey $) (save undo 1) Undone.
(obey [count]) (count $N) ($N plus 1 into $M) (now) (count $M) Counted $M.
(obey [drop]) (now) ~(#ball has parent $) (now) (#ball is lost) Dropped.
(obey [pause]) Before. (breakpoint) After.
(obey [roll]) (random from 1 to 1000 into $N) Rolled $N.
(obey [key]) (get key $Key) Got $Key.
(obey $Words) You said $Words.
"""
SUSPENDED = (
    "Program execution suspended.\n"
    "You can enter debugging commands such as @help, arbitrary queries such as\n"
    "(trace off) or (stop), as well as (now)-statements. To resume execution, enter\n"
    "a blank line.\n"
)


@pytest.fixture(autouse=True)
def no_terminal_size(monkeypatch):
    monkeypatch.delenv("COLUMNS", raising=False)
    monkeypatch.delenv("LINES", raising=False)


@pytest.fixture
def play(dgz, source):
    """Gives what follows the first prompt, up to the last."""

    def run(*lines, flags=""):
        source(GAME)
        outcome = dgz(f"debug a.dg {flags}", keys="".join(line + "\n" for line in lines))
        assert outcome.status == 0
        return outcome.out.removesuffix("> \n")

    return run


@pytest.fixture
def show(dgz, source):
    def run(body, flags="", rules=""):
        source(f"(program entry point) {body}\n{rules}")
        return dgz(f"debug -u a.dg {flags}").out

    return run


def test_text_is_wrapped_at_spaces_and_hyphens(show):
    text = "A well-known, over-long sentence (line) \\(tight\\) (space 3) x (nbsp) y (par) (uppercase) end"
    assert show(text, "-w 16") == "A well-known,\nover-long\nsentence\n(tight)   x y\n\nEnd "


def test_links_are_marked_unless_turned_off(show):
    text = "Go (link) north or (link [open door]) in (if) (interpreter supports links) (then) ! (endif)"
    assert show(text) == "Go <north> or <[open door] in>! "
    assert show(text, "-L") == "Go north or in "


def test_the_status_bar_is_hidden_and_a_log_is_shown(show):
    text = "a (status bar @bar) b c (log) d e (inline status bar @bar) f g"
    assert show(text, rules="(style class @bar)") == "a\nc\nd\ne\nf\ng "


def test_styles_have_the_codes_that_a_skein_holds(show):
    shown = show("a (span @loud) b (italic) c", "-f ansi", "(style class @loud) font-weight: bold; color: red;")
    assert shown == "a \x1b[0m\x1b[1m\x1b[38;2;223;32;80mb\x1b[0m\x1b[4m c "


def test_lines_are_tagged(play):
    assert play("hi", "key", "x", flags="-T") == (
        "  > \n> hi\n  You said [hi].\n  > \n> key\n  \n) Got x.\n  > \n> \n  You said [].\n  > \n> \n  "
    )


def test_a_seed_gives_the_numbers_of_dgdebug(play):
    assert play("roll", "roll", flags="-s 1234") == "> roll\nRolled 357.\n> roll\nRolled 134.\n"


@pytest.mark.parametrize(("body", "status"), [("(quit 13)", 13), ("(quit)", 0), ("(fail)", 0), ("(quit 257)", 1)])
def test_the_exit_status_is_that_of_quit(dgz, source, body, status):
    source(f"(program entry point) {body}")
    assert dgz("-u a.dg", entry=dgzdebug).status == status


def test_a_mistake_at_the_start_is_reported(dgz, source):
    source("(program entry point) (unclosed")
    status, out, err = dgz("debug a.dg")
    assert (status, out) == (1, "")
    assert "a.dg:1:23: error" in err


def test_common_warnings_are_in_the_transcript_as_with_dgdebug(show):
    assert show("Hi (missing $Lone)", "-w -1").splitlines()[:2] == [
        "Warning: a.dg, line 1: Possible typo: A query is made to '(missing $)', but there is no matching rule or "
        "interface definition.",
        "Warning: a.dg, line 1: Possible typo: Local variable $Lone only appears once.",
    ]


def test_queries_show_each_solution_and_can_change_the_state(play):
    assert play("*($ has parent #box)", "(now) (count 7)", "(count $N) ($N < 3)", "count") == (
        "> *($ has parent #box)\nQuery succeeded: (#ball has parent #box)\nQuery succeeded: (#bat has parent #box)\n"
        "> (now) (count 7)\n> (count $N) ($N < 3)\nQuery succeeded: (count 7)\n> count\nCounted 8.\n"
    )


def test_a_query_runs_inside_the_game(play):
    assert play("(stop)", "(get input $)", "zork 5", "count", "(undo)", "count") == (
        "> (stop)\n> (get input $)\nzork 5\nQuery succeeded: (get input [zork+ 5])\n"
        "> count\nCounted 1.\n> (undo)\nUndone.\n> count\nCounted 1.\n"
    )


def test_a_statement_at_the_prompt_shows_what_it_collects(play):
    assert "Query succeeded: (into [#ball #bat])\n" in play("(collect $X) *($X has parent #box) (into $)")


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("(now) (obey #box)", "Error: Cannot modify non-dynamic predicate."),
        ("(query {hello})", "Error: Closures cannot be defined interactively."),
        ("(count $) words", "Error: Only queries, multi-queries"),
        ("(#bull has parent $)", "Error: There is no object #bull."),
        ("(count", "Error: This `(` is never closed"),
        ("@re", "Ambiguous debugging command."),
        ("@nonsense", "Unknown debugging command."),
        ("@restore missing.txt", 'Error: "missing.txt": No such file'),
        ("@save a.dg", 'Error: "a.dg": That is one of the source files'),
    ],
)
def test_a_bad_line_is_refused_and_the_game_goes_on(play, line, answer):
    shown = play(line, "count")
    assert shown.startswith(f"> {line}\n{answer}")
    assert shown.endswith("> count\nCounted 1.\n")


def test_the_tree_and_the_dynamic_state(play):
    assert [line.rstrip() for line in play("drop", "@tree", "@dyn").splitlines()[2:]] == [
        "> @tree",
        "OBJECT TREE",
        "      #box",
        "            #bat",
        "      #ball",
        "> @dyn",
        "GLOBAL FLAGS",
        "",
        "PER-OBJECT FLAGS",
        "        ($ is lost)",
        "                #ball",
        "",
        "GLOBAL VARIABLES",
        f"        {'(count $)':40}0",
        "",
        "PER-OBJECT VARIABLES",
        "        ($ has parent $)",
        f"                {'#bat':32}#box",
    ]


def test_a_breakpoint_suspends_until_a_blank_line(play):
    assert play("pause", "(count $)", "look", "") == (
        f"> pause\nBefore.\nNote: a.dg, line 15: Query made to (breakpoint)\n{SUSPENDED}"
        "suspended> (count $)\nQuery succeeded: (count 0)\n"
        "suspended> look\nError: The program is not currently waiting for a line of input.\nsuspended> \nAfter.\n"
    )


def test_a_trace_has_depths_and_places(show):
    rules = "(step @a/@b) ~(number @a) (now) (done) (last)\n(last) (unused)\n(last) (done)\n(unused) (fail)"
    assert show("(trace on) (step @b) (trace off) (step @a)", "-N", rules).splitlines() == [
        "| 1 FOUND (trace on) a.dg:1",
        "| 1 QUERY (step @b) a.dg:1",
        "| 2 ENTER (step @b) a.dg:2",
        "| 2 NOW (done) a.dg:2",
        "| 2 QUERY (last) a.dg:2",
        "| 3 ENTER (last) a.dg:4",
        "| 3 QUERY (done) a.dg:4",
        "| 3 FOUND (done) a.dg:4",
        "| 2 FOUND (last) a.dg:2",
        "| 1 FOUND (step @b) a.dg:1",
        "| 1 QUERY (trace off) a.dg:1",
    ]


def test_again_and_replay_follow_the_path_that_undo_has_left(play):
    assert play("count", "hi", "undo", "count", "@g", "@replay").split("> @g\n")[1] == (
        "Undone.\n> count\nCounted 2.\n> @replay\n> count\nCounted 1.\n> count\nCounted 2.\n"
    )


def test_again_works_in_a_program_without_undo(dgz, source):
    source(GAME.replace("(save undo 1)", "(fail)"))
    assert dgz("debug a.dg", keys="count\n@again\n").out == "> count\nCounted 1.\n> @again\n> count\nCounted 1.\n> \n"


def test_inputs_are_saved_and_restored(play):
    play("count", "(count $)", "@save", "path.txt")
    assert Path("path.txt").read_text() == "count\n"
    assert play("@restore", "path.txt", "count").endswith("> count\nCounted 1.\n> count\nCounted 2.\n")
    assert play("count", flags="--from path.txt") == "> count\nCounted 1.\n> count\nCounted 2.\n"


def test_a_game_becomes_a_test(dgz, play):
    play("(count $)", "(now) (count 40)", "count", "@save tests/forty.in")
    assert Path("tests/forty.in").read_text() == "(now) (count 40)\ncount\n"
    assert "Counted 41." in Path("tests/forty.gold").read_text()
    assert dgz("test a.dg").status == 0


def test_a_run_time_error_is_recovered_from_and_its_backtrace_kept_out_of_the_transcript(dgz, source):
    source(
        "(program entry point) (put 3) \n(put $N) (now) (#box has parent $N)\n(error $N entry point) Error $N.\n#box"
    )
    _, out, err = dgz("debug -u a.dg")
    assert out == (
        "Error: Attempting to set the parent of #box to a non-object.\n"
        "Restarting program from: (error 5 entry point)\nError 5. "
    )
    assert "at (now) (#box has parent 3)\n  in (put 3)  a.dg:2\n       $N = 3\n  in (program entry point)" in err


@pytest.mark.parametrize("body", ["(spin $N) x", "(spin $N)", "($N minus 1 into $M) (spin $M) (or) (spin 9)"])
def test_an_endless_recursion_ends(show, body):
    shown = show("(spin 9)", rules=f"(spin $N) {body}\n(error $N entry point) Error $N.")
    assert shown.endswith("Error 1. ")


def test_a_long_loop_of_tail_calls_is_not_taken_for_an_endless_one(show):
    rules = "(loop 0 0) (just)\n(loop $A 0) (just) ($A minus 1 into $B) (loop $B 9000)\n"
    rules += "(loop $A $B) ($B minus 1 into $C) (loop $A $C)"
    assert show("(loop 15 0) Done.", rules=rules) == "Done. "


def test_a_terminated_program_can_be_queried_and_restarted(dgz, source):
    source("(program entry point) Hello.")
    out = dgz("debug a.dg", keys="(1 plus 2 into $)\n(restart)\n").out
    assert out.startswith("Hello. \nProgram terminated.\n")
    assert "suspended> (1 plus 2 into $)\nQuery succeeded: (1 plus 2 into 3)\nsuspended> (restart)\nHello. \n" in out


def test_a_project_needs_no_file_names(dgz, monkeypatch):
    dgz("new cellar")
    monkeypatch.chdir("cellar")
    assert "You have the brass key." in dgz("debug", keys="take key\n").out


def test_like_z8_gives_the_transcript_of_the_compiled_story(dgz, source):
    rules = "(obey [store]) (save $Again) Saved $Again.\n(obey [fetch]) (restore)\n(obey [long]) @extraordinarily\n"
    rules += "(obey [bad]) (now) (count $)\n(obey [date]) (serial number) (log) Unseen.\n"
    source(GAME.replace("(obey [key])", rules + "(obey [key])") + "(error $N entry point) Error $N.")
    keys = "roll\nlong\ndate\nkey\nyes\nstore\ngame\ncount\nfetch\n\ncount\nundo\n(hello there)\n@\npause\nbad\n"
    dgz("build a.dg --override-serial 2020-02-03")
    compiled = dgz("run a.z8 --seed 7", keys=keys).out
    Path("game.qzl").unlink()
    assert "Saved 1." in compiled and "200203" in compiled
    assert "Error 4." in compiled
    assert dgz("debug a.dg --like z8 --seed 7 --override-serial 2020-02-03", keys=keys).out == compiled
    assert "Query succeeded: (count 1)\n> " in dgz("debug a.dg --like z8", keys="count\n(count $)\n").out


def test_a_key_is_taken_without_waiting_for_a_line_break(monkeypatch):
    from dgz.cli.debugging.piped_input import PipedInput

    class Tool(io.RawIOBase):
        sent = [b"\xc3", b"\xa9"]

        def read1(self, size):
            return self.sent.pop(0)

    monkeypatch.setattr("sys.stdin", type("Stdin", (), {"buffer": Tool()}))
    assert PipedInput().key() == "é"


class TestEdits:
    @pytest.fixture
    def game(self, source):
        source(GAME)
        workspace = Workspace([Path("a.dg")], Options())
        assert workspace.load()
        game = Scripted(workspace, Settings(seed=1))
        game.start()
        return game

    def test_play_keeps_what_it_has_changed_and_the_rest_follows_the_source(self, game, source):
        game.send("count")
        game.send("drop")
        source(GAME.replace("Counted", "Now at").replace("(count 0)", "(count 50)").replace("#box)", "#bag)") + "#bag")
        merging = "The source code has been modified. Merging changes into the running program.\n"
        assert game.send("count") == merging + "Now at 2.\n> "
        assert game.send("*($ has parent $)") == "Query succeeded: (#bat has parent #bag)\n> "

    def test_a_mistake_holds_the_line_until_it_is_mended(self, game, source):
        game.send("count")
        source(GAME + "(broken")
        assert game.send("count").endswith("recompile> ")
        assert game.send("").endswith("recompile> ")
        source(GAME)
        assert game.send("") == "Counted 2.\n> "

    def test_an_object_that_is_removed_and_put_back_loses_nothing(self, game, source):
        game.send("drop")
        source(GAME.replace("#ball", "#doll"))
        game.send("count")
        source(GAME)
        assert "Query succeeded: (#ball is lost)" in game.send("*($ is lost)")

    def test_a_position_brings_back_the_random_numbers_and_undo(self, game):
        game.send("count")
        position = game.session.position()
        first = [game.send(line) for line in ("roll", "undo", "undo", "count")]
        game.session.go_to(position)
        assert [game.send(line) for line in ("roll", "undo", "undo", "count")] == first
