"""What the page does for the player, whatever the story."""

import json
import zipfile

import pytest
from playwright.sync_api import expect

from dgz.cli.main import main
from tests.conformance.building import built_from_text
from tests.web.browsing import SCREENS

BLOCKED = "Object.defineProperty(window, 'localStorage', {get() { throw new DOMException('no', 'SecurityError'); }})"
FULL = "Storage.prototype.setItem = () => { throw new DOMException('full', 'QuotaExceededError'); }"


def shows_count(reader, count):
    expect(reader.status.locator(".style-score")).to_have_text(f"Count {count}")


def downloaded(reader, button):
    with reader.page.expect_download() as download:
        reader.button(button).click()
    return download.value.path().read_bytes()


def offer_file(reader, data):
    reader.page.get_by_label("From a file").set_input_files({"name": "a.qzl", "mimeType": "", "buffer": data})


def test_undo_history_and_resuming(visit, tour):
    reader = visit(tour)
    reader.type("count", "count", "storm", "count")
    reader.choose("Undo")
    shows_count(reader, 2)
    reader.does_not_see("shows 3")
    before = reader.story.inner_html()
    reader.page.reload()
    shows_count(reader, 2)
    expect(reader.page.locator("body")).to_have_class("style-storm")
    assert reader.story.inner_html().replace("<span></span>", "") == before.replace("<span></span>", "")
    for key, recalled in [("ArrowUp", "count"), ("ArrowUp", "storm"), ("ArrowDown", "count"), ("ArrowDown", "")]:
        reader.page.keyboard.press(key)
        expect(reader.field).to_have_value(recalled)
    reader.type("undo")  # the story's own
    shows_count(reader, 1)
    reader.choose("Transcript")
    assert b"> count\nThe counter shows 1.\n" in downloaded(reader, "Download")
    reader.page.keyboard.press("Escape")
    reader.choose("Restart")
    shows_count(reader, 0)


def test_the_end_of_a_story_and_an_endless_turn(visit, tour):
    reader = visit(tour)
    reader.type("count", "quit")
    expect(reader.field).to_be_hidden()
    reader.button("Undo").click()
    reader.does_not_see("Goodbye.")
    reader.field.fill("spin")
    reader.field.press("Enter")
    reader.choose("Undo")
    reader.type("count")
    shows_count(reader, 2)
    reader.type("restart")
    shows_count(reader, 0)
    reader.does_not_see("The counter shows")


@pytest.mark.parametrize("screen", SCREENS)
def test_saves_in_the_browser_and_settings(visit, tour, screen):
    reader = visit(tour, screen)
    page = reader.page
    reader.type("count", "save")
    page.get_by_label("Name").fill("<i>first</i>")
    reader.inspect(f"save-{screen}")
    reader.button("Keep in this browser").click()
    reader.sees("Saved.")
    reader.type("count", "save")
    page.keyboard.press("Escape")
    reader.sees("Not saved.")
    page.reload()
    reader.type("restore")
    reader.inspect(f"restore-{screen}")
    page.locator("#restore-list").get_by_text("<i>first</i>").click()
    expect(page.locator(".style-quote").last).to_have_text("Restored.")
    shows_count(reader, 1)

    theme, paper = ("Dark", "rgb(27, 25, 23)") if screen == "desktop" else ("Light", "rgb(250, 246, 238)")
    reader.button("Menu").click()
    page.get_by_label(theme).check()
    reader.inspect(f"menu-{screen}")
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", paper)
    reader.type("styles")
    reader.inspect(f"other-theme-{screen}")


def test_a_damaged_save_or_that_of_another_story_is_refused(visit, tour, tmp_path):
    other = tmp_path / "other.html"
    other.write_bytes(built_from_text(tmp_path, "(program entry point) (save $)", "-t web").file)
    foreign = downloaded(visit(other), "Download a file")
    reader = visit(tour)
    reader.type("count")
    reader.choose("Save")
    good = downloaded(reader, "Download a file")
    reader.type("count", "restore")
    flipped = bytearray(good)
    flipped[60] ^= 1
    for data, reason in [
        (bytes(flipped), "it is damaged"),
        (foreign, "another story"),
        (good[:-9], "it is damaged"),
        (b"", "not a saved game"),
    ]:
        offer_file(reader, data)
        expect(reader.page.locator("#restore-dialog .problem")).to_contain_text(reason)
    reader.page.keyboard.press("Escape")
    reader.sees("Not restored.")
    reader.type("count")
    shows_count(reader, 3)
    reader.choose("Restore")
    offer_file(reader, good)
    shows_count(reader, 1)
    reader.does_not_see("shows 2")

    reader.page.evaluate("for (const key of Object.keys(localStorage)) localStorage[key] = '{\"game\": 7}'")
    reader.page.reload()
    expect(reader.notice).to_contain_text("cannot go on")
    shows_count(reader, 0)


@pytest.mark.parametrize("storage", [BLOCKED, FULL], ids=["blocked", "full"])
def test_play_goes_on_without_storage(visit, tour, storage):
    reader = visit(tour, script=storage)
    expect(reader.notice).to_contain_text("full or blocked")
    reader.type("count", "save")
    reader.button("Keep in this browser").click()
    expect(reader.page.locator("#save-dialog .problem")).to_contain_text("full or blocked")
    assert downloaded(reader, "Download a file").startswith(b"FORM")
    reader.sees("Saved.")
    reader.type("count")
    shows_count(reader, 2)


def test_the_menu_of_a_release_opens_its_feelies(visit, tmp_path, monkeypatch):
    assert main(["new", str(tmp_path)]) == 0
    monkeypatch.chdir(tmp_path)
    settings = json.loads((tmp_path / "dialog.json").read_text())
    settings |= {"name": "tale", "feelies": [{"path": "a letter #1.txt", "name": "A letter"}]}
    (tmp_path / "dialog.json").write_text(json.dumps(settings))
    (tmp_path / "a letter #1.txt").write_text("Dear reader")
    assert main(["release", "-O0", "--no-test"]) == 0
    zipfile.ZipFile("out/tale-1.zip").extractall("site")
    reader = visit(tmp_path / "site" / "index.html", "phone")
    reader.page.context.unroute_all()  # the feelie is another file
    reader.button("Menu").click()
    reader.inspect("release-menu")
    with reader.page.context.expect_page() as opened:
        reader.link("A letter").click()
    expect(opened.value.locator("body")).to_have_text("Dear reader")
