"""What a story can show, on a desktop and on a phone."""

import pytest
from playwright.sync_api import expect

from tests.conformance.building import built_from_text
from tests.web.browsing import SCREENS

KEEP_SOUNDS = (
    "window.sounds = []; window.Audio = class extends Audio { constructor(url) { super(url); sounds.push(this); } }"
)


@pytest.fixture(params=SCREENS)
def screen(request):
    return request.param


def test_styles_and_resources(visit, tour, screen):
    reader = visit(tour, screen, KEEP_SOUNDS)
    page = reader.page
    reader.type("supports", "styles")
    reader.sees("All but quit.")
    reader.sees("\N{OWL}")
    reader.does_not_see("Only for the transcript.")
    expect(page.get_by_role("heading", name="The Lamp Room", level=2)).to_have_css("font-weight", "700")
    expect(page.locator(".style-quote")).to_have_css("font-style", "italic")
    expect(page.get_by_text("not", exact=True)).to_have_css("font-style", "normal")
    expect(page.get_by_text("both")).to_have_css("font-weight", "700")
    expect(page.get_by_text("both")).to_have_css("font-style", "italic")
    expect(page.get_by_text("plain")).to_have_css("font-weight", "400")
    expect(page.locator(".style-brass")).to_have_css("letter-spacing", "3px")  # the stylesheet has the last word
    paper = page.evaluate("getComputedStyle(document.body).backgroundColor")
    expect(page.locator(".style-stamp")).to_have_css("color", paper)
    assert 'url("blob:' in page.evaluate("getComputedStyle(document.querySelector('.style-tiled')).backgroundImage")
    assert page.evaluate("document.fonts.load('1em Keeper').then((faces) => faces.map((f) => f.status))") == ["loaded"]

    reader.type("progress", "measure", "row", "picture", "feelies")
    expect(page.get_by_role("progressbar")).to_have_js_property("position", 0.75)
    reader.sees("20 by 3")
    expect(page.get_by_role("img", name="A lamp, lit.")).to_have_js_property("naturalWidth", 120)
    reader.sees("[a chart]")
    expect(reader.field).to_be_in_viewport()
    reader.inspect(f"tour-{screen}")

    expect(reader.link("the site")).to_have_attribute("href", "https://example.com/lamp")
    with page.context.expect_page() as opened:
        reader.click("the notes")
    expect(opened.value.locator("p")).to_have_text("Trim the wick.")
    opened.value.close()
    with page.expect_download() as download:
        reader.click("the chart")
    assert (download.value.suggested_filename, download.value.path().read_bytes()) == ("chart.bin", b"soundings")

    reader.type("surf", "surf")
    page.wait_for_function("sounds.length === 1 && sounds[0].loop && sounds[0].currentTime > 0")
    reader.type("bell")
    page.wait_for_function("sounds[0].paused && !sounds[1].paused && !sounds[1].loop")

    reader.type("storm")
    stormy = "rgb(221, 230, 238)" if screen == "desktop" else "rgb(16, 24, 32)"
    expect(page.locator("body")).to_have_css("background-color", stormy)
    reader.type("cellar")
    reader.inspect(f"cellar-{screen}")  # in either theme, the text and the links can be read on black
    reader.type("calm")
    expect(page.locator("body")).to_have_css("background-color", paper)
    assert "Only for the transcript." in reader.transcript()


def test_links_keys_and_clearing(visit, tour, screen):
    reader = visit(tour, screen)
    page = reader.page
    reader.click("brass counter")
    expect(reader.status).to_contain_text("Count 1")
    reader.field.fill("climb")
    reader.click("down")
    reader.sees("You typed climb down")
    reader.type("links")
    reader.click("Winder")
    reader.sees("> wind 12 grandfather clock")
    reader.click("Outer Door")
    reader.sees("You typed outer door")

    reader.type("row", "count", "row", "forget")
    expect(page.locator(".inline-status")).to_have_text(["Row 2: count"])
    expect(page.get_by_role("link")).to_have_text(["Lighthouse", "count"])

    reader.type("key")
    reader.click("yes")
    reader.sees("That is y.")
    reader.type("key")
    reader.inspect(f"keys-{screen}")
    if screen == "phone":
        reader.button("Up").tap()
    else:
        page.keyboard.press("ArrowUp")
    reader.sees("That is up.")
    reader.type("key")
    page.keyboard.insert_text("Q")  # as a phone's keyboard does, with no key event
    reader.sees("That is q.")

    reader.type("fold")
    reader.does_not_see("A secret.")
    reader.button("Show the hidden text").click()
    reader.sees("A secret.")
    reader.type("clear old")
    expect(reader.story).to_have_text("Fresh. >", use_inner_text=True)
    reader.type("clear")
    expect(page.locator(".style-quote")).to_have_text(["After."])
    expect(reader.story).to_have_text("After. >", use_inner_text=True)
    reader.type("row", "clear status")
    expect(reader.status).to_be_empty()
    reader.does_not_see("Row")
    reader.sees("After.")
    reader.button("Continue").click()
    reader.type("clear all")
    expect(reader.status).to_be_empty()
    expect(reader.story).to_have_text("Bare.")


def test_a_run_time_error_closes_every_area(visit, tour):
    reader = visit(tour)
    reader.type("fault")
    expect(reader.page.locator("#story > p", has_text="Error 7.")).to_have_count(1)


def test_text_stays_text(visit, tour, tmp_path):
    reader = visit(tour)
    reader.type("markup", "<b>bold</b> <script>alert(1)</script>")
    reader.page.reload()
    reader.sees("<img src=x onerror=alert(1)> </script> &amp;")
    reader.sees("> <b>bold</b> <script>alert(1)</script>")
    expect(reader.story.locator("img, b, script")).to_have_count(0)

    attack = r'</title></script><!--<script>"><img src=x onerror=alert\(1\)>'
    source = "".join(f"(story {name}) {attack}\n" for name in ("title", "author", "noun", "blurb")) + (
        f"(style class @a) color: red\\}} body\\{{display:none {attack}; aria-label: {attack}; onclick: alert\\(1\\);\n"
        "(program entry point) (div @a) Safe. (get key $)\n"
    )
    page = tmp_path / "attack.html"
    page.write_bytes(built_from_text(tmp_path, source, "-t web").file)
    reader = visit(page)
    expect(reader.page.get_by_text("Safe.")).to_be_visible()
    assert reader.page.title() == attack.replace("\\", "")
    expect(reader.page.locator("img, [onclick]")).to_have_count(0)
    expect(reader.page.locator("script")).to_have_count(2)
