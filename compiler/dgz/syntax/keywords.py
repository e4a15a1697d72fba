"""The special syntax that looks like a query, by signature."""

from typing import Final

from dgz.language import builtins

SELECT_FORMS: Final = (
    "stopping",
    "cycling",
    "at random",
    "purely at random",
    "then at random",
    "then purely at random",
)

# These govern the one statement that follows them.
STYLED: Final = ("div $", "span $", "status bar $", "status bar $ with height $", "inline status bar $")
LINKS: Final = ("link", "link $", "link resource $")
PREFIXES: Final = frozenset({"now", "exhaust", "at most once", "stoppable", "log", *STYLED, *LINKS})

# The token for each keyword. One with parameters is followed by the tokens of its own phrase.
TOKEN_TYPES: Final = {
    "or": "OR",
    "if": "IF",
    "then": "THEN",
    "elseif": "ELSEIF",
    "else": "ELSE",
    "endif": "ENDIF",
    "select": "SELECT",
    **dict.fromkeys(SELECT_FORMS, "END_SELECT"),
    "collect $": "COLLECT",
    "accumulate $": "COLLECT",
    "collect words": "COLLECT_WORDS",
    "into $": "INTO",
    "determine object $": "DETERMINE",
    "from words": "FROM_WORDS",
    "matching all of $": "MATCHING",
    **{name: "PREFIX_WITH" if "$" in name else "PREFIX" for name in PREFIXES},
}

# These stand where a rule head does.
DECLARATIONS: Final = frozenset({"global variable $", "generate $ $", "interface $"})

SPECIAL: Final = frozenset(TOKEN_TYPES) | DECLARATIONS | {builtins.JUST}
