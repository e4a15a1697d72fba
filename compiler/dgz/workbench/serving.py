"""Serves one page to the browsers of this computer, and tells them when there is a newer one."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, replace
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, HTTPServer
from socketserver import TCPServer, ThreadingMixIn
from typing import Final
from urllib.parse import urlsplit

LOOPBACK: Final = "127.0.0.1"
_HEARTBEAT_SECONDS: Final = 15  # only a write shows that a browser has gone
_RETRY_SECONDS: Final = 2


@dataclass(frozen=True, eq=False)
class _Offer:
    page: bytes | None = None
    edition: str = ""  # tells the page from any other
    errors: str = ""  # why there is no newer page


class PageServer(ThreadingMixIn, HTTPServer):
    """Listens from its creation, and answers from `start` until `stop`. Port 0 is any that is free."""

    daemon_threads = True

    def __init__(self, port: int) -> None:
        self.offer: _Offer | None = _Offer(errors="Building...")  # None once it has stopped
        self.news = threading.Condition()
        super().__init__((LOOPBACK, port), _Handler)

    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # HTTPServer would also look its own name up, which can take seconds

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.server_address[1]}/"

    def start(self) -> None:
        threading.Thread(target=self.serve_forever, name="server", daemon=True).start()

    def stop(self) -> None:
        self._announce(None)
        self.shutdown()
        self.server_close()

    def publish(self, page: bytes, edition: str = "") -> None:
        self._announce(_Offer(page, edition))

    def publish_errors(self, errors: str) -> None:
        """The last page stays."""
        self._announce(self.offer and replace(self.offer, errors=errors))

    def _announce(self, offer: _Offer | None) -> None:
        with self.news:
            self.offer = offer
            self.news.notify_all()


class _Handler(BaseHTTPRequestHandler):
    server: PageServer

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        """The terminal is for the compiler's messages."""

    def do_GET(self) -> None:
        offer, path = self.server.offer, urlsplit(self.path).path
        # Any web site can point a name of its own at loopback, and would then be allowed to read the story.
        if self.headers.get("Host", "").partition(":")[0] not in (LOOPBACK, "localhost"):
            self.send_error(HTTPStatus.FORBIDDEN)
        elif path == "/builds":
            self._send_news()
        elif path != "/" or offer is None:
            self.send_error(HTTPStatus.NOT_FOUND)
        elif offer.page is None:
            self._send_head("text/plain", Refresh=str(_RETRY_SECONDS))
            self.wfile.write(offer.errors.encode(errors="replace"))
        else:
            self._send_head("text/html")
            self.wfile.write(offer.page)

    def _send_news(self) -> None:
        """As server-sent events, which player/live.js reads."""
        self._send_head("text/event-stream")
        sent = None
        while True:
            with self.server.news:
                if self.server.offer is sent:
                    self.server.news.wait(_HEARTBEAT_SECONDS)
                offer = self.server.offer
            if offer is None:
                return
            event = ":" if offer is sent else "data: " + json.dumps({"edition": offer.edition, "errors": offer.errors})
            self.wfile.write(f"{event}\n\n".encode())
            sent = offer

    def _send_head(self, media_type: str, **headers: str) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", f"{media_type}; charset=utf-8")
        self.send_header("Cache-Control", "no-store")
        self.send_header("X-Content-Type-Options", "nosniff")
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
