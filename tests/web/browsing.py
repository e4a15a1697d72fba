"""Uses a page as a player does."""

import struct
import zlib

from playwright.sync_api import expect

from tests.tools import ROOT

AXE = ROOT / "node_modules/axe-core/axe.min.js"
SCREENSHOTS = ROOT / "build/screenshots"
SCREENS = {
    "desktop": {"viewport": {"width": 1000, "height": 720}, "color_scheme": "light"},
    "phone": {"viewport": {"width": 360, "height": 640}, "color_scheme": "dark", "is_mobile": True, "has_touch": True},
}
PATIENCE_MS = 30_000

expect.set_options(timeout=PATIENCE_MS)


class Reader:
    def __init__(self, context, address):
        self.troubles = []
        self._address = address
        context.route(lambda url: not self._is_own(url), self._refuse)
        self.page = context.new_page()
        self.page.on("pageerror", lambda error: self.troubles.append(str(error)))
        self.page.on("console", self._note_error)
        self.page.on("dialog", self._answer_dialog)
        self.page.goto(address)
        self.story = self.page.locator("#story")
        self.status = self.page.locator("#status")
        self.notice = self.page.locator("#notice-text")
        self.field = self.page.locator("#command")

    def _is_own(self, url):
        return url.startswith((self._address, "blob:", "data:"))

    def _refuse(self, route):
        self.troubles.append(f"a request for {route.request.url}")
        route.abort()

    def _note_error(self, message):
        if message.type == "error":
            self.troubles.append(message.text)

    def _answer_dialog(self, dialog):
        if dialog.type != "confirm":
            self.troubles.append(f"an alert: {dialog.message}")
        dialog.accept()

    def type(self, *lines):
        for line in lines:
            self.field.fill(line)
            self.field.press("Enter")
            self.wait()

    def wait(self):
        """Until a long turn is over."""
        expect(self.page.locator("#page.busy")).to_have_count(0)

    def link(self, name):
        return self.page.get_by_role("link", name=name, exact=True).last

    def click(self, name):
        self.link(name).click()
        self.wait()

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def choose(self, item):
        self.button("Menu").click()
        self.page.locator("#menu").get_by_role("button", name=item).click()

    def sees(self, text):
        expect(self.story).to_contain_text(text, use_inner_text=True)

    def does_not_see(self, text):
        expect(self.story).not_to_contain_text(text, use_inner_text=True)

    def transcript(self):
        self.choose("Transcript")
        text = self.page.locator("#transcript-text").input_value()
        self.page.keyboard.press("Escape")
        return text

    def inspect(self, name):
        """Keeps a screenshot, and checks what is shown with axe-core and for sideways scrolling."""
        self.page.screenshot(path=SCREENSHOTS / f"{name}.png")
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(AXE.read_text(encoding="utf-8"))
        violations = self.page.evaluate(
            "axe.run({resultTypes: ['violations'], preload: false}).then((r) => r.violations)"
        )
        assert [(each["id"], node["html"]) for each in violations for node in each["nodes"]] == []
        assert self.page.evaluate("document.documentElement.scrollWidth") <= self.page.viewport_size["width"]


def picture(width, height):
    """A PNG file of one colour."""

    def chunk(name, body):
        return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))

    head = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
    rows = (b"\0" + b"\xd8\xa0\x40" * width) * height
    return b"\x89PNG\r\n\x1a\n" + head + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")
