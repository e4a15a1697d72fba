import gc

import pytest

from dgz.evaluate import events
from dgz.evaluate.host import Host
from dgz.evaluate.machine import Machine
from dgz.evaluate.observer import Observer
from dgz.evaluate.values import elements
from dgz.options import Options
from dgz.program.model import Text
from dgzvm import Files
from tests.compiler.evaluate.running import Game, load

LOOP = "(program entry point) *(repeat forever) (get input $Words) (obey $Words) (fail)\n"


class Recorder(Host):
    def __init__(self):
        super().__init__(Options())
        self.events = []

    def show(self, event):
        self.events.append(event)

    def holds(self, name):
        return True

    def measure(self, name):
        return None


@pytest.mark.parametrize(
    "step",
    [
        "(count $Next)",
        "*(count $Next)",
        "(if) ($Next > 0) (then) (count $Next) (else) (count 0) (endif)",
        "{ ($Next = @never) (or) (count $Next) }",
    ],
)
def test_a_tail_call_takes_no_room(step):
    text = f"(program entry point) (count 9000) done\n(count 0) (just)\n(count $N) ($N minus 1 into $Next) {step}"
    game = Game(text, most_alive=50)
    assert (game.run().reason, game.shown()) == ("ended", "done")


def test_recursion_and_lists_can_be_deeper_than_the_stack_of_python():
    depth = 5000
    game = Game(f"""\
(program entry point) (nest {depth} $A) (nest {depth} $B) ($A = $B) (collect $A) (into [$C]) (fully bound $C) done
(nest 0 [])
(nest $N $Nest) ($N minus 1 into $Less) (nest $Less $Inner) ($Nest = [$Inner])
""")
    assert (game.run().reason, game.shown()) == ("ended", "done")


def test_endless_recursion_stops_with_a_backtrace_and_then_goes_to_the_error_entry():
    text = "(program entry point) (dig 7) out\n(dig $Where)\n\t(dig $Where) back\n(error $Code entry point) error $Code"
    game = Game(text, most_alive=1000)
    pause = game.machine.run()
    assert (pause.reason, pause.code) == ("error", 1)
    places = list(pause.place.backtrace())
    assert (places[1].predicate, places[1].span.line, places[1].variables()) == ("dig $", 3, {"Where": 7})
    assert [place.predicate for place in places[-2:]] == ["program entry point", ""]
    assert (game.machine.run().reason, game.shown()) == ("ended", "error 1")


@pytest.mark.parametrize(
    "goal",
    ["([$A 1] = [$B 2])", "(2 is one of $Ring)", "$Ring", "(fully bound $A)", "(append $Ring [] $)", "(now) (v $A)"],
)
def test_a_list_that_contains_itself_is_an_error(goal):
    text = f"(global variable (v $))\n(program entry point) ($A = [$A]) ($B = [$B]) ($Ring = [1 | $Ring]) {goal}"
    pause = Game(text).machine.run()
    assert (pause.reason, pause.code) == ("error", 1)


def test_a_comparison_that_fails_counts_its_work():
    ones = " 1" * 500
    machine = Game(f"(program entry point) ([{ones} 1] = [{ones} 2])").machine
    machine.run()
    assert machine.steps > 500


def test_events_have_their_lines_and_areas_close_when_they_fail():
    host = Recorder()
    text = "(style class @box) width: 1em;\n(program entry point)\n\tHello\n\t(div @box) {\n\t\t(par) (fail)\n\t}"
    Machine(load(text), host).run()
    assert [(type(event), event.span.line) for event in host.events[:-1]] == [
        (events.Text, 3),
        (events.Open, 4),
        (events.Command, 5),
        (events.Close, 4),
    ]


def test_a_link_has_its_destination_and_a_log_is_shown():
    host = Recorder()
    Machine(load("(program entry point) ($Way = @up) (link [go $Way]) there (log) noted"), host).run()
    link, log = [event for event in host.events if type(event) is events.Open]
    assert (elements(link.argument)[0], log.area.kind) == (["go", "up"], "log")


def test_a_query_at_a_breakpoint_changes_the_state_and_the_program_goes_on():
    game = Game("""\
(global variable (score 0))
(program entry point) ($X = 5) (breakpoint) (score $Score) $X $Score
(asked) *($N is one of [1 2]) (now) (score $N)
""")
    machine = game.machine
    pause = machine.run()
    assert (pause.reason, pause.place.variables()["X"]) == ("breakpoint", 5)
    suspended = machine.suspend()
    machine.ask(game.rule("asked"))
    assert [machine.run().place.variables() for _ in range(2)] == [{"N": 1}, {"N": 2}]
    assert machine.run().reason == "no solution"
    machine.resume(suspended)
    assert (machine.run().reason, game.shown()) == ("ended", "5 2")


def test_a_loop_can_be_interrupted():
    machine = Game("(program entry point) *(repeat forever) (fail)").machine
    assert machine.run(500).reason == "out of steps"
    machine.interrupt()
    assert machine.run().reason == "interrupted"
    assert machine.run(500).reason == "out of steps"


