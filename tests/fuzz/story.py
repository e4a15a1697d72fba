"""Joins programs into the source of one story.

The story's first random number says which program it runs. Reading it as input would rule out the stories that make
no words, which alone can have the largest heap.
"""

from tests.fuzz.interaction import style_classes
from tests.fuzz.programs import MOST_IN_STORY
from tests.fuzz.terms import HOLDERS, ITEMS, SAME_STEMS, WORDS

CANARY = "[1 [2] 3]"  # kept in the long-term heap, and shown after an error, which must not have harmed it

PRELUDE = f"""\
(library version)
(always)
({ITEMS[0]} has parent {HOLDERS[0]})
({ITEMS[1]} has parent {HOLDERS[1]})
({ITEMS[2]} has parent {HOLDERS[0]})
(global variable (canary {CANARY}))
(error $Code entry point) (line) error $Code (canary $Canary) $Canary
(start {MOST_IN_STORY})
\t*(things $Values) $Values (now) (canary $Values)
\t(now) ({ITEMS[3]} has parent {HOLDERS[1]}) (now) (never) (now) ~(always)
"""


def story_source(programs, setting, only=None):
    """With `only`, the story runs the program of that number, whatever it draws."""
    lines = [f"(things [{' '.join([*ITEMS, *HOLDERS, *WORDS, *SAME_STEMS])}])"]
    lines += [f"(things #spare{index})" for index in range(setting.spare_objects)]
    lines += [f"(things @spare{index})" for index in range(setting.spare_words)]
    if "endings" in setting.features:
        lines.append("(removable word endings) s ing")
    classes = style_classes(setting)
    text = "".join(map(str, programs))
    lines += [f"(style class @{name}) {style}" for name, style in classes.items() if f"@{name}" in text]
    if "system" in setting.features:
        lines.append("(start $) (transcript active) restarted")  # only the transcript outlasts (restart)
    low, high = (0, MOST_IN_STORY) if only is None else (only, only)
    lines.append("(start $Number) (run $Number)")
    lines.append(f"(program entry point) (random from {low} to {high} into $Number) (start $Number)")
    source = PRELUDE + "".join(f"{line}\n" for line in lines) + text
    # A word that is longer than the dictionary keeps lowers the limit of the heap, as one that is made does.
    return source if setting.makes_words else source.replace("lighthouse", "inn")
