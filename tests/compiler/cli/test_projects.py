"""Project files, as the Dialog IDE and dgt read them."""

import json
import os
import sys
from pathlib import Path

import pytest

from dgz.diagnostics import Report
from dgz.workbench.project.reader import read_project
from dgzvm import Machine
from tests.compiler.package.test_blorb import png

IFID = "(story ifid) 1E2B3C4D-1111-2222-3333-444455556666\n(story title) T\n(story author) A\n(story release 3)\n"
LIBRARY = "(library version)\n(program entry point) (exhaust) *(part)\n"
SOURCES = {"main": ["src/first", "src"], "test": ["test"], "debug": ["debug"], "library": ["lib.dg"]}
EDN_SOURCES = ':sources {:library ["lib.dg"] :debug ["debug"] :test ["test"] :main ["src/first", "src"]}'


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())


def says(story):
    return Machine(story).play().split()


@pytest.fixture(autouse=True)
def sources():
    names = ["first/z", "b", "B", "fx.zblorb", "fx.aa", "fx.dgdebug", "fx.other", "deeper/x", "._b"]
    write({f"src/{name}.dg": f"(part) {name.replace('.', '-').replace('/', '-')}\n" for name in names})
    write({"debug/d.dg": "(part) cheat\n", "test/t.dg": "(part) unit\n", "lib.dg": LIBRARY + IFID, "src/notes.txt": ""})


@pytest.mark.parametrize(
    "files",
    [{"dialog.json": json.dumps({"sources": SOURCES})}, {"dialog.edn": f"{{{EDN_SOURCES}}}"}],
    ids=["IDE", "dgt"],
)
def test_the_order_of_sources_and_those_for_one_target(files):
    write(files)
    report = Report()
    project = read_project(Path(*files), report)

    def names(target, **kinds):
        return " ".join(path.stem for path in project.files(target, report, **kinds))

    assert names("z8") == "z B b lib"
    assert names("zblorb") == "z B b fx.zblorb lib"
    assert names("web", debugging=True) == "z B b fx.aa d lib"
    assert names("dgdebug", debugging=True, tests=True) == "z B b fx.dgdebug t d lib"
    assert (report.diagnostics, [product.format for product in project.products]) == ([], ["zblorb"])


@pytest.mark.parametrize("targets", [":target [:z5 :aa]", ":format (:z5 :aastory)"])
def test_dgt_builds_each_target_with_its_own_options(dgz, targets):
    options = ':build {:default {:options ["-H" "2000"]} :aa {:options ["--heap" "3000"]}}'
    write({"dialog.edn": f'; A comment, with "quotes" and }}.\n{{:name "A/B: C" {targets} {options} {EDN_SOURCES}}}'})
    assert dgz("build -O0") == (0, "Built out/release/A-B- C.z5\nBuilt out/release/A-B- C.html\n", "")
    assert says("out/release/A-B- C.html") == ["first-z", "B", "b", "fx-aa"]

    def words(flags):
        assert dgz(f"build -O0 -o a.out {flags}").status == 0
        return Machine("a.out").counters.dynamic_bytes // 2

    assert words("") - words("-H 1000") == 1000  # the command line wins, even with the usual value
    assert words("-t z8") - words("-t z8 -H 1900") == 100
    assert words("-t web") == words("-t web -H 3000")


def test_dgt_strips_unless_it_is_debugging(dgz):
    write({"dialog.edn": f'{{:name "a" :target :z8 {EDN_SOURCES}}}', "src/b.dg": "#lamp\n(part) #lamp\n"})
    assert [dgz(f"build {flag}").status for flag in ("", "--with-debugging")] == [0, 0]
    assert "#lamp" not in says("out/release/a.z8")
    assert says("out/debug/a.z8") == ["first-z", "B", "#lamp", "cheat"]


def test_the_exports_of_the_ide(dgz):
    exports = [
        {"name": "Release", "format": "zblorb", "output": "build/a.zblorb"},
        {"name": "Beta", "format": "z8", "output": "build/beta.z8", "includeDebug": True, "dialogcOptions": []},
        {"name": "Web", "format": "aa", "output": "build/a.aastory"},
        {"name": "Broken", "format": "z8"},
    ]
    settings = {"name": "A Tale", "sources": SOURCES, "exports": exports, "dialogcOptions": ["--heap", "4000"]}
    write({"dialog.json": json.dumps(settings, indent=2), "cover.png": png(200, 200)})
    status, _, messages = dgz("build -O0")
    assert (
        status == 0 and messages.count("warning") == 1 and "output is missing, so this export is left out" in messages
    )
    assert png(200, 200) in Path("build/a.zblorb").read_bytes() and b"A Tale" in Path("build/a.zblorb").read_bytes()
    assert [says(f"build/{name}")[-1] for name in ("a.zblorb", "beta.z8", "a.html")] == ["fx-zblorb", "cheat", "fx-aa"]
    assert Machine("build/beta.z8").counters.dynamic_bytes < 8000 < Machine("build/a.zblorb").counters.dynamic_bytes


