"""Takes saved source files into a session."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from dgz.diagnostics import Report
from dgz.workbench.debugger.messages import FIX_THE_ERRORS, MERGING
from dgz.workbench.debugger.transcript_warnings import print_warnings

if TYPE_CHECKING:
    from dgz.workbench.debugger.session import Session


def after_merging(session: Session, then: Callable[[], None]) -> None:
    """Calls `then` once the game is running the sources as they are now."""

    def merge() -> None:
        session.game.machine.merge(session.workspace.program)
        then()

    if not session.workspace.has_changed():
        then()
        return
    session.out.message(MERGING)
    if reload(session, merge):
        merge()


def reload(session: Session, when_mended: Callable[[], None]) -> bool:
    """After a mistake it returns False, and holds everything as it is until the sources have been mended."""

    def try_again(line: str) -> None:
        if reload(session, when_mended):
            with session.out.inside("greeting"):
                session.out.words("The errors are gone.")
            when_mended()

    is_sound = session.workspace.load()
    show_diagnostics(session)
    if not is_sound:
        session.out.message(FIX_THE_ERRORS)
        session.ask("recompile", try_again)
    return is_sound


def show_diagnostics(session: Session) -> None:
    session.surroundings.show_diagnostics(print_transcript_warnings(session))


def print_transcript_warnings(session: Session) -> Report:
    """Returns the other diagnostics."""
    workspace = session.workspace
    if session.settings.like_z8 or session.out.device.is_terminal or workspace.report.has_errors:
        return workspace.report
    return print_warnings(session.out, workspace)
