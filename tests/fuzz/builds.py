"""Builds a batch of programs as one story in several ways, plays each program, and compares what they print."""

import os
import re
import subprocess
import tempfile
import traceback
from dataclasses import dataclass, replace
from pathlib import Path
from unittest import mock

from dgz import pipeline
from dgz.diagnostics import Report
from dgz.options import Options
from dgzvm import Fault, LimitReached, Machine
from tests.fuzz.programs import story_source
from tests.fuzz.strains import strained
from tests.fuzz.tree import UnlikeDialogc, inner

STACK_WORDS = 1024
MOST_INSTRUCTIONS = 100_000
PATIENCE = 100  # times as many, for a program that another build has finished

ROOMY = Options(heap=6000, aux=3000, long_term=2000, serial="000000")
REFERENCE = "-O0"
BUILDS = {
    REFERENCE: replace(ROOMY, optimise=False),
    "optimised": replace(ROOMY, heap=700, aux=400),  # so small that the collector runs of its own accord
    # Its trail is as long as at -O0. Sharing code takes a quarter of the time, and the build above tests that.
    "collect always": replace(ROOMY, collect_always=True, aux=ROOMY.aux + ROOMY.heap, share_code=False),
}
STRAINED = "collect always"
DIALOGC = "dialogc"

# A cyclic term ends in one of these, at a point that depends on the build.
_OUT_OF_ROOM = re.compile(r"\s*error [126]\s*$", re.IGNORECASE)
_DIALOGC_ERRS = re.compile(
    r"""(\$\w+)\ [^()|[]*\|\ \1\b           # [$X | $X]
    | \(([^$=()]+)\ =\ \2\)               # (3 = 3)
    | ([@\#]?\b\w+)/(\S+/)?\3\b           # 1/1
    | lighthous(es)?\b                    # words with the same stem, which it tells apart while compiling
    """,
    re.VERBOSE,
)


@dataclass(frozen=True)
class Outcome:
    text: str = ""
    ending: str = "finished"  # or "out of room", "out of time", "rejected" (by the compiler), "crashed"

    @property
    def is_cut_short(self):
        return self.ending in ("out of room", "out of time")

    def __str__(self):
        return self.text if self.ending == "finished" else f"{self.text[:500]}\n({self.ending})"


def find_dialogc():
    home = os.environ.get("DIALOG_HOME")
    return Path(home, "src", "dialogc") if home else None


def outcomes(programs, names, thresholds=None):
    """For each program, what it does in each of the named builds. The strained one has the `thresholds`."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "story.dg")
        source.write_text(story_source(programs), encoding="utf-8")
        stories = _stories(source, names, thresholds or {})
    played = {}
    for name, story in stories.items():
        if isinstance(story, Outcome) and len(programs) > 1:
            played[name] = [outcomes([program], [name], thresholds)[0].get(name) for program in programs]
        else:
            played[name] = _play(story, range(1, len(programs) + 1), MOST_INSTRUCTIONS)
    results = [
        {name: played[name][index] for name in names if name != DIALOGC or suits_dialogc(program)}
        for index, program in enumerate(programs)
    ]
    for number, result in enumerate(results, 1):
        for name in _stragglers(result):
            [result[name]] = _play(stories[name], [number], MOST_INSTRUCTIONS * PATIENCE)
    return results


def _stragglers(results):
    """Our builds that are out of time, although another of ours has finished."""
    ours = {name: outcome.ending for name, outcome in results.items() if name != DIALOGC}
    return [name for name in ours if ours[name] == "out of time" and "finished" in ours.values()]


def suits_dialogc(program):
    text = str(program)
    loses_words = ("(stop)" in text or "(accumulate" in text) and "(collect words)" in text
    return not (loses_words or any(inner(program, UnlikeDialogc)) or _DIALOGC_ERRS.search(text))


def disagreement(results):
    """The names of a build that went wrong and, if that takes one, of another that shows it. Empty if all is well."""
    ours = [name for name in results if name != DIALOGC]
    for name in ours:
        if results[name].ending == "crashed":
            return (name,)
    reference = results.get(REFERENCE)
    if reference is None:
        return ()
    for name, outcome in results.items():
        if name == DIALOGC and outcome.ending in ("crashed", "rejected"):  # its limits are lower
            continue
        starved = outcome.ending == "out of room" and reference.ending == "finished" and name == STRAINED
        endless = name in ours and {outcome.ending, reference.ending} == {"finished", "out of time"}
        if starved or endless or not _agree(reference, outcome):
            return (REFERENCE, name)
    return ()


def _agree(first, second):
    if not first.is_cut_short and not second.is_cut_short:
        return first.ending == second.ending and (first.ending == "rejected" or first.text == second.text)
    if "rejected" in (first.ending, second.ending):
        return False
    # An error's message changes the spacing before it, and a cyclic list is printed for as long as there is room.
    one, other = ("".join(each.text.split()) for each in (first, second))
    return (first.is_cut_short and other.startswith(one)) or (second.is_cut_short and one.startswith(other))


def _stories(source, names, thresholds):
    """Each is the bytes of a story, or the outcome of failing to build it."""
    stories, earlier = {}, None
    for name in names:
        if name == DIALOGC:
            stories[name] = _with_dialogc(source)
            continue
        report = Report()
        try:
            built = _build(source, earlier, BUILDS[name], thresholds if name == STRAINED else {}, report)
        except Exception:
            stories[name] = Outcome(traceback.format_exc(limit=-2), "crashed")
            continue
        earlier = built or earlier
        stories[name] = built.file if built else Outcome(str(report.diagnostics), "rejected")
    return stories


def _build(source, earlier, options, thresholds, report):
    with mock.patch.dict(os.environ, DGZ_TRACEBACK="1"), strained(thresholds):
        return pipeline.rebuild(earlier, options, report) if earlier else pipeline.build([source], options, report)


def _with_dialogc(source):
    story = source.with_suffix(".z8")
    heaps = ["-H", "8000", "-A", "4000", "-L", str(ROOMY.long_term)]
    try:
        done = subprocess.run([find_dialogc(), "-t", "z8", *heaps, "-o", story, source], capture_output=True, timeout=3)
    except subprocess.TimeoutExpired:
        return Outcome("no answer", "crashed")
    if done.returncode:
        return Outcome(done.stderr.decode(errors="replace"), "rejected" if done.returncode == 1 else "crashed")
    return story.read_bytes()


def _play(story, numbers, limit):
    if isinstance(story, Outcome):
        return [story] * len(numbers)
    machine = Machine(story, seed=1, stack_limit=STACK_WORDS, strict=True, limit=limit)
    try:
        start = machine.snapshot()
    except Fault as fault:
        return [Outcome(str(fault), "crashed")] * len(numbers)
    results = []
    for number in numbers:
        machine.restore(start)
        ending, cause = "finished", ""
        try:
            machine.send(str(number))
        except LimitReached:
            ending = "out of time"
        except Fault as fault:
            ending, cause = "crashed", f"\n{fault}"
        text, errors = _OUT_OF_ROOM.subn("", machine.transcript.partition("\n")[2])
        if ending == "finished" and not errors:
            text = f"{text.rstrip()}\n{machine.status}"
        results.append(Outcome(text.rstrip() + cause, "out of room" if errors else ending))
    return results