def test_the_patterns_of_the_first_dgt(dgz):
    write(
        {"dialog.edn": '{:output-format :z5 :name "a" :story-sources ["src/first/*.dg"] :library-sources ["lib.dg"]}'}
    )
    assert dgz("build").status == 0 and says("out/release/a.z5") == ["first-z"]


def test_every_command_finds_the_project_from_a_folder_within_it(dgz, monkeypatch):
    options = ':build {:zblorb {:options ["--cover" "art/c.png"]}}'
    write({"dialog.edn": f'{{:name "a" {options} {EDN_SOURCES}}}', "art/c.png": png(200, 200)})
    monkeypatch.chdir("src/first")
    assert "`dgz build -t zblorb` makes it" in dgz("run").err
    assert dgz("build -O0").out == "Built ../../out/release/a.zblorb\n"
    assert dgz("run").out == dgz("play -O0").out and "routine" in dgz("dis").out
    assert dgz("play -O0").out.split() == ["first-z", "B", "b", "fx-zblorb"]
    assert dgz("play -O0 --with-debugging").out.split()[-1] == "cheat"
    assert "1 of 1 run fit" in dgz("fit --seeds 1 --no-search").out
    assert "../../src/first/z.dg:1" in dgz("profile").out


def test_named_files_leave_the_project_alone(dgz):
    write({"dialog.json": "{"})
    assert dgz("build src/b.dg lib.dg --strip") == (0, "", "") and says("src/b.z8") == ["b"]


@pytest.mark.parametrize(
    "save", [lambda text: text.encode("utf-8-sig"), lambda text: text.replace("\n", "\r\n").encode("utf-16")]
)
def test_a_project_file_as_editors_save_it(save):
    write({"dialog.json": save('{\n"name": "Café",\n"sources": {"main": ["src"]}\n}\n')})
    assert read_project(Path("dialog.json"), Report()).name == "Café"


# ^ marks where the message must point.
MAIN = '"sources": {"main": ["lib.dg"]}'
MISTAKES = [
    ("json", f"{{{MAIN},\n^}}", "no comma after the last"),
    ("json", f"{{\n^// mine\n{MAIN}}}", "no comments"),
    ("json", "^", "not valid JSON"),
    ("json", "^[]", "must be keys and values"),
    ("json", '^{"name": "a"}', "lists no sources"),
    ("json", '{"name": "main",\n"sources": {"main": ^"src"}}', "main must be a list"),
    ("json", '{"sources": {"main": ["caf\\u00e9", ^3]}}', "each item of main must be text"),
    ("json", '{"sources": {"main": ["lib.dg", ^"lib"]}}', "there is no lib,"),
    ("json", '{"sources": {"main": [^"nothing"]}}', "has no source files"),
    ("json", '{"sources": {"main": ["lib.dg"], ^"libary": []}}', "did you mean library"),
    ("json", f'{{{MAIN}, "dialogcOptions": ["-s", ^"--heap", "many"]}}', "expected a number"),
    ("json", f'{{{MAIN}, "dialogcOptions": ["-s", ^"--heap 2000"]}}', "a string of its own"),
    ("json", f'{{{MAIN}, "dialogcOptions": ["-s", ^"a.dg"]}}', "neither an option"),
    ("json", f'{{{MAIN}, "dgz": {{^"tunes": []}}}}', "no setting tunes"),
    ("json", f'{{{MAIN}, "dgz": {{"margin": ^200}}}}', "from 0 to 90"),
    ("json", "^" + "[" * 100_000, "too deeply"),
    ("json", "^" + " " * 300_000, "256 KB"),
    ("edn", '{:name "a" ; :target :z9\n :target [:z8 ^:z9] :sources {:main ["lib.dg"]}}', "no target z9"),
    ("edn", '{:sources\n {:main ["lib.dg"^}}', "unexpected }"),
    ("edn", '{:sources\n {:main ["lib.dg"]^} ; the end\n', "never closed"),
    ("edn", '{:sources\n {:main [^"lib.dg]}}', 'unexpected "'),
    ("edn", '^{:sources {:main ["lib.dg"]} :name}', "Even number"),
    ("edn", '^{:name #nonsense "a"}', "not valid EDN"),
    ("edn", '{:sources {:main ["lib.dg"]}\n :build {:zblorb {:options ^"-s"}}}', "options must be a list"),
]


@pytest.mark.parametrize(("kind", "text", "words"), MISTAKES, ids=[words for *_, words in MISTAKES])
def test_a_mistake_gets_a_located_message(dgz, kind, text, words):
    write({f"dialog.{kind}": text.replace("^", "")})
    lines_before = text.partition("^")[0].split("\n")
    messages = map(json.loads, dgz("build -O0 --message-format json").err.splitlines())
    (found,) = (each for each in messages if words in f"{each['message']} {each['help']}")
    place = (f"dialog.{kind}", len(lines_before), len(lines_before[-1]) + 1)
    assert (found["file"], found["line"], found["column"]) == place


