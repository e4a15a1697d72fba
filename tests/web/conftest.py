"""`make test-web`: the page's interpreter under Node, and the page in headless Chromium."""

import os
import shutil
import subprocess
import wave
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from dgz.cli.main import main
from tests.tools import need
from tests.web.browsing import SCREENS, Reader, picture

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="session")
def browser():
    program = need(os.environ.get("CHROMIUM", "chromium"))
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def visit(browser):
    """Opens a page in a fresh browser profile. It must raise no error, and request nothing but itself."""
    readers = []

    def opened(address, screen="desktop", script=None):
        context = browser.new_context(**SCREENS[screen])
        if script:
            context.add_init_script(script)
        readers.append(Reader(context, address.as_uri() if isinstance(address, Path) else address))
        return readers[-1]

    yield opened
    for reader in readers:
        reader.page.context.close()
    assert [trouble for reader in readers for trouble in reader.troubles] == []


@pytest.fixture(scope="session")
def tour(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tour")
    media = folder / "media"
    media.mkdir()
    (media / "lamp.png").write_bytes(picture(120, 120))
    for name in ("surf", "bell"):
        with wave.open(str(media / f"{name}.wav"), "wb") as sound:
            sound.setparams((1, 1, 8000, 0, "NONE", ""))
            sound.writeframes(bytes([128]) * 80_000)
    font = subprocess.run([need("fc-match"), "-f", "%{file}", "sans-serif"], capture_output=True, text=True).stdout
    shutil.copy(font, media / "face.ttf")
    (media / "look.css").write_text(".style-brass { letter-spacing: 3px } /* </style><script>alert(1)</script> */")
    (media / "notes.html").write_text("<!doctype html><title>Notes</title><p>Trim the wick.")
    (media / "chart.bin").write_bytes(b"soundings")
    page, source = folder / "tour.html", Path(__file__).with_name("tour.dg")
    flags = ["-t", "web", "--no-warn-not-topic", "--strict", "-r", folder, "-c", media / "lamp.png", "-o", page]
    assert main(["build", *map(str, [source, *flags])]) == 0
    shutil.rmtree(media)  # the page must stand alone
    return page
