"""What each kind of machine can do with the optional parts of Dialog.

The front end reads and checks a program without knowing its target. `resolve.specialise` then applies one of these.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Final


@dataclass(frozen=True, eq=False, kw_only=True)
class Target:
    name: str
    links: bool = False  # a link keeps its target; otherwise it is only its text
    resources: bool = False  # they can be linked to and embedded; otherwise an embedded one prints its alt text
    # It runs (log), traces by itself, and lets the author query any predicate.
    debugs: bool = False
    # The system built-ins that need no code here, because they do nothing but succeed (True) or fail (False).
    fixed_outcomes: Mapping[str, bool] = field(default_factory=dict)


Z_MACHINE: Final = Target(
    name="Z-machine",
    fixed_outcomes={
        "breakpoint": True,
        "clear links": True,
        "clear div": True,
        "clear old": True,
        "interpreter supports links": False,
        "interpreter supports quit": True,
        "interpreter supports status bar": True,
        "interpreter supports inline status bar": False,
        "interpreter supports text alignment": False,
    },
)

WEB: Final = Target(
    name="web",
    links=True,
    resources=True,
    fixed_outcomes={
        "breakpoint": True,
        "interpreter supports links": True,
        "interpreter supports quit": False,  # a page is left by closing it
        "interpreter supports undo": True,
        "interpreter supports styling": True,
        "interpreter supports color": True,
        "interpreter supports colour": True,
        "interpreter supports status bar": True,
        "interpreter supports inline status bar": True,
        "interpreter supports text alignment": True,
    },
)

DEBUGGER: Final = Target(name="debugger", links=True, resources=True, debugs=True)
