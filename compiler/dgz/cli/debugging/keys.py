"""Waits for one key at a terminal."""

from typing import Final

from prompt_toolkit.application import Application
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import Layout, Window
from prompt_toolkit.output import DummyOutput

from dgz.syntax.words import KEY_ESCAPES

_NAMED: Final[dict[Keys | str, str]] = {
    Keys.Up: KEY_ESCAPES["u"],
    Keys.Down: KEY_ESCAPES["d"],
    Keys.Left: KEY_ESCAPES["l"],
    Keys.Right: KEY_ESCAPES["r"],
    Keys.Backspace: KEY_ESCAPES["b"],
    Keys.Delete: KEY_ESCAPES["b"],
    Keys.Enter: KEY_ESCAPES["n"],
    Keys.ControlJ: KEY_ESCAPES["n"],
    Keys.ControlC: "\x03",
    Keys.ControlD: "\x04",
}


def read_key() -> str | None:
    """Returns None at the end of the input. It draws nothing."""
    bindings = KeyBindings()

    def pressed(event: KeyPressEvent) -> None:
        key = event.key_sequence[0].key
        if key in _NAMED or not isinstance(key, Keys):
            event.app.exit(result=_NAMED.get(key, key))

    for key in (*_NAMED, Keys.Any):
        bindings.add(key, eager=True)(pressed)
    application: Application[str] = Application(Layout(Window()), key_bindings=bindings, output=DummyOutput())
    try:
        return application.run(handle_sigint=False)
    except EOFError:
        return None
