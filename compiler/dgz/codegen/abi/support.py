"""The support routines that generated code calls. check.py holds each entry to its source in codegen/lib."""

from typing import Final

from dgz.codegen.abi.callees import Result, Spacing, StatusBar, SupportRoutine
from dgz.ir.effects import ALLOCATES, BINDS, SideEffect

ROUTINES: Final[dict[str, SupportRoutine]] = {}


def _routine(
    header: str,
    result: Result = Result.NOTHING,
    *,
    optional: str = "",
    variadic: str = "",
    internal: str = "",
    effects: SideEffect = SideEffect.NONE,
    fails_cleanly: bool = False,
    spacing: Spacing = Spacing.UNCHANGED,
    line_breaks: str = "",
    status_bar: StatusBar = StatusBar.UNCHANGED,
) -> SupportRoutine:
    """`header` is the name, and the parameters that every call passes.

    After those a call passes all of `optional` or none, or any number of `variadic`. Only other support routines
    pass the `internal` ones.
    """
    name, *required = header.split()
    public = (*required, *optional.split(), *variadic.split())
    counts = range(len(required), len(public) + 1) if variadic else sorted({len(required), len(public)})
    ROUTINES[name] = SupportRoutine(
        name=name,
        parameters=(*public, *internal.split()),
        argument_counts=counts,
        result=result,
        effects=effects,
        fails_cleanly=fails_cleanly,
        spacing=spacing,
        line_breaks=line_breaks,
        status_bar=status_bar,
    )
    return ROUTINES[name]


# Errors and memory
RUNTIME_ERROR: Final = _routine("runtime_error code", Result.NEVER, spacing=Spacing.STARTS_AFRESH)
HEAP_FULL: Final = _routine("heap_full", Result.NEVER)
AUX_FULL: Final = _routine("aux_full", Result.NEVER)
RESERVE_LOCALS: Final = _routine("reserve_locals words", Result.VALUE, effects=ALLOCATES)
RELEASE_LOCALS: Final = _routine("release_locals address words", effects=ALLOCATES)

# Terms. Without a `boundary`, every binding is trailed.
DEREF: Final = _routine("deref value", Result.VALUE)
STEM: Final = _routine("stem value", Result.VALUE)
NEW_VARIABLE: Final = _routine("new_variable", Result.VALUE, effects=ALLOCATES)
CONS: Final = _routine("cons head tail", Result.VALUE, effects=ALLOCATES)
AS_PAIR: Final = _routine(
    "as_pair value", Result.VALUE, optional="boundary", effects=BINDS | ALLOCATES, fails_cleanly=True
)
BIND_TO_KEY: Final = _routine(
    "bind_to_key variable keys turn", Result.VALUE, optional="last boundary", effects=BINDS | ALLOCATES
)
UNIFY: Final = _routine("unify a b", Result.TRUTH, optional="boundary", internal="depth", effects=BINDS)
UNIFY_ATOM: Final = _routine(
    "unify_atom value atom", Result.TRUTH, optional="boundary", effects=BINDS, fails_cleanly=True
)
ALIKE: Final = _routine("alike a b", Result.TRUTH, effects=BINDS)
MATCHES_ATOMS: Final = _routine("matches_atoms value atoms", Result.TRUTH)
FULLY_BOUND: Final = _routine("fully_bound value", Result.TRUTH)
UNDO_TRAIL: Final = _routine("undo_trail mark", effects=BINDS)
EXPECT_OBJECT: Final = _routine("expect_object value", Result.VALUE)

# Lists
MEMBER: Final = _routine("member item list", Result.TRUTH, effects=BINDS | ALLOCATES)
MEMBER_ATOM: Final = _routine("member_atom atom list", Result.TRUTH, effects=BINDS | ALLOCATES)
MEMBER_PLAIN: Final = _routine("member_plain atom list", Result.TRUTH)
APPEND_COPY: Final = _routine("append_copy front back", Result.VALUE, effects=ALLOCATES, fails_cleanly=True)
COPY_UNTIL: Final = _routine("copy_until list pair", Result.VALUE, effects=ALLOCATES)
SPLIT_AT: Final = _routine("split_at keywords list", Result.VALUE, effects=BINDS | ALLOCATES)
FIND_ATOMS: Final = _routine("find_atoms list a", Result.VALUE, variadic="b c")
FILL_BLANKS: Final = _routine("fill_blanks list", Result.VALUE, effects=ALLOCATES)

# Collections and word maps
COLLECT_PUSH: Final = _routine("collect_push value")
COLLECT_ATOMS: Final = _routine("collect_atoms mark", Result.VALUE, effects=ALLOCATES)
COLLECT_LIST: Final = _routine("collect_list mark", Result.VALUE, effects=ALLOCATES)
WORDS_MATCH: Final = _routine("words_match mark input", Result.TRUTH, effects=BINDS | ALLOCATES)
CANDIDATES: Final = _routine("candidates map input", Result.VALUE, effects=ALLOCATES, fails_cleanly=True)
PREPEND_OBJECTS: Final = _routine("prepend_objects list a", Result.VALUE, variadic="b c d e f", effects=ALLOCATES)

