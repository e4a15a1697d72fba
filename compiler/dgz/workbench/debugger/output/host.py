"""What the debugger needs of a host, besides what a program does."""

from __future__ import annotations

from abc import abstractmethod
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Final

from dgz.evaluate import events
from dgz.evaluate.host import Host
from dgz.workbench.debugger.inputs import InputLog
from dgz.workbench.debugger.output.typesetter import Typesetter

if TYPE_CHECKING:
    from dgzvm.io.screen import Cell

_REMEMBERED: Final = 20_000  # pieces of text
Printed = events.Text | events.Print


class DebugHost(Host):
    out: Typesetter

    def attach(self, out: Typesetter, intercept: Callable[[events.Command], bool]) -> None:
        """`intercept` sees each command first, and says whether it has dealt with it."""
        self.out = out
        self.inputs = InputLog()
        self.printed: deque[Printed] = deque(maxlen=_REMEMBERED)
        self.eavesdropper: Callable[[events.Event], None] | None = None  # takes the events, and nothing is shown
        self._intercept = intercept

    def show(self, event: events.Event) -> None:
        if self.eavesdropper:
            self.eavesdropper(event)
        elif type(event) is not events.Command or not self._intercept(event):
            if isinstance(event, events.Text | events.Print) and self.is_in_main_text:
                self.printed.append(event)
            self.render(event)

    def warn(self, text: str) -> None:
        if not self.eavesdropper:
            self.out.report("Warning", text)

    def state(self) -> Any:
        """A library saves for undo after it reads a command, so going back there takes back that command too."""
        return [self.inputs.latest_turn(), self.screen_state()]

    def input_of(self, state: Any) -> int:
        """The position in the log of the input that going back to a state takes back."""
        return int(state[0])

    def load_state(self, state: Any) -> None:
        self.inputs.cut(self.input_of(state))
        self.load_screen_state(state[1])

    @property
    @abstractmethod
    def is_in_main_text(self) -> bool: ...

    @abstractmethod
    def render(self, event: events.Event) -> None: ...

    @abstractmethod
    def screen_state(self) -> Any: ...

    @abstractmethod
    def load_screen_state(self, state: Any) -> None: ...

    @property
    @abstractmethod
    def random_state(self) -> int: ...

    @abstractmethod
    def set_random_state(self, state: int) -> None: ...

    @abstractmethod
    def status_rows(self) -> list[list[Cell]]: ...

    @abstractmethod
    def prompt_again(self) -> None:
        """After the debugger has answered a line that the program was waiting for."""

    @abstractmethod
    def took_input(self, text: str, *, is_key: bool) -> None:
        """The program is about to get it."""
