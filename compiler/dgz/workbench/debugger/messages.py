"""What a session says of itself. Gold files hold most of these, so they are in dgdebug's words."""

from typing import Final

QUIT_HINT: Final = "You may also press ^D to quit the debugger."
NO_SOURCES: Final = "No source code filenames given. Queries are limited to the built-in predicates."
NOT_WAITING: Final = "The program is not currently waiting for a line of input."
MERGING: Final = "The source code has been modified. Merging changes into the running program."
FIX_THE_ERRORS: Final = f"Please fix the errors, and then press RETURN to proceed. {QUIT_HINT}"
TERMINATED: Final = (
    "You can still enter debugging commands such as @help or @quit, as well as arbitrary queries, including "
    "(restart) and (undo)."
)
SUSPENDED: Final = (
    "You can enter debugging commands such as @help, arbitrary queries such as (trace off) or (stop), as well as "
    "(now)-statements. To resume execution, enter a blank line."
)
STOPPED_AT_ERROR: Final = (
    "You can enter queries and debugging commands. After an edit, @again tries the last command again. "
    "A blank line goes on to (error $ entry point)."
)
