"""A first game in a pseudo-terminal, on the usual screen and on a Commodore 64's."""

import sys
from contextlib import closing

import pytest

from dgz.zcode.text.charset import LOOKALIKES
from tests.stories.knaves2.player import pocket
from tests.stories.lying.terminal import Terminal
from tests.tools import need

SCRIPT = [
    "new medium 4 seed 2",
    "hint",
    "suppose alice is guilty",
    "look",
    "drop",
    "hint",
    "about bob",
    "accuse bob, c dave",
    "new hard 6 seed 1",
    "solution",
    "undo",
]


@pytest.mark.parametrize("width, height", [(80, 24), (40, 25)])
@pytest.mark.parametrize("interpreter", ["dgz", "jzip"])
def test_each_answer_is_whole_on_one_screen(tmp_path, player, interpreter, width, height):
    """The terminal fails at a pager. A word broken at the margin, or a line lost, would show in the text."""
    story = tmp_path / "knaves2-pocket.z8"
    story.write_bytes(pocket().file)
    command = [sys.executable, "-m", "dgz", "run"] if interpreter == "dgz" else [need("jzip")]
    letters = str.maketrans(LOOKALIKES if interpreter == "jzip" else {})  # it has no Unicode
    with closing(Terminal([*command, str(story)], width, height)) as terminal:
        assert terminal.text == " ".join(f"Knaves {player.opening}".split())
        assert terminal.type("yes").text.endswith("or try HINT. >")
        for line in ["help", *SCRIPT] if width == 80 else SCRIPT:
            answer = " ".join(player.type(line).split()).translate(letters)
            assert terminal.type(line).text.endswith(f"> {line} {answer} >")
        progress = "Marked 0 of 6 Solved 0"
        assert terminal.rows[0].split() == (f"hard 6 seed 1 {progress}" if width == 80 else progress).split()
