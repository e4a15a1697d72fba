"""Decides whether the build of a setting, the subject, has done right by each program.

The evaluator says what a program should show. With DIALOG_HOME set, dialogc is a second opinion, on the program
without its neutral edits, and says what should fit in the heaps.
"""

import re
from dataclasses import dataclass, field, replace

from dgz.options import Options
from tests.fuzz.builds import dgz, dialogc, evaluator, find_dialogc, outcomes, playing
from tests.fuzz.edits import without_edits
from tests.fuzz.tree import UnlikeDialogc, inner

SUBJECT = "subject"
EVALUATOR = "the evaluator"
DIALOGC = "dialogc"
SAME_FLAGS = "dialogc at the same flags"

ROOMY = Options(heap=8000, aux=4000, long_term=3000)
MOST_INSTRUCTIONS = 100_000
INSTRUCTIONS_PER_HEAP_WORD = 60  # more, since some programs fill the heap
DIALOGC_SLOWER = 2
MOST_STEPS = 20_000  # of the evaluator
PATIENCE = 30  # times as many, for a program that another build has finished
# A story can need far more than the evaluator: a deep recursion of multi-queries takes quadratic time, as does
# collecting at every safe point.
SUBJECT_PATIENCE = 500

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
    instructions = MOST_INSTRUCTIONS + INSTRUCTIONS_PER_HEAP_WORD * setting.options.heap
    with playing(subject, programs, setting) as run, playing(evaluator, programs, setting) as evaluate:
        for index, trial in enumerate(trials):
            compiled, evaluated = run(index, instructions), evaluate(index, MOST_STEPS)
            if (compiled.ending, evaluated.ending) == ("out of time", "finished"):
                compiled = run(index, instructions * SUBJECT_PATIENCE)
            elif (compiled.ending, evaluated.ending) == ("finished", "out of time"):
                evaluated = evaluate(index, MOST_STEPS * PATIENCE)
            trial.results = {SUBJECT: compiled, EVALUATOR: evaluated}
    if find_dialogc():
        _ask_dialogc(trials, setting, instructions)
    return trials


def _ask_dialogc(trials, setting, instructions):
    plain = [without_edits(trial.program) for trial in trials]
    roomy = outcomes(dialogc, plain, replace(setting, options=ROOMY), instructions * DIALOGC_SLOWER)
    for trial, outcome in zip(trials, roomy, strict=True):
        trial.results[DIALOGC] = outcome
    cramped = [trial for trial in trials if setting.is_ordinary and trial.results[SUBJECT].is_out_of_room]
    alike = outcomes(dialogc, [trial.program for trial in cramped], setting, instructions * PATIENCE)
    for trial, outcome in zip(cramped, alike, strict=True):
        trial.results[SAME_FLAGS] = outcome


def failure(trial):
    """What went wrong, in a few words, or None."""
    results, subject = trial.results, trial.results[SUBJECT]
    for name in (SUBJECT, EVALUATOR):
        if trial.ending(name) == "crashed":
            return f"{name} crashed"
    if not agree(subject, results[EVALUATOR]):
        return f"differs from {EVALUATOR}"
    if {subject.ending, trial.ending(EVALUATOR)} == {"finished", "out of time"}:
        return "only one of them ends"
    if trial.ending(SAME_FLAGS) == "finished" and agree(results[SAME_FLAGS], results[EVALUATOR]):
        return f"{subject.ending}, unlike {DIALOGC}"
    has_run = trial.ending(DIALOGC) not in (None, "rejected", "crashed")
    if has_run and not agree(subject, results[DIALOGC]) and suits_dialogc(trial.program):
        return f"differs from {DIALOGC}"
    return None


def extent(trial):
    """How far the comparison could go, for a trial with no failure."""
    if trial.ending(SUBJECT) == "rejected":
        return "rejected by the compiler"
    if trial.ending(SUBJECT) == trial.ending(EVALUATOR) == "finished":
        return f"agree with {EVALUATOR}" + (f" and {DIALOGC}" if trial.is_confirmed_by_dialogc else "")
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
