"""Plays a script on xyppy with its screen replaced by a list, so that it is timed without its terminal drawing.

Run as `python xyppy_peer.py XYPPY_HOME STORY < SCRIPT`.
"""

import sys
from contextlib import suppress


class ListScreen:
    def __init__(self):
        self.pieces = []
        self.write = self.pieces.append

    def get_line_of_input(self, prompt="", prefilled=""):
        return input()

    def getch_or_esc_seq(self):
        return input()[:1] or "\n"

    def __getattr__(self, drawing):
        return lambda *arguments: None


def main(home, story):
    sys.path[0] = home
    from xyppy import ops, term, vterm, zenv

    screen = ListScreen()
    vterm.Screen, term.get_size = lambda machine: screen, lambda: (80, 255)
    with open(story, "rb") as file:
        machine = zenv.Env(file.read(), None)
    ops.setup_opcodes(machine)
    step = zenv.step
    with suppress(EOFError, SystemExit):
        while True:
            step(machine)
    print("".join(screen.pieces))


if __name__ == "__main__":
    main(*sys.argv[1:])
