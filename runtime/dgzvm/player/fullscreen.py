"""The story's side of full-screen play: its text, paging and prompts."""

import os
import threading
from collections.abc import Callable

from prompt_toolkit import print_formatted_text
from prompt_toolkit.data_structures import Point
from prompt_toolkit.formatted_text import FormattedText
from prompt_toolkit.layout import UIContent

from dgzvm.core.engine import Engine
from dgzvm.formats.zscii import printable
from dgzvm.io.keyboard import Prompt
from dgzvm.io.screen import Style
from dgzvm.player import view
from dgzvm.player.console import Console
from dgzvm.player.page import Page, width_of
from dgzvm.player.terminal import Answer, Mode, Terminal, Wish

PAGING_CELLS = 500  # how much of a long paragraph may arrive between looks at whether the page is full
MAX_STATUS_ROWS = 3  # a taller upper window is a picture, which the player should see before it goes


class FullScreenConsole(Console):
    has_timer = True

    def __init__(self, stop: Callable[[], bool] | None) -> None:
        super().__init__(self._write)
        self._terminal = Terminal(self._draw, stop)
        self.height, self.width = self._terminal.app.output.get_size()
        self.has_colour = not os.environ.get("NO_COLOR")
        self._page = Page()
        self._lock = threading.RLock()  # over the page
        self._unpaged = 0
        self._ticked: Prompt | None = None  # whose line is still being typed
        self._replaying: Callable[[], bool] = lambda: False

    def host(self, engine: Engine, play: Callable[[], None]) -> None:
        def run_story() -> None:
            try:
                play()
                if len(view.upper_rows(self)) > MAX_STATUS_ROWS:
                    self.tell("[Press a key to leave.]")
                    self._wait(Wish(Mode.KEY))
            except BaseException as problem:
                self._terminal.close(problem)
            else:
                self._terminal.close(None)

        self._replaying = engine.replaying
        story = threading.Thread(target=run_story, daemon=True)
        try:
            self._terminal.run(story.start)
        finally:
            engine.meter.set_limit(0)  # ends a story that is still computing
            if story.is_alive():
                story.join()
            self._leave_last_words()

    def attend(self, engine: Engine) -> None:
        prompt = engine.prompt
        assert prompt
        text = None
        if prompt is not self._ticked:
            with self._lock:
                text = "" if self.windows.upper_selected else self._page.take_back(prompt.begun)
            if text:
                prompt = engine.prompt = prompt._replace(begun="")
        mode = Mode.LINE if prompt.wants_line else Mode.KEY
        line, key = self._wait(Wish(mode, prompt.tenths / 10, text, prompt.terminators))
        self._ticked = prompt if key is None else None
        if key is None:
            engine.tick(line)
        elif isinstance(key, str):
            engine.press(engine.output.charset.code(key))
        elif prompt.wants_line:
            engine.enter_line(line, key)
        else:
            engine.press(key)

    def ask(self, question: str) -> str:
        was_upper, self.windows.upper_selected = self.windows.upper_selected, False
        self._say(question)
        answer = self._wait(Wish(Mode.LINE, remembered=False)).text
        self._write(printable(answer) + "\n")
        self.windows.upper_selected = was_upper
        return answer

    def tell(self, message: str) -> None:
        self._say(message + "\n")

    def echo(self, line: str) -> None:
        self.write(line)

    def erase_main(self) -> None:
        self._turn_pages()
        page = Page()
        page.background = self.windows.style.background
        self._page = page

    def bleep(self) -> None:
        self._terminal.bleep()

    def main_cursor(self) -> tuple[int, int]:
        with self._lock:
            rows = view.compose(self, self._page, None, 0).rows
        return len(rows), min(width_of(rows[-1]) + 1, self.width)

    def _say(self, text: str) -> None:
        with self._lock:
            mid_line = bool(self._page.paragraphs[-1].cells)
            self._page.write(f"\n{text}" if mid_line else text, Style())

    def _write(self, text: str) -> None:
        with self._lock:
            self._page.write(text, self.windows.style)
        self._unpaged += len(text)
        if "\n" in text or self._unpaged > PAGING_CELLS:
            self._turn_pages()

    def _turn_pages(self) -> None:
        self._unpaged = 0
        while True:
            room = view.main_height(self)
            with self._lock:
                if room < 2 or self._replaying():
                    self._page.mark_all_read(self.width)
                if len(self._page.unread_rows(self.width)) <= max(room, 1):
                    return
            self._terminal.wait(Wish(Mode.MORE))
            with self._lock:
                self._page.mark_read(self.width, max(view.main_height(self) - 1, 1))

    def _wait(self, wish: Wish) -> Answer:
        self._turn_pages()
        with self._lock:
            self._page.mark_all_read(self.width)
        return self._terminal.wait(wish)

    def _draw(self, width: int, height: int) -> UIContent:
        terminal = self._terminal
        self.width, self.height = max(width, 1), max(height, 1)
        mode, buffer = terminal.wish.mode, terminal.buffer
        line = view.Typing(printable(buffer.text.replace("\t", " ")), buffer.cursor_position)
        with self._lock:
            page = self._page
            if mode is Mode.MORE:
                picture = view.compose_more(self, page)
            else:
                typing = {Mode.LINE: line, Mode.KEY: view.Typing("", 0)}.get(mode)
                picture = view.compose(self, page, typing, terminal.scrolled)
        terminal.scrolled = picture.scrolled
        rows = picture.rows + [[]] * (height - len(picture.rows))
        bars = len(view.upper_rows(self))
        rows = [view.padded(row, width, page.background, is_bar=index < bars) for index, row in enumerate(rows)]
        row, cell = picture.cursor or (0, 0)
        return UIContent(
            lambda index: view.fragments(rows[index], self.has_colour),
            len(rows),
            Point(min(cell, len(rows[row]) - 1, width - 1), row),
            show_cursor=picture.cursor is not None,
        )

    def _leave_last_words(self) -> None:
        """The full screen vanishes on closing, and with it the story's ending, or what led up to a fault."""
        rows = [row.cells for row in self._page.unread_rows(self.width)]
        if self._terminal.wish.mode is Mode.BUSY:
            for row in rows if rows and rows[-1] else rows[:-1]:
                print_formatted_text(FormattedText(view.fragments(row, self.has_colour)))
