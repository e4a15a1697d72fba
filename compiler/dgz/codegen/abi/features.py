"""What a story may need of the support routines. Their source leaves out the rest, with `if FEATURE`."""

from enum import StrEnum


class Feature(StrEnum):
    COLLECT_ALWAYS = "COLLECT_ALWAYS"  # collect garbage at every safe point
    COLLECT_WORDS = "COLLECT_WORDS"
    COLOURS = "COLOURS"
    ENDINGS = "ENDINGS"  # it has (removable word endings)
    EXTENDED_WORDS = "EXTENDED_WORDS"
    HIDES_TEXT = "HIDES_TEXT"  # it turns the screen's stream off
    INLINE_STATUS = "INLINE_STATUS"
    INVISIBLE = "INVISIBLE"  # a style has `display: none`
    MAKES_WORDS = "MAKES_WORDS"  # it may put extended words on the heap
    MAPS_IN_CODE = "MAPS_IN_CODE"  # its word maps are routines, not tables
    NBSP = "NBSP"
    OBJECT_NAMES = "OBJECT_NAMES"
    QUICK_WORDS = "QUICK_WORDS"  # see Vocabulary.reads_quickly
    SPACE = "SPACE"
    SPANS = "SPANS"
    UPPERCASE = "UPPERCASE"
    WEB = "WEB"  # it runs in a web page
    WIDE_COUNTERS = "WIDE_COUNTERS"  # the counters of (select) are words, not bytes
    WINDOWS = "WINDOWS"  # it has a status bar of either kind
