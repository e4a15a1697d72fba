"""Runs dgz and dialogc alike, as whole processes, and plays what they build."""

import functools
import hashlib
import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from dgz.base.cache import CacheEntry
from dgz.workbench.measure import c64, c64_costs
from dgzvm import Machine
from dgzvm.formats.story import load_story
from tests.tools import EXTRA_FOLDERS

FIXED_FLAGS = ["-t", "z8", "--no-warn-not-topic", "--override-serial", "2026-01-01"]
FROTZ = shutil.which("dfrotz", path=os.pathsep.join([os.environ.get("PATH", ""), *EXTRA_FOLDERS]))


def clock():
    """The processor time of finished child processes, which other work disturbs less than it does the wall clock."""
    if sys.platform == "win32":
        return time.perf_counter()
    import resource

    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def played(story, script):
    """The transcript, and the interpreter's counters with the cycles and page faults after the first prompt.

    The model takes minutes on dialogc's stories, so its results are cached.
    """
    model_source = Path(c64_costs.__file__).read_bytes() + Path(c64.__file__).read_bytes()
    entry = CacheEntry(f"{hashlib.sha256(story + script.encode()).hexdigest()[:16]}.played", story + model_source)
    if (cached := entry.load()) is None:
        model = c64_costs.Model(load_story(story))
        machine = Machine(story, seed=1, probes=model.probes)
        machine.start()
        model.cycles = model.page_faults = 0
        transcript = machine.play(script)
        figures = machine.counters._asdict() | {"cycles": model.cycles, "page_faults": model.page_faults}
        cached = json.dumps([transcript, figures]).encode()
        entry.store(cached)
    return json.loads(cached)


class Compiler:
    def __init__(self, command, folder):
        self._command = command
        self._folder = Path(tempfile.mkdtemp(dir=folder))
        self._numbers = itertools.count()

    def timed_build(self, files, *flags):
        """The story file, and the seconds that it took with an empty cache."""
        number = next(self._numbers)
        story = self._folder / f"{number}.z8"
        environment = os.environ | {"XDG_CACHE_HOME": str(self._folder / f"cache-{number}")}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed dgz has its byte code
        command = [*self._command, *FIXED_FLAGS, *flags, "-o", story, *files]
        start = clock()
        done = subprocess.run(command, env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr.decode(errors="replace")
        return story, clock() - start

    def build(self, files, *flags):
        return self.timed_build(files, *flags)[0]

    def play(self, story, script):
        """The transcript, less the compiler's name, and the figures."""
        transcript, figures = played(story.read_bytes(), script)
        return transcript.replace(self._version, "VERSION"), figures

    @functools.cached_property
    def _version(self):
        source = self._folder / "version.dg"
        source.write_text("(library version)\n(program entry point) (compiler version)\n")
        return Machine(self.build([source])).play().strip()


def both_compilers(dialogc, folder):
    return Compiler([sys.executable, "-m", "dgz", "build"], folder), Compiler([dialogc], folder)


def on_frotz(story, script, seed=1):
    """The output, and the seconds that the whole process took."""
    command = [FROTZ, "-m", "-q", "-w", "255", "-s", str(seed), story]
    start = clock()
    done = subprocess.run(command, input=script.encode(), capture_output=True, check=True, cwd=story.parent)
    return done.stdout.decode(errors="replace"), clock() - start
