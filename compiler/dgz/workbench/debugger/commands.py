"""The commands that begin with @."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Final, NamedTuple

from dgz.program.looks import FIXED_PITCH, ITALIC
from dgz.program.model import Rule
from dgz.workbench.debugger.inputs import Input, is_query
from dgz.workbench.debugger.inspection.backtrace import backtrace_lines
from dgz.workbench.debugger.inspection.state import print_dynamic_state, print_tree
from dgz.workbench.debugger.messages import NOT_WAITING
from dgz.workbench.debugger.output.like_dgdebug import NAME
from dgz.workbench.debugger.output.typesetter import Typesetter
from dgzvm.atomic import write_whole

if TYPE_CHECKING:
    from dgz.workbench.debugger.inspection.recording import Recording
    from dgz.workbench.debugger.session import Session


class Command(NamedTuple):
    """`run` gets the text after the name, and leaves the session waiting for something."""

    run: Callable[[Session, str], None]
    help: str
    argument: str = ""


def matching(prefix: str) -> list[str]:
    return [name for name in COMMANDS if name.startswith(prefix)]


def carry_out(session: Session, line: str) -> None:
    prefix, _, argument = line.partition(" ")
    names = matching(prefix)
    if len(names) == 1 and (COMMANDS[names[0]].argument or not argument.strip()):
        COMMANDS[names[0]].run(session, argument.strip())
        return
    session.out.message(f"{'Ambiguous' if len(names) > 1 else 'Unknown'} debugging command. Type @help for a list.")
    session.wait_again()


def print_lines(out: Typesetter, lines: Iterable[str], heading: str = "") -> None:
    """Each line keeps its indentation, and is not wrapped, so that an editor can find the places in it."""
    with out.inside("message"):
        out.emphasised(heading)
        out.box.wraps = False
        for line in lines:
            out.line()
            if line:
                out.word("  " * bool(heading) + line)
            else:
                out.blank_lines(1)


def _again(session: Session, argument: str) -> None:
    session.pending.clear()
    game = session.game
    undo_states, entries = game.machine.undo_states, game.host.inputs.entries
    if undo_states and game.machine.can_undo:
        position = game.host.input_of(undo_states[-1].output)
        if position < len(entries):
            session.pending.append(entries[position])
            session.undo()
            return
        session.out.report("Error", "Cannot determine what line of input to reproduce.")
    elif game.turn.input and game.turn.input.kind == "line" and entries:  # the program saves nothing for undo
        session.pending.append(game.turn.input)
        game.take_back_turn()
    else:
        session.out.report("Error", "Nothing more to undo.")
    session.wait_again()


def _replay(session: Session, argument: str) -> None:
    _restart_with(session, session.game.host.inputs.of_player())


def _restart_with(session: Session, inputs: Iterable[Input]) -> None:
    session.pending.clear()
    session.pending += inputs
    session.restart()


def _restore(session: Session, name: str) -> None:
    from dgz.workbench.scripts import ScriptError, read_script  # it loads the interpreter

    def read(name: str) -> None:
        try:
            lines = read_script(Path(name).expanduser()) if name else None
        except (OSError, ScriptError, ValueError, RuntimeError) as problem:
            _cannot_use(session, name, problem)
            lines = None
        if lines is None:
            session.wait_again()
            return
        session.out.report("Note", f'Successfully read input from "{name}"')
        session.out.blank_lines(1)
        _restart_with(session, map(Input, lines))

    session.pending.clear()
    if name:
        read(name)
    else:
        session.ask("filename", read)


def _save(session: Session, name: str) -> None:
    is_test = name.endswith(".in")

    def write(name: str) -> None:
        try:
            if name:
                _write_inputs(session, name, is_test)
        except (OSError, ValueError, RuntimeError) as problem:
            _cannot_use(session, name, problem)
        session.wait_again()

    if name:
        write(name)
    else:
        session.ask("filename", write)


def _write_inputs(session: Session, name: str, is_test: bool) -> None:
    path, log = Path(name).expanduser(), session.game.host.inputs
    if path.resolve() in [source.resolve() for source in session.workspace.sources if isinstance(source, Path)]:
        raise OSError("That is one of the source files")
    if is_test:
        path.parent.mkdir(parents=True, exist_ok=True)
    inputs = log.entries if is_test else log.of_player()
    write_whole(path, "".join(entry.as_line + "\n" for entry in inputs).encode())
    session.out.report("Note", f'Successfully wrote input history to "{name}".')
    if is_test:
        print_lines(session.out, session.surroundings.record_test(path))


def _cannot_use(session: Session, name: str, problem: Exception) -> None:
    session.out.report("Error", f'"{name}": {getattr(problem, "strerror", None) or problem}')


def _showing(show: Callable[[Session, str], None]) -> Callable[[Session, str], None]:
    """For a command that leaves the game where it is."""

    def run(session: Session, argument: str) -> None:
        with session.out.inside("message"):
            show(session, argument)
        session.wait_again()

    return run


def _tree(session: Session, argument: str) -> None:
    print_tree(session.out, session.game.machine.world)


def _dynamic(session: Session, argument: str) -> None:
    print_dynamic_state(session.out, session.game.machine.world, session.workspace.checked)


def _paging(height: int) -> Callable[[Session, str], None]:
    def set_height(session: Session, argument: str) -> None:
        session.out.device.height_limit = height
        session.out.measure()

    return set_height


def _backtrace(session: Session, argument: str) -> None:
    lines = backtrace_lines(session.game.pause.place, (lambda span: True) if argument else session.workspace.is_own)
    print_lines(session.out, lines or ["Nothing is running."])


def _why(session: Session, argument: str) -> None:
    from dgz.workbench.debugger.inspection.why import explain_query, explain_turn

    if played := _recorded(session, argument):
        heading, recording, given = played
        if isinstance(given, Rule):
            print_lines(session.out, explain_query(session.game, recording))
        else:
            line = given.text if given and given.kind == "line" else None
            print_lines(
                session.out, list(explain_turn(session.game, recording, line)) or ["No rule did anything."], heading
            )


def _changes(session: Session, argument: str) -> None:
    from dgz.workbench.debugger.inspection.changes import list_changes

    if played := _recorded(session, argument):
        print_lines(session.out, list_changes(played[1], session.workspace.is_own), played[0])


def _recorded(session: Session, argument: str) -> tuple[str, Recording, Input | Rule | None] | None:
    """The last turn; or what a command or a query would do now. It comes with a heading, and with what was played."""
    from dgz.workbench.debugger.inspection.recording import record

    game = session.game
    given: Input | Rule | None
    if not argument:
        start, given, edition = game.turn
        heading = f'"{given.as_line}"' if given else "The opening"
        heading += ":" if edition == session.workspace.edition else ", as it would go since the edit:"
    elif is_query(argument):
        start, given, heading = game.checkpoint(), session.read_query(argument), f"{argument}, if it were asked now:"
        if given is None:
            return None
    elif game.pause.reason == "line":
        start, given, heading = game.checkpoint(), Input(argument), f'"{argument}", if it were typed now:'
    else:
        session.out.report("Error", NOT_WAITING)
        return None
    return heading, record(game, start, given), given


def _where(session: Session, text: str) -> None:
    from dgz.workbench.debugger.inspection.where import find_text

    usage = ["Give some words that were printed, as in: @where You see nothing"]
    print_lines(session.out, find_text(text, session.game.host.printed, session.workspace) if text else usage)


def _warnings(session: Session, argument: str) -> None:
    session.workspace.review()
    if session.workspace.report.diagnostics:
        session.surroundings.show_diagnostics(session.workspace.report, again=True)
    else:
        session.out.words("There are no warnings.")


def _help(session: Session, argument: str) -> None:
    out = session.out
    out.blank_lines(1)
    out.emphasised(NAME)
    for paragraph in _INTRODUCTION:
        for line in paragraph:
            out.line()
            out.words(line)
        out.blank_lines(1)
    out.emphasise(FIXED_PITCH)
    for name, command in COMMANDS.items():
        out.word(f"    @{f'{name} {command.argument}':19}")
        out.words(command.help)
        out.line()
    out.emphasise(0)
    out.blank_lines(1)
    out.words("Any unambiguous prefix will do, such as @rep. For more, see")
    out.emphasised("docs/debugging.md.", ITALIC)
    out.blank_lines(1)


_INTRODUCTION: Final = (
    (
        "At a prompt, type a command for the game, a debugging command, or queries:",
        "(enter #kitchen), *($ has parent #box), (now) (#door is open), (trace on).",
    ),
    (
        "A source file that you save is merged into the running game.",
        "^C suspends a program that is running, and a blank line resumes it. ^D quits.",
    ),
)

COMMANDS: Final = {
    "again": Command(_again, "Undo, and enter the last command again."),
    "backtrace": Command(_showing(_backtrace), "Show the rules in progress, and their variables.", "[all]"),
    "changes": Command(_showing(_changes), "List what the last turn changed, and where.", "[COMMAND]"),
    "dynamic": Command(_showing(_dynamic), "Show every flag and variable."),
    "g": Command(_again, "The same as @again."),
    "help": Command(_showing(_help), "Show this text."),
    "more": Command(_showing(_paging(0)), "Pause at [more] after each screenful."),
    "nomore": Command(_showing(_paging(-1)), "Do not pause."),
    "quit": Command(lambda session, argument: session.quit(), "Leave the debugger."),
    "replay": Command(_replay, "Restart, and enter all the commands again."),
    "restore": Command(_restore, "Restart, and enter the commands in a file.", "[FILE]"),
    "save": Command(_save, "Save the commands so far. NAME.in makes a test.", "[FILE]"),
    "tree": Command(_showing(_tree), "Show the object tree."),
    "warnings": Command(_showing(_warnings), "Show the warnings about the source again."),
    "where": Command(_showing(_where), "Name the line that printed some text.", "TEXT"),
    "why": Command(_showing(_why), "Explain the last turn, or a command or a query.", "[COMMAND]"),
}