def test_an_observer_sees_queries_rules_failures_and_changes():
    seen = []

    class Watcher(Observer):
        def query(self, place):
            seen.append(f"query {place.span.line}")

        def enter(self, place):
            seen.append(f"enter {place.predicate}")

        def found(self, place):
            seen.append(f"found {place.span.line}")

        def failed(self, place):
            seen.append(f"failed {place.span.line}")

        def changed(self, place, name, owner, old, new):
            seen.append(f"{name}: {old} to {new}")

    game = Game("(global variable (n 1))\n(program entry point)\n\t(try)\n(try) (1 > 2)\n(try) (now) (n 2)")
    game.machine.observe(Watcher())
    game.run()
    assert seen[2:-1] == ["query 3", "enter try", "query 4", "failed 4", "enter try", "n $: 1 to 2", "found 3"]


def test_a_reload_keeps_what_play_has_changed_and_takes_the_other_initial_values():
    rules = """\
(obey [take]) (now) (#key has parent #me) (now) (size #key 9)
(obey [look]) (exhaust) { *($X has parent $Y) $X $Y } (exhaust) { *(size $Z $N) $Z $N }
"""
    game = Game(f"{LOOP}{rules}(#key has parent #box)\n(size #key 1)\n(size #box 2)")
    game.turn("take")
    game.machine.load(
        load(f"(#cat has parent #box)\n{LOOP}{rules}(#key has parent #cat)\n(size #key 3)\n(size #box 4)")
    )
    assert game.turn("look") == "#cat #box #key #me #box 4 #key 9"


def test_undo_goes_back_across_reloads_but_keeps_only_the_rules_that_were_running():
    def source(edition):
        return f"""\
{LOOP}(obey [go]) (save undo $Back) $Back in {edition}, (marker)
(obey [undo]) (undo)
(marker) marker{edition}
"""

    game = Game(source(0))
    for edition in range(1, 5):
        game.turn("go")
        game.machine.load(load(source(edition)))
    gc.collect()
    markers = [each for each in gc.get_objects() if type(each) is Text and each.text.startswith("marker")]
    assert [each.text for each in markers] == ["marker4"]
    assert game.turn("undo") == "1 in 3, marker4"


def test_a_select_keeps_its_place_when_other_rules_are_edited():
    rule = "(obey [go]) (select) one (or) two (or) three (stopping)\n"
    game = Game(LOOP + rule)
    assert game.turn("go") == "one"
    game.machine.load(load(f"{LOOP}(obey [new]) (select) a (or) b (cycling)\n{rule}"))
    assert [game.turn("go"), game.turn("new")] == ["two", "a"]


def test_a_stored_closure_stays_the_same_when_others_are_added_and_follows_its_own_edits():
    def source(first, kept):
        return f"""\
{LOOP}(global variable (hook $))
(global variable (computed $))
(obey [first]) {first}
(obey [keep]) (now) (hook {{ {kept} }})
(obey [call]) (hook $Hook) (query $Hook) (computed $Other) (query $Other)
(computed $Closure) ($Closure = {{ computed }})
"""

    game = Game(source("", "kept"))
    game.turn("keep")
    game.machine.load(load(source("(query { one }) (query { two })", "kept")))
    assert [game.turn("call"), game.turn("first")] == ["kept computed", "one two"]
    game.machine.load(load(source("(query { one }) (query { two })", "edited")))
    assert game.turn("call") == "edited computed"


class Drawer(Files):
    saved, complaint = None, ""

    def read(self, kind, name="", ask=True):
        return self.saved

    def write(self, kind, data, name="", ask=True):
        self.saved = data
        return True

    def complain(self, message):
        self.complaint = message


SAVING = f"""\
{LOOP}(global variable (kept []))
(obey [save | $Rest]) (now) (kept $Rest) *($N is one of [1 2]) (save $Back) ($Back = 1) (kept $Kept) $N $Kept
(obey [restore]) (restore) refused
"""


def test_a_save_can_be_restored_by_another_machine():
    drawer = Drawer()
    Game(SAVING, files=drawer).turn("save this")
    assert Game(SAVING, files=drawer).turn("restore") == "2 [this+]"


@pytest.mark.parametrize(
    ("text", "spoil", "complaint"),
    [
        (SAVING, lambda data: data[:-9], "damaged"),
        (SAVING, lambda data: b"FORM", "not saved by"),
        (SAVING.replace("(save $Back)", "(line) (save $Back)"), bytes, "another version"),
    ],
)
def test_a_save_that_does_not_suit_is_refused(text, spoil, complaint):
    drawer = Drawer()
    Game(SAVING, files=drawer).turn("save")
    drawer.saved = spoil(drawer.saved)
    assert Game(text, files=drawer).turn("restore") == "refused"
    assert complaint in drawer.complaint