# The state of the world
LOAD_TERM: Final = _routine("load_term stored", Result.VALUE, effects=ALLOCATES)
STORE_TERM: Final = _routine("store_term address value")
STORE_TERM_OF: Final = _routine("store_term_of table object value")
FREE_BLOCK: Final = _routine("free_block handle")
UNSET_ALL_TERMS: Final = _routine("unset_all_terms table")
REMOVE_ALL_OBJECTS: Final = _routine("remove_all_objects")
SELECT_STOPPING: Final = _routine("select_stopping site branches", Result.VALUE)
SELECT_CYCLING: Final = _routine("select_cycling site branches", Result.VALUE)
SELECT_AT_RANDOM: Final = _routine("select_at_random site branches", Result.VALUE)
SELECT_THEN_AT_RANDOM: Final = _routine("select_then_at_random site branches", Result.VALUE)
SELECT_THEN_PURELY: Final = _routine("select_then_purely site branches", Result.VALUE)

# The garbage collector
COLLECT_GARBAGE: Final = _routine("collect_garbage top mark count", optional="inputs", effects=BINDS | ALLOCATES)
COLLECT_RESULTS: Final = _routine("collect_results top mark count", optional="inputs", effects=BINDS | ALLOCATES)
RECLAIM: Final = _routine("reclaim top mark count", optional="inputs", effects=BINDS | ALLOCATES)
COLLECT_AROUND: Final = _routine(
    "collect_around top mark root", Result.VALUE, optional="inputs", effects=BINDS | ALLOCATES
)
COLLECT_AROUND_RESULT: Final = _routine(
    "collect_around_result top mark root", Result.VALUE, optional="inputs", effects=BINDS | ALLOCATES
)

# Frames that do not fit on the stack
DEFER: Final = _routine("defer target", Result.VALUE, variadic="a b c d e f")
CHOOSE_TO_DEFER: Final = _routine("choose_to_defer target", Result.VALUE)
DRIVE: Final = _routine("drive word", Result.VALUE, optional="base")
SAVE_FRAME: Final = _routine("save_frame target", variadic="a b c d e f")
SAVE_LOCALS: Final = _routine("save_locals a", variadic="b c d e f")
POP_SAVED: Final = _routine("pop_saved", Result.VALUE)

# Spacing
BEGIN_TEXT: Final = _routine("begin_text", spacing=Spacing.BEGINS_TEXT)
BEGIN_TIGHT: Final = _routine("begin_tight", spacing=Spacing.BEGINS_TEXT)
BEGIN_LETTER: Final = _routine("begin_letter letter", spacing=Spacing.BEGINS_TEXT)
BEGIN_TIGHT_LETTER: Final = _routine("begin_tight_letter letter", spacing=Spacing.BEGINS_TEXT)
SETTLE_SPACE: Final = _routine("settle_space", spacing=Spacing.AS_CODED)
NO_SPACE: Final = _routine("no_space", spacing=Spacing.CANCELS_SPACE)
HARD_SPACE: Final = _routine("hard_space", spacing=Spacing.AS_CODED)
FORCE_SPACE: Final = _routine("force_space", spacing=Spacing.AS_CODED)
SPACE_TIMES: Final = _routine("space_times number", spacing=Spacing.AS_CODED)
END_LINE: Final = _routine("end_line", spacing=Spacing.ENDS_LINE, line_breaks="\n")
END_PARAGRAPH: Final = _routine("end_paragraph", spacing=Spacing.ENDS_LINE, line_breaks="\n\n")
END_TRACE_LINE: Final = _routine("end_trace_line", spacing=Spacing.ENDS_LINE)
LEAVE_BLANK_LINES: Final = _routine("leave_blank_lines wanted", spacing=Spacing.ENDS_LINE)

# Printing values
PRINT_NUMBER: Final = _routine("print_number value", spacing=Spacing.PRINTS_TEXT)
PRINT_WORD: Final = _routine("print_word word", internal="listed", spacing=Spacing.PRINTS_VALUE)
PRINT_VALUE: Final = _routine("print_value value", internal="listed", spacing=Spacing.PRINTS_VALUE)
PRINT_OR_COLLECT: Final = _routine("print_or_collect value", spacing=Spacing.PRINTS_VALUE)
TRACE_VALUE: Final = _routine("trace_value value", spacing=Spacing.AS_CODED)

