"""How soon `dgz lsp` answers while The Impossible Stairs is edited, and whether its memory grows."""

import asyncio
import ctypes
import os
import shutil
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median, quantiles

from lsprotocol import types
from pytest_lsp import client_capabilities

from dgz.cli.console import columns
from tests.benchmarks.compilers import Compiler
from tests.compiler.lsp.editor import CURSOR, SERVER, Editor

STORY, LIBRARY = "ImpossibleStairs.dg", "stdlib.dg"
EDITS = int(os.environ.get("EDITS", "1000"))
TIMED_EDITS = 40
LIMITS = {"diagnostics": 0.4, "definition": 0.05, "completion": 0.05}  # seconds
MOST_GROWTH = 1.05
THINKING_TIME = 0.4  # seconds between timed edits


def edit(original, number):
    """A new rule near the top moves every line below it. Two edits in five have a mistake."""
    body = ["(name *)", "(nmae *)", "(name *) and (descr *)", "(if) (name *)", "(descr *)"][number % 5]
    rule = f"\n#new{number}\n(descr *) Edit {number}: {body}" + "\n" * (number % 3)
    start = original.index("\n#")
    return original[:start] + rule + original[start:]


class Session:
    def __init__(self, client, folder):
        self.editor = Editor(client, folder)
        self.original = self.editor.text(STORY)
        self.server = client._server.pid
        self.seconds = defaultdict(list)  # by measure, on the clock
        self.processor_seconds = defaultdict(list)  # which other work disturbs less

    def processes(self):
        """The server and its worker."""
        children = Path(f"/proc/{self.server}/task/{self.server}/children").read_text().split()
        return [self.server, *map(int, children)]

    def processor_time(self):
        clock, total = ctypes.c_int(), 0
        for process in self.processes():
            assert ctypes.CDLL(None).clock_getcpuclockid(process, ctypes.byref(clock)) == 0
            total += time.clock_gettime(clock.value)
        return total

    async def until_idle(self):
        await self.editor.actions(STORY)
        await asyncio.sleep(THINKING_TIME)

    def memory(self):
        pages = sum(int(Path(f"/proc/{process}/statm").read_text().split()[1]) for process in self.processes())
        return pages * os.sysconf("SC_PAGE_SIZE")

    async def timed(self, measure, answer):
        start, processor_start = time.perf_counter(), self.processor_time()
        result = await answer
        self.seconds[measure].append(time.perf_counter() - start)
        self.processor_seconds[measure].append(self.processor_time() - processor_start)
        return result

    async def diagnostics_after(self, text):
        client = self.editor.client
        self.editor.type(STORY, text)
        while True:
            sent = await client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
            if (sent.uri, sent.version) == (self.editor.uri(STORY), self.editor.versions[self.editor.uri(STORY)]):
                return

    async def time_an_edit(self, number):
        editor, client = self.editor, self.editor.client
        text = edit(self.original, number)
        await self.timed("diagnostics", self.diagnostics_after(text))
        await self.until_idle()
        # Each request follows a keystroke at once, so the server has yet to scan and check the new text.
        place = editor.type(STORY, text.replace("(descr *) Edit", f"(de{CURSOR}scr *) An edit"))
        request = client.text_document_definition_async(types.DefinitionParams(**place))
        assert len(await self.timed("definition", request)) > 100
        await self.until_idle()
        place = editor.type(STORY, text.replace("(descr *) Edit", f"(descr *) ({CURSOR}) Edit"))
        request = client.text_document_completion_async(types.CompletionParams(**place))
        assert (await self.timed("completion", request)).items
        await self.until_idle()


async def measure(folder):
    client = await SERVER.start()
    client.feature(types.CLIENT_REGISTER_CAPABILITY)(lambda parameters: None)
    await client.initialize_session(types.InitializeParams(client_capabilities("visual-studio-code")))
    session = Session(client, folder)
    await session.diagnostics_after(session.original)
    await session.until_idle()
    for number in range(TIMED_EDITS):
        await session.time_an_edit(number)
    memory = []
    for number in range(EDITS):
        await session.diagnostics_after(edit(session.original, TIMED_EDITS + number))
        memory.append(session.memory())
    await client.shutdown_session()
    await client.stop()
    return session, memory


def edit_a_large_game():
    home = Path(os.environ.get("DIALOG_HOME", ""))
    if not (home / LIBRARY).exists() or sys.platform != "linux":
        print("Not measured: that needs Linux, and DIALOG_HOME set to a checkout of Dialog-IF/dialog")
        return
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = [shutil.copy(home / file, folder) for file in (f"test/impossible/{STORY}", LIBRARY)]
        _, build = Compiler([sys.executable, "-m", "dgz", "build"], folder).timed_build(files)
        session, memory = asyncio.run(measure(folder))
    rows = [["after an edit", "median", "9 in 10 within", "limit", "processor time", "of a build", ""]]
    for name, times in session.seconds.items():
        usual, most = median(times), quantiles(times, n=10)[-1]
        work = median(session.processor_seconds[name])
        shown = [f"{figure * 1000:.0f} ms" for figure in (usual, most, LIMITS[name], work)]
        rows.append([name, *shown, f"{work / build:.3f}", "MISSED" if most > LIMITS[name] else ""])
    print(columns(rows, "<>>>>><"))
    tenth = len(memory) // 10
    first, last = max(memory[:tenth]), max(memory[-tenth:])
    verdict = ": MISSED" if last > first * MOST_GROWTH else ""
    print(
        f"Peak memory in the first and last {tenth} of {EDITS:,} edits: {first >> 20} MB and {last >> 20} MB{verdict}"
    )