@pytest.mark.parametrize("file", ["debug/d.dg", "extension.dg"])
def test_stripping_a_debugging_source_gets_a_note(dgz, file):
    write({"dialog.json": json.dumps({"sources": SOURCES})})
    write({"extension.dg": "(extension version) Debugging extension 1.1.\n(part) (extension version)\n"})
    assert dgz(f"build {file} lib.dg --strict") == (0, "", "")
    status, _, message = dgz(f"build {file} lib.dg --strict --strip")
    assert status == 0 and message.startswith(f"{file}:1:1: note: this source is for debugging")


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_watching_follows_new_files_and_the_project_file():
    import pexpect

    write({"dialog.json": json.dumps({"sources": SOURCES})})
    with pexpect.spawn(sys.executable, ["-m", "dgz", "play", "-O0", "--watch", "--plain"], timeout=60) as child:
        for files, words in [
            ({"src/c.dg": "(part) newcomer"}, "b newcomer"),
            ({"dialog.json": "{,"}, "not valid JSON"),
            ({"dialog.json": json.dumps({"sources": SOURCES | {"main": ["debug"]}})}, "cheat"),
            ({"debug/e.dg": "(part) again"}, "cheat again"),
        ]:
            child.expect_exact("Ctrl-C to leave")
            write(files)
            child.expect_exact(words)


@pytest.mark.parametrize("output", ["dialog.json", "map.pdf"])
def test_an_export_cannot_replace_a_file_of_the_project(dgz, output):
    settings = {"sources": SOURCES, "exports": [{"format": "z8", "output": output}], "feelies": [{"path": "map.pdf"}]}
    files = {"dialog.json": json.dumps(settings), "map.pdf": "a map"}
    write(files)
    assert "would replace a file of the project" in dgz("build -O0").err
    assert Path(output).read_text() == files[output]


@pytest.mark.parametrize(
    ("main", "text", "warning"),
    [
        (["src\\first", "src\\b.dg"], "first-z b", ""),
        (["src/first/z.dg", "src/first"], "first-z first-z", "src/first/z.dg is listed again"),
        (["src/b.dg", "src/fx.other.dg"], "b", "there is no target other, so src/fx.other.dg is left out"),
        (["src/b.dg", "src/*.dg"], "b", "an entry is no pattern"),
    ],
)
def test_entries_as_people_write_them(dgz, main, text, warning):
    write({"dialog.json": json.dumps({"sources": {"main": main, "library": ["lib.dg"]}})})
    messages = dgz("build -O0 -t z8 -o a.z8").err
    assert says("a.z8") == text.split() and warning in messages and bool(messages) == bool(warning)


def test_two_exports_cannot_share_an_output(dgz):
    exports = [{"format": "z8", "output": "a.z8", "includeDebug": debugging} for debugging in (False, True)]
    write({"dialog.json": json.dumps({"sources": SOURCES, "exports": exports})})
    assert "an earlier export writes a.z8 too" in dgz("build -O0").err and "cheat" not in says("a.z8")


def test_the_page_has_the_cover_of_the_ide(dgz):
    write({"dialog.json": json.dumps({"sources": SOURCES}), "cover.png": png(200, 200)})
    assert dgz("build -O0 -t web -o a.html").status == 0 and '<img id="cover"' in Path("a.html").read_text()


def test_the_targets_of_dgt_may_be_a_set(dgz):
    write({"dialog.edn": f'{{:name "a" :target #{{:z8 :z5}} {EDN_SOURCES}}}'})
    assert dgz("build -O0") == (0, "Built out/release/a.z5\nBuilt out/release/a.z8\n", "")


@pytest.mark.parametrize("slip", [{"main": ["src", "gone.dg"]}, {"debgu": []}])
def test_a_warning_about_the_project_fails_a_strict_build(dgz, slip):
    write({"dialog.json": json.dumps({"sources": SOURCES | slip})})
    assert [dgz(f"build -O0 {flag}").status for flag in ("", "--strict")] == [0, 1]


@pytest.mark.parametrize("command", ["build", "release --no-test"])
def test_a_missing_cover_is_shown_where_it_is_named(dgz, command):
    write({"dialog.edn": f'{{{EDN_SOURCES}\n :build {{:zblorb {{:options ["--cover" "art.png"]}}}}}}'})
    assert "dialog.edn:2:39: error: there is no cover art.png" in dgz(command).err


def test_a_folder_that_macos_has_shown_is_still_empty(dgz):
    write({"tale/.DS_Store": ""})
    assert dgz("new tale").status == 0
