"""Building a page, and serving it. tests/web has the tests that need Node or a browser."""

import base64
import http.client
import json
import re
from contextlib import closing

import pytest

import dgz
from dgz.package.web import resources
from dgz.workbench.serving import PageServer
from dgzvm import Machine


@pytest.fixture
def compiled(tmp_path):
    def run(text, **options):
        source = tmp_path / "a.dg"
        source.write_text(f"{text}\n(library version)\n", encoding="utf-8")
        return dgz.compile(source, dgz.Options(format="web", resources=tmp_path, warn_not_topic=False, **options))

    return run


def data_of(page):
    return json.loads(re.search(rb'type="application/json">(.*?)</script>', page)[1])


@pytest.mark.parametrize("optimise", [True, False])
@pytest.mark.parametrize(
    ("body", "text", "links"),
    [
        ("Go (link) {Far North}.", "Go Far North.", [("Far North", "far north")]),
        ("(uppercase) (link [x 7 , y]) thing", "Thing", [("Thing", "x 7 , y")]),
        ("a (no space) (link [x]) b (link [y]) c", "ab c", [("b", "x"), ("c", "y")]),
        ("(link [#o a [b] $ $X | $]) t ($X = @c)", "t", [("t", "a")]),
        ("($L = [$X | $T]) ($X = @a) ($T = [b]) (link $L) t (link @word) u", "t u", [("t", "a b"), ("u", "")]),
        ("(link [extraordinarily]) t", "t", [("t", "extraordinarily")]),
        ("{ (link [a]) {b (fail)} (or) c }", "b c", [("b", "a")]),
        ("(stoppable) (link [a]) {b (stop)} (div @d) c", "b\nc", [("b", "a")]),
        ("(collect words) (link [a]) {b (div @d) c} (into $W) $W", "[b c]", []),
        ("(link) a (clear links) (link) b (status bar @s) (link) c", "a b", [("b", "b"), ("c", "c")]),
        ("(span @s) (clear old)", "error 7", []),
        ("(status bar @s) (inline status bar @s) {}", "error 7", []),
    ],
)
def test_links_and_areas(compiled, body, text, links, optimise):
    source = f"(program entry point) {body}\n(error $Code entry point) error $Code"
    machine = Machine(compiled(source, optimise=optimise).story, strict=True)
    assert (machine.start().strip(), machine.links) == (text, links)


def test_resources_go_into_the_page(compiled, tmp_path):
    (tmp_path / "art").mkdir()
    (tmp_path / "art/Möwe.PNG").write_bytes(b"pixels")
    (tmp_path / "look.css").write_bytes("p::after { content: 'é' }".encode("utf-16"))
    page = compiled(
        "(define resource @a) art/Möwe.PNG, channel: 1, loop; A gull, flying.\n"
        "(define resource @b) look.css\n"
        "(define resource @c) https://example.com/map.pdf?page=2; the map\n"
        "(program entry point) (exhaust) { *($R is one of [a b c]) (embed resource $R) (interpreter can embed $R) $R }"
    ).story
    picture, look, site = data_of(page)["resources"]
    assert (picture["type"], picture["alt"]) == ("image/png", "A gull, flying.")
    assert (base64.b64decode(picture["data"]), picture["options"]) == (b"pixels", {"channel": "1", "loop": ""})
    assert base64.b64decode(look["data"]).decode() == "p::after { content: 'é' }"
    assert site["url"] == "https://example.com/map.pdf?page=2"
    assert Machine(page).start().split() == ["a", "[the", "map]"]


@pytest.mark.parametrize(
    ("location", "words"),
    [
        ("absent.png", "cannot find the resource `absent.png`"),
        (".", "cannot find the resource"),
        ("javascript:alert", "cannot be a javascript: URL"),
        ("JavaScript:alert", "cannot be a javascript: URL"),
        ("data:text/html", "cannot be a data: URL"),
        ("large.ogg", "take more than"),
    ],
)
def test_a_bad_resource_is_a_located_error(compiled, tmp_path, monkeypatch, location, words):
    monkeypatch.setattr(resources, "MOST_BYTES", 10)
    (tmp_path / "large.ogg").write_bytes(bytes(11))
    result = compiled(f"(program entry point) (link resource @r) it\n(define resource @r) {location}")
    (error,) = result.diagnostics
    assert result.story is None and words in error.message and error.span.line == 2


def test_the_same_sources_give_the_same_small_page(compiled):
    first, second = (compiled("(program entry point) Hello", serial="260101").story for _ in range(2))
    assert first == second
    assert len(first) < 90_000  # which leaves room for Cloak of Darkness in 160,000


def test_the_server_answers_only_for_loopback_and_only_with_the_page():
    server = PageServer(0)
    server.start()
    server.publish(b"the page")

    def get(path, **headers):
        with closing(http.client.HTTPConnection(*server.server_address)) as connection:
            connection.request("GET", path, headers=headers)
            response = connection.getresponse()
            return response.read() if response.status == 200 else response.status

    try:
        assert server.socket.getsockname()[0] == "127.0.0.1"
        assert [get("/"), get("/?x", Host="localhost:1")] == [b"the page", b"the page"]
        assert [get("/", Host="stories.example"), get("/../pyproject.toml")] == [403, 404]
    finally:
        server.stop()