# Styles and areas
APPLY_STYLE: Final = _routine("apply_style")
SET_ROMAN: Final = _routine("set_roman")
ADD_STYLE: Final = _routine("add_style style", spacing=Spacing.AS_CODED)
SET_BODY_STYLE: Final = _routine("set_body_style style foreground background")
ENTER_STYLE: Final = _routine("enter_style added kept", optional="foreground background")
LEAVE_STYLE: Final = _routine("leave_style", spacing=Spacing.AS_CODED)
HIDE_TEXT: Final = _routine("hide_text", spacing=Spacing.AS_CODED)
OPEN_SPAN: Final = _routine("open_span", spacing=Spacing.AS_CODED)
OPEN_DIV: Final = _routine("open_div margin", spacing=Spacing.ENDS_LINE)
OPEN_FLOAT: Final = _routine("open_float width margin on_right", spacing=Spacing.ENDS_LINE)
CLOSE_FLOAT: Final = _routine("close_float margin", spacing=Spacing.ENDS_LINE)
STATUS_LINES: Final = _routine("status_lines height", Result.VALUE, optional="asked")
OPEN_STATUS_BAR: Final = _routine("open_status_bar height", status_bar=StatusBar.OPENS)
FILL_STATUS_BAR: Final = _routine("fill_status_bar", spacing=Spacing.ENDS_LINE)
CLOSE_STATUS_BAR: Final = _routine("close_status_bar", spacing=Spacing.ENDS_LINE, status_bar=StatusBar.CLOSES)
OPEN_INLINE_STATUS_BAR: Final = _routine("open_inline_status_bar", spacing=Spacing.AS_CODED, status_bar=StatusBar.OPENS)
CLOSE_INLINE_STATUS_BAR: Final = _routine(
    "close_inline_status_bar", spacing=Spacing.AS_CODED, status_bar=StatusBar.CLOSES
)
CLEAR_WINDOW: Final = _routine("clear_window window", spacing=Spacing.AS_CODED)
PROGRESS_BAR: Final = _routine("progress_bar done total", spacing=Spacing.AS_CODED)
DIV_WIDTH: Final = _routine("div_width", Result.VALUE)
DIV_HEIGHT: Final = _routine("div_height", Result.VALUE)

# What a web page has in place of most of those
OPEN_PAGE_DIV: Final = _routine("open_page_div class margin", spacing=Spacing.ENDS_LINE)
CLOSE_PAGE_DIV: Final = _routine("close_page_div margin", spacing=Spacing.ENDS_LINE)
OPEN_PAGE_SPAN: Final = _routine("open_page_span kind number", spacing=Spacing.AS_CODED)
CLOSE_PAGE_SPAN: Final = _routine("close_page_span")
OPEN_LINK: Final = _routine("open_link words", spacing=Spacing.AS_CODED)
OPEN_RESOURCE_LINK: Final = _routine("open_resource_link resource", spacing=Spacing.AS_CODED)
OPEN_PAGE_STATUS: Final = _routine("open_page_status kind class", spacing=Spacing.ENDS_LINE)
CLOSE_PAGE_STATUS: Final = _routine("close_page_status", spacing=Spacing.ENDS_LINE)
SET_PAGE_STYLE: Final = _routine("set_page_style class")
SET_PAGE_ROMAN: Final = _routine("set_page_roman")
CLEAR_PAGE: Final = _routine("clear_page part", spacing=Spacing.ENDS_LINE)
CLEAR_PAGE_STATUS: Final = _routine("clear_page_status")
CLEAR_OLD_TEXT: Final = _routine("clear_old_text")
PAGE_DIV_SIZE: Final = _routine("page_div_size dimension", Result.VALUE)
PAGE_PROGRESS_BAR: Final = _routine("page_progress_bar done total", spacing=Spacing.ENDS_LINE)

# Input and words
GET_INPUT: Final = _routine("get_input", Result.VALUE, effects=ALLOCATES, spacing=Spacing.ENDS_LINE)
GET_KEY: Final = _routine("get_key", Result.VALUE, spacing=Spacing.AS_CODED)
IS_UNKNOWN_WORD: Final = _routine("is_unknown_word value", Result.TRUTH)
SPLIT_WORD: Final = _routine("split_word word", Result.VALUE, effects=ALLOCATES)
JOIN_WORDS: Final = _routine("join_words list", Result.VALUE, effects=ALLOCATES)

# The interpreter
QUIT_WITH_STATUS: Final = _routine("quit_with_status status", Result.NEVER)
RESTART_STORY: Final = _routine("restart_story", Result.NEVER)
SAVE_GAME: Final = _routine("save_game", Result.VALUE, spacing=Spacing.AS_CODED)
RESTORE_GAME: Final = _routine("restore_game", spacing=Spacing.AS_CODED)
SAVE_UNDO_STATE: Final = _routine("save_undo_state", Result.VALUE, spacing=Spacing.AS_CODED)
UNDO: Final = _routine("undo", Result.TRUTH)
START_TRANSCRIPT: Final = _routine("start_transcript", Result.TRUTH, spacing=Spacing.AS_CODED)
HAS_HEADER_FLAGS: Final = _routine("has_header_flags address flags", Result.TRUTH)
PRINT_SERIAL_NUMBER: Final = _routine("print_serial_number", spacing=Spacing.AS_CODED)
PRINT_MEMORY_STATISTICS: Final = _routine(
    "print_memory_statistics heap_words aux_words long_term_words", spacing=Spacing.AS_CODED
)
