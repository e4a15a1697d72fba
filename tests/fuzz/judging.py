"""Decides whether the build of a setting, the subject, has done right by each program.

The subject has the program's neutral edits, and the references do not. A reference is built only for the programs
that the quicker ones have left in doubt.
"""

import re
from dataclasses import dataclass, field, replace

from dgz.options import Options
from tests.fuzz.builds import dgz, dialogc, find_dialogc, outcomes
from tests.fuzz.edits import without_edits
from tests.fuzz.tree import UnlikeDialogc, inner

SUBJECT = "subject"
UNOPTIMISED = "-O0"
DIALOGC = "dialogc"
SAME_FLAGS = "dialogc at the same flags"

ROOMY = Options(heap=8000, aux=4000, long_term=3000, optimise=False)
MOST_INSTRUCTIONS = 100_000
INSTRUCTIONS_PER_HEAP_WORD = 60  # more, since some programs fill the heap
DIALOGC_SLOWER = 2
PATIENCE = 30  # times as many, for a program that another build has finished

_LOSES_WORDS = ("(stop)", "(accumulate", "(span", "(div", "status bar")  # inside (collect words)
_DIALOGC_ERRS = re.compile(
    r"""(\$\w+)\ [^()|[]*\|\ \1\b           # [$X | $X]
    | \(([^$=()]+)\ =\ \2\)               # (3 = 3)
    | ([@\#]?\b\w+)/(\S+/)?\3\b           # 1/1
    | lighthous(es)?\b                    # words with the same stem, which it tells apart while compiling
    | \(p\d[^()]*(?<![$\w])\w+\ \|\ \$\ \]  # a partial list, which a head may fail to match
    | \(link | @hidden                    # areas that it may leave open
    | \(progress\ bar                     # it forgets the style around one
    """,
    re.VERBOSE,
)


@dataclass
class Trial:
    program: object
    results: dict = field(default_factory=dict)  # by the name of the build

    def ending(self, name):
        return self.results[name].ending if name in self.results else None

    @property
    def is_confirmed_by_dialogc(self):
        return self.ending(DIALOGC) == "finished" and agree(self.results[SUBJECT], self.results[DIALOGC])


def try_programs(programs, setting, subject=dgz):
    trials = [Trial(program) for program in programs]
    roomy = replace(setting, options=ROOMY, thresholds={})
    limit = MOST_INSTRUCTIONS + INSTRUCTIONS_PER_HEAP_WORD * setting.options.heap

    def play(name, wanted, limit):
        compiler = {SUBJECT: subject, UNOPTIMISED: dgz}.get(name, dialogc)
        is_as_given = name in (SUBJECT, SAME_FLAGS)
        sources = [trial.program if is_as_given else without_edits(trial.program) for trial in wanted]
        for trial, result in zip(
            wanted, outcomes(compiler, sources, setting if is_as_given else roomy, limit), strict=True
        ):
            trial.results[name] = result

    play(SUBJECT, trials, limit)
    if find_dialogc():
        play(DIALOGC, trials, limit * DIALOGC_SLOWER)
    in_doubt = [each for each in trials if not each.is_confirmed_by_dialogc or each.ending(SUBJECT) == "out of time"]
    play(UNOPTIMISED, in_doubt, limit)
    for slow, quick in ((SUBJECT, UNOPTIMISED), (UNOPTIMISED, SUBJECT)):
        behind = [each for each in in_doubt if (each.ending(slow), each.ending(quick)) == ("out of time", "finished")]
        play(slow, behind, limit * PATIENCE)
    if find_dialogc() and setting.is_ordinary:
        play(SAME_FLAGS, [each for each in trials if each.results[SUBJECT].is_out_of_room], limit * PATIENCE)
    return trials


def failure(trial):
    """What went wrong, in a few words, or None."""
    results, subject = trial.results, trial.results[SUBJECT]
    for name in (SUBJECT, UNOPTIMISED):
        if trial.ending(name) == "crashed":
            return f"{name} crashed"
    if UNOPTIMISED in results:
        if not agree(subject, results[UNOPTIMISED]):
            return f"differs from {UNOPTIMISED}"
        if {subject.ending, trial.ending(UNOPTIMISED)} == {"finished", "out of time"}:
            return "only one build ends"
    if trial.ending(SAME_FLAGS) == "finished" and agree(
        results[SAME_FLAGS], results.get(UNOPTIMISED) or results[DIALOGC]
    ):
        return f"{subject.ending}, unlike {DIALOGC}"
    has_run = trial.ending(DIALOGC) not in (None, "rejected", "crashed")
    if has_run and not agree(subject, results[DIALOGC]) and suits_dialogc(trial.program):
        return f"differs from {DIALOGC}"
    return None


def extent(trial):
    """How far the comparison could go, for a trial with no failure."""
    if trial.ending(SUBJECT) == "rejected":
        return "rejected by the compiler"
    if trial.ending(SUBJECT) == "finished" and trial.is_confirmed_by_dialogc:
        return f"agree with {DIALOGC}"
    if trial.ending(SUBJECT) == trial.ending(UNOPTIMISED) == "finished":
        return f"agree with {UNOPTIMISED}"
    return "agree until out of room or time"


def suits_dialogc(program):
    """Whether it has none of the shapes that dialogc is known to get wrong."""
    text = str(program)
    if "(collect words)" in text and any(each in text for each in _LOSES_WORDS):
        return False
    return not any(inner(program, UnlikeDialogc)) and not _DIALOGC_ERRS.search(text)


def agree(first, second):
    """A build that is cut short need agree only as far as it got."""
    if not first.is_cut_short and not second.is_cut_short:
        return first.ending == second.ending and (first.ending == "rejected" or first.text == second.text)
    if {"rejected", "crashed"} & {first.ending, second.ending}:
        return False
    # An error's message changes the spacing before it, and a cyclic list is printed for as long as there is room.
    one, other = ("".join(each.text.split()) for each in (first, second))
    return (first.is_cut_short and other.startswith(one)) or (second.is_cut_short and one.startswith(other))
