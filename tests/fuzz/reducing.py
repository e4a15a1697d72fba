"""Cuts a failure down to the smallest programs, and the plainest setting, that still show it."""

from dataclasses import replace

from dgz.options import Options
from tests.fuzz.judging import failure, try_programs
from tests.fuzz.story import story_source
from tests.fuzz.tree import shrink


def reduced(programs, index, setting):
    """Returns the programs, with the failing one first, and their setting."""
    wrong = failure(try_programs(programs, setting)[index])

    def fails(batch, setting):
        return failure(try_programs(batch, setting)[0]) == wrong

    batch = [programs[index]]
    if not fails(batch, setting):
        batch += programs[:index] + programs[index + 1 :]
        if not fails(batch, setting):
            return batch, setting
        for other in batch[1:]:
            if fails(fewer := [each for each in batch if each is not other], setting):
                batch = fewer
    while plainer := next((each for each in _plainer(setting) if fails(batch, each)), None):
        setting = plainer
    for at in range(len(batch)):
        batch[at] = shrink(batch[at], lambda new, at=at: fails([*batch[:at], new, *batch[at + 1 :]], setting))
    return batch, setting


def _plainer(setting):
    usual = Options()
    for name, value in vars(setting.options).items():
        if value != getattr(usual, name):
            yield replace(setting, options=replace(setting.options, **{name: getattr(usual, name)}))
    for name in setting.thresholds:
        yield replace(setting, thresholds={key: value for key, value in setting.thresholds.items() if key != name})
    if setting.spare_words:
        yield replace(setting, spare_words=0)
    if setting.spare_objects:
        yield replace(setting, spare_objects=0)


def example(programs, setting):
    """A story that runs the first program, with what each build made of it in a comment."""
    trial = try_programs(programs, setting)[0]
    lines = [f"{failure(trial)}, with {setting}", f"input: {' / '.join(trial.program.inputs)}"]
    for name, outcome in trial.results.items():
        lines += [f"--- {name}", *str(outcome)[:1500].split("\n")]
    return "".join(f"%% {line}\n" for line in lines) + story_source(programs, setting, only=trial.program.number)
