"""What the flags of `dgz debug` say."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Settings:
    like_z8: bool = False
    seed: int | None = None  # None: another one at each start
    traces: bool = False  # from the start
    numbers_depth: bool = False  # in a trace
    has_entry: bool = True  # False: begin at a suspended prompt
    quits_at_end: bool = False
    stops_at_errors: bool = False  # False: go straight on to (error $ entry point)
    turn_limit: int | None = None  # the steps that may be taken between two inputs

    has_header: bool = False
    width: int = 0  # 0: that of the terminal; negative: no wrapping
    height: int = 0  # 0: that of the terminal; negative: no [more] prompts
    shows_links: bool = True
    imitates_dfrotz: bool = False  # no blank line after an input
    tags_lines: bool = False
    formatting: Literal["default", "ansi", "none"] = "default"
    is_transcripting: bool = False
