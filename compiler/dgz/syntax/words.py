"""Splitting a run of text into words and simple values."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Final, Literal, NamedTuple

from dgz.diagnostics import Diagnostic, Span, fixes
from dgz.syntax.limits import MAX_DIFFERENT_WORDS, MAX_ERRORS, MAX_NUMBER, MAX_WORDS, too_much
from dgz.syntax.source import SPACE, Source
from dgz.syntax.tree import GLUE, Mention, Number, Object, Topic, Value, Variable, Word

NO_SPACE_BEFORE: Final = frozenset(".,:;!?)]}>%-")
NO_SPACE_AFTER: Final = frozenset("([{<-")
KEY_ESCAPES: Final = {"n": "\r", "s": " ", "b": "\b", "u": "\x10", "d": "\x11", "l": "\x12", "r": "\x13"}

# A bare word is text to print in a body, part of a name in a phrase, and a dictionary word in a list.
Context = Literal["body", "phrase", "list"]
Items = tuple[str | Value, ...]

_SPACES_TO_PYTHON: Final = "\x0b\x1c\x1d\x1e\x1f"  # `str.split` cuts at these too
_ESCAPE: Final = r"\\[^\x00-\x1f]"
NAME: Final = rf"(?:[^\x00-*,./:;=?@\[-^`{{-\x7f\xa0]|{_ESCAPE})*+"
# A chunk runs from one space to the next. It is made of pieces: `$X,` is a variable and then a bare comma.
CHUNK: Final = re.compile(rf"(?:[^{SPACE}\\]++|\\[^\x00-\x1f]?)++")
PIECE: Final = re.compile(
    rf"\$(?P<variable>{NAME})|#(?P<object>{NAME})|@(?P<word>(?:[^*|%/\\]|{_ESCAPE})*+)"
    rf"|(?P<bare>%|(?:[^%*$@#|\\]|{_ESCAPE})(?:[^%*$@#\\]|{_ESCAPE})*+)|(?P<other>.)"
)


class _Mistake(Exception):
    """Its args are a message and a way to put it right."""


class _StrayCharacter(_Mistake):
    """A mistake that a backslash would mend."""


class Splitter:
    """Splits the runs of one file. It works on chunks, the stretches between spaces, and remembers each."""

    def __init__(self, source: Source, separators: str) -> None:
        self.objects: dict[str, Mention] = {}
        self.errors: list[Diagnostic] = []
        self._source = source
        self._count = 0
        self._has_plain_spaces = not any(control in source.text for control in _SPACES_TO_PYTHON)
        self._separators = frozenset(separators)
        self._around_separators = re.compile(f"([{re.escape(separators)}])" if separators else "(?!)")
        self._known: dict[Context, dict[str, Items]] = {"body": {}, "phrase": {}, "list": {}}

    def split(self, run: str, offset: int, context: Context) -> Items:
        known = self._known[context]
        items: list[str | Value] = []
        position = 0
        is_plain = self._has_plain_spaces and run.isascii() and "\\" not in run
        chunks = run.split() if is_plain else CHUNK.findall(run)
        self._spend(len(chunks), offset)
        for chunk in chunks:
            found = known.get(chunk)
            if found is None:
                if len(known) > MAX_DIFFERENT_WORDS:
                    message = f"this file has more than {MAX_DIFFERENT_WORDS:,} different words"
                    raise too_much(message, self._source.span(offset))
                if chunk.isalpha() and context != "list" and self._separators.isdisjoint(chunk):
                    found = known[chunk] = (chunk,)
                elif len(self.errors) > MAX_ERRORS:
                    found = (Word("?"),)
                else:
                    start, position = _locate(chunk, run, position)
                    found = self._learn(chunk, offset + start, context)
            items += found
            if len(items) > MAX_WORDS:
                break
        if len(items) != len(chunks):
            self._spend(len(items) - len(chunks), offset)
        return tuple(items)

    def _spend(self, count: int, offset: int) -> None:
        self._count += count
        if self._count > MAX_WORDS:
            raise too_much(f"this file has more than {MAX_WORDS:,} words", self._source.span(offset))

    def _learn(self, chunk: str, offset: int, context: Context) -> Items:
        items: list[str | Value] = []
        errors = len(self.errors)
        if len(chunk) > MAX_WORDS:
            self._spend(len(chunk), offset)
        for piece in PIECE.finditer(chunk):
            try:
                if piece.lastgroup == "bare":
                    items += self._bare(piece, context)
                    continue
                value = self._value(piece, offset, context)
            except _Mistake as mistake:
                message, help = mistake.args
                span = self._span(piece, offset)
                offers = fixes.escape(piece[0], span) if isinstance(mistake, _StrayCharacter) else []
                self.errors.append(Diagnostic("error", message, span, help, fixes=offers))
                items.append(Word("?"))
                break
            items.append(value)
            if isinstance(value, Object) and value.name not in self.objects:
                self.objects[value.name] = Mention(value.name, self._span(piece, offset))
        if len(self.errors) == errors:
            self._known[context][chunk] = tuple(items)
        return tuple(items)

    def _span(self, piece: re.Match[str], offset: int) -> Span:
        return self._source.span(offset + piece.start(), len(piece[0]))

    def _value(self, piece: re.Match[str], offset: int, context: Context) -> Value:
        written, name = piece[0], piece[0][1:]
        if written[0] == "$":
            return Variable(unescape(name))
        if written == "*":
            return Topic()
        if written == "#":
            raise _StrayCharacter("`#` must be followed by the name of an object", "write \\# for the character itself")
        if written == "@" and self._source.text.startswith("(", offset + piece.end()):
            raise _Mistake("an access predicate must start at the left margin", "remove what stands before the `@`")
        if written == "@":
            raise _StrayCharacter("`@` must be followed by a dictionary word", "write \\@ for the character itself")
        if written[0] == "#":
            return Object(unescape(name))
        if written[0] == "@":
            return self._word(re.sub(r"\\(.)", lambda escape: KEY_ESCAPES.get(escape[1], escape[1]), name), context)
        if written == "|":
            raise _StrayCharacter("`|` only belongs in a list, before its tail", "write \\| for the character itself")
        raise _Mistake("this backslash has no character to escape", "write \\\\ for a backslash")

    def _word(self, text: str, context: Context) -> Word:
        if len(text) > 1:
            for char in text:
                if char in self._separators:
                    example = "write \\@ if this is text to print, or else " if context == "body" else ""
                    raise _Mistake(
                        f"`{char}` separates words, so it cannot be part of the dictionary word `{text}`",
                        f"{example}put spaces around `{char}` to make it a word of its own, or remove it",
                    )
                if char <= " " and context != "list":
                    raise _Mistake(
                        "a key such as @\\n or @\\s cannot be part of a longer dictionary word", "remove the backslash"
                    )
        return Word(text)

    def _bare(self, piece: re.Match[str], context: Context) -> Iterator[str | Value]:
        text = unescape(piece[0])
        if context == "list":
            yield _number(text, context) or self._word(text, context)
            return
        parts = [part for part in self._around_separators.split(text) if part]
        for index, part in enumerate(parts):
            yield _number(part, context) or part
            if context == "body":
                following = parts[index + 1][0] if index + 1 < len(parts) else piece.string[piece.end() :][:1]
                if self._glued(part, following, last=index + 1 == len(parts)):
                    yield GLUE

    def _glued(self, part: str, following: str, last: bool) -> bool:
        """Whether the cut made at a separator needs glue, to print without a space as it was written."""
        if following in NO_SPACE_BEFORE:
            return False
        if part in self._separators:
            return part not in NO_SPACE_AFTER and not (last and following in ("", "*"))
        return not last


class Occurrence(NamedTuple):
    value: Value
    span: Span


class LocatingSplitter(Splitter):
    """Also notes where each value stands, which is too slow to do for every file."""

    def __init__(self, source: Source, separators: str) -> None:
        super().__init__(source, separators)
        self.occurrences: list[Occurrence] = []

    def split(self, run: str, offset: int, context: Context) -> Items:
        for chunk in CHUNK.finditer(run):
            for piece in PIECE.finditer(chunk[0]):
                with suppress(_Mistake):
                    self.occurrences += self._in_piece(piece, offset + chunk.start(), context)
        return super().split(run, offset, context)

    def _in_piece(self, piece: re.Match[str], offset: int, context: Context) -> Iterator[Occurrence]:
        if piece.lastgroup != "bare":
            yield Occurrence(self._value(piece, offset, context), self._span(piece, offset))
            return
        # Outside a list, a number may have separators such as a comma around it.
        parts = [piece[0]] if context == "list" else self._around_separators.split(piece[0])
        offset += piece.start()
        for part in parts:
            text = unescape(part)
            if number := _number(text, context):
                yield Occurrence(number, self._source.span(offset, len(part)))
            elif context == "list":
                yield Occurrence(self._word(text, context), self._source.span(offset, len(part)))
            offset += len(part)


def _locate(chunk: str, run: str, position: int) -> tuple[int, int]:
    """Its first place as a whole chunk. `position` must lie between chunks."""
    if "\\" in run:  # then a space may be escaped
        return next(match.span() for match in CHUNK.finditer(run, position) if match[0] == chunk)
    while True:
        start = run.index(chunk, position)
        end = start + len(chunk)
        if (start == 0 or run[start - 1] in SPACE) and (end == len(run) or run[end] in SPACE):
            return start, end
        position = end


def _number(text: str, context: Context) -> Number | None:
    if not (text.isdigit() and text.isascii()) or (text[0] == "0" and len(text) > 1):
        return None
    if len(text) <= 5 and int(text) <= MAX_NUMBER:
        return Number(int(text))
    if context == "body":
        return None
    raise _Mistake(
        f"{text} is too large: numbers go from 0 to {MAX_NUMBER}",
        f"count in larger units, or write @{text} if it only needs to be printed and compared",
    )


def unescape(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text) if "\\" in text else text


def signature(items: Items | list[str | Value]) -> tuple[str, tuple[Value, ...]]:
    """The name and the arguments of a phrase."""
    words, args = [], []
    for item in items:
        if isinstance(item, str):
            words.append(item if item.isalnum() else escape_word(item))
        else:
            words.append("$")
            args.append(item)
    return " ".join(words), tuple(args)


def escape_word(word: str) -> str:
    """Keeps apart the names that would be alike: (pay \\$) and (pay $), (a\\ b) and (a b)."""
    return word if word.isalnum() else re.sub(r"([$ \\])", r"\\\1", word)
