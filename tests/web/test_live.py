"""`dgz play -t web` follows edits."""

from playwright.sync_api import expect

from tests.web.serving import serving

STORY = """\
(library version)
(define resource @look) look.css
(program entry point) *(repeat forever) (get input $Words) (random from 1 to 9999 into $N) {} $Words $N (line) (fail)
"""


def test_the_page_reloads_and_replays_after_an_edit(visit, tmp_path):
    source, look = tmp_path / "a.dg", tmp_path / "look.css"
    source.write_text(STORY.format("Heard"))
    with serving(["play", "-t", "web", "a.dg"], tmp_path) as address:
        reader = visit(address)
        expect(reader.page.locator("body")).to_contain_text("cannot find the resource `look.css`")
        reader.troubles.clear()  # plain text has no icon, so the browser asks for one
        look.write_text("body { --ink: rgb(1, 2, 3) }")
        expect(reader.story).to_have_css("color", "rgb(1, 2, 3)")
        reader.type("one", "two")
        played = reader.story.inner_text()
        assert "Heard [two+]" in played

        source.write_text(STORY.format("(unclosed <b>"))
        expect(reader.notice).to_contain_text("a.dg:3")
        reader.sees("Heard [two+]")
        source.write_text(STORY.format("Echo"))
        expect(reader.story).to_have_text(played.replace("Heard", "Echo"), use_inner_text=True)
        expect(reader.notice).to_be_empty()
        reader.page.close()
