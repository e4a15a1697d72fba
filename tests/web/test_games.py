"""The three published games, if DIALOG_HOME is set. With AAMACHINE_HOME too, they are compared with dialogc's."""

import re

import pytest

from dgzvm.formats.story import load_story
from tests.benchmarks.dialogc import GAMES
from tests.web import games
from tests.web.headless import Game, in_javascript

ENTER_ALL = """async (lines) => {
  const field = document.getElementById("command");
  for (const line of lines) {
    while (document.querySelector(".busy")) await new Promise((resolve) => setTimeout(resolve, 10));
    field.value = line;
    if (line && field.ariaLabel === "Press a key") field.dispatchEvent(new Event("input"));
    else field.form.requestSubmit();
  }
}"""


def without_chance(source, folder):
    """A copy in which every random choice is a fixed one, since the two machines draw different numbers."""
    text = re.sub(r"\((then )?(purely )?at random\)", "(cycling)", source.read_text(encoding="utf-8"))
    copy = folder / source.name
    copy.write_text(re.sub(r"\(random from 1 to (\$\w+) into (\$\w+)\)", r"(\2 = \1)", text), encoding="utf-8")
    return copy


def words_of(transcript):
    return re.sub(r"Dialog compiler (dgz )?version \S+", "", transcript).split()


def is_cut_from(ours, theirs):
    pairs = zip(ours.split(), theirs.split(), strict=True)
    return all(whole.startswith(word) for word, whole in pairs)


if games.HAS_GAMES:

    @pytest.mark.parametrize("game", GAMES)
    def test_a_game_finishes_in_the_page_and_says_what_the_aamachine_does(visit, game, tmp_path):
        sources = [without_chance(source, tmp_path) for source in games.sources_of(game)]
        page, lines = games.build_page(game, sources, tmp_path), games.walkthrough_of(game)
        reader = visit(page)
        reader.field.wait_for()
        reader.page.evaluate(ENTER_ALL, lines)
        reader.sees("Would you like to")
        transcript = reader.transcript()
        if games.HAS_PEER:
            peer = games.on_aamachine(games.build_aastory(game, sources, tmp_path), lines)
            assert words_of(transcript) == words_of(peer["transcript"])
            ((_, commands),) = in_javascript([Game(load_story(page).data, lines)])
            assert all(is_cut_from(*pair) for pair in zip(commands, peer["commands"], strict=True))
