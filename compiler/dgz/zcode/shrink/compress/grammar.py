"""Chooses the pieces that a set of texts is spelt with, so that the pieces and the spellings together are small.

A piece is a character, a syllable that fits in one word of Z-text, a word of the story's dictionary, or a phrase, which
is spelt with shorter pieces. Sizes are in nibbles.

It is a local search. Each round spells every text as cheaply as the pieces allow, drops the pieces that do not pay for
themselves, and adds the runs of pieces that would.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from math import inf
from typing import Final

from dgz.zcode.shrink.outline.repeats import repeats

# The lengths of the codes. The most used pieces have short ones, and the other words of the dictionary long ones.
SHORT: Final = 2
MEDIUM: Final = 3
LONG: Final = 4
# By its first byte, a code is either a short one, or one of 16 medium ones, or one of 256 long ones.
FIRST_BYTES: Final = 256
MEDIUM_PER_BYTE: Final = 16
LONG_PER_BYTE: Final = 256
MOST_PIECES: Final = 3000  # with medium codes; that leaves first bytes for MOST_WORDS, and for some short codes
MOST_WORDS: Final = 8192
SHORT_CODE_SIZE: Final = 4  # its entry in a table
SYLLABLE_SIZE: Final = 4
SYLLABLE_LETTERS: Final = 3

GROWING_ROUNDS: Final = 8
PRUNING_ROUNDS: Final = 3
# While pieces are being added, a use of one is charged this share of its part of the piece's own size.
AMORTISED: Final = 0.8
LONGEST_RUN: Final = 4  # pieces
LONGEST_PIECE: Final = 200  # characters; it bounds the time that spelling takes
SEED_LENGTHS: Final = range(4, 40)  # in words, of the repeats that the search begins with
_WORD: Final = re.compile(r" ?\w+|.", re.DOTALL)


class Grammar:
    """`words` each begin with a space, and have their index in the dictionary. `letters` take one Z-character."""

    def __init__(self, words: Mapping[str, int], letters: str) -> None:
        self.texts: dict[str, list[str]] = {}  # with their spellings
        self.phrases: dict[str, list[str]] = {}
        self.uses: Counter[str] = Counter()
        self.short: dict[str, None] = {}
        self._words = words
        self._letters = frozenset(letters + " ")
        self._first_bytes = FIRST_BYTES - _first_bytes_for(max(words.values(), default=-1) + 1, LONG_PER_BYTE)
        self._pieces: list[str] = []  # but for the characters and the words
        self._sizes: dict[str, int] = {}  # what it takes to store each piece
        self._otherwise: dict[str, int] = {}  # what a use would take without the piece
        self._short_code_worth = 0  # what the least of them saves

    def search(self, texts: Sequence[str], most_pieces: int) -> None:
        self.uses = _seeds(texts)
        self.short = dict.fromkeys(piece for piece, _ in self.uses.most_common(FIRST_BYTES // 2))
        self._pieces = [piece for piece in self.uses if len(piece) <= LONGEST_PIECE]
        for number in range(GROWING_ROUNDS + PRUNING_ROUNDS):
            is_growing = number < GROWING_ROUNDS
            self.spell(texts, AMORTISED if is_growing else 0)
            self._pieces = self._worthwhile(min(most_pieces, MOST_PIECES))
            if is_growing:
                self._pieces += self._promising_runs()

    def code_size(self, piece: str) -> int:
        if piece in self.short:
            return SHORT
        return LONG if piece in self._words else MEDIUM

    def size_of(self, spelling: Iterable[str]) -> int:
        return sum(map(self.code_size, spelling))

    def spell(self, texts: Sequence[str], amortised: float = 0) -> None:
        """Spells the texts, and the phrases that they use, and then gives out the short codes anew."""
        characters = chain.from_iterable(texts)
        pieces = sorted(dict.fromkeys(chain(self._pieces, self._words, characters)), key=len, reverse=True)
        speller = _Speller({piece: self._price(piece, amortised) for piece in pieces})
        self.texts = {text: speller.spell(text, longest=len(text)) for text in texts}
        self.uses = Counter(chain.from_iterable(self.texts.values()))
        self.phrases, self._sizes, self._otherwise = {}, {}, {}
        for piece in pieces:
            if len(piece) == 1 or piece not in self.uses:
                continue
            if piece in self._words:
                self._sizes[piece] = 0
                continue
            spelling = speller.spell(piece, longest=len(piece) - 1)
            self._sizes[piece] = self._otherwise[piece] = self.size_of(spelling)
            if self._is_syllable(piece):
                self._sizes[piece] = SYLLABLE_SIZE
            else:
                self.phrases[piece] = spelling
                self.uses.update(spelling)
        self._give_short_codes()

    def _price(self, piece: str, amortised: float) -> float:
        return self.code_size(piece) + amortised * self._sizes.get(piece, 0) / max(1, self.uses[piece])

    def _is_syllable(self, piece: str) -> bool:
        """A space before it is not stored."""
        return len(piece.removeprefix(" ")) <= SYLLABLE_LETTERS and self._letters.issuperset(piece)

    def _give_short_codes(self) -> None:
        savings = Counter({p: uses * ((LONG if p in self._words else MEDIUM) - SHORT) for p, uses in self.uses.items()})
        medium = sum(piece not in self._words for piece in self.uses)
        count = max(0, self._first_bytes - _first_bytes_for(medium, MEDIUM_PER_BYTE))
        best = [(piece, saving) for piece, saving in savings.most_common(count) if saving > SHORT_CODE_SIZE]
        self.short = dict.fromkeys(piece for piece, _ in best)
        self._short_code_worth = best[-1][1] if best else SHORT_CODE_SIZE

    def _gain(self, uses: int, otherwise: int, size: int) -> float:
        """Of having a piece. Its code takes the place of a short code, or of a part of one."""
        medium = uses * (otherwise - MEDIUM)
        short = uses * (otherwise - SHORT) - self._short_code_worth
        return max(medium, short) - size - (self._short_code_worth - SHORT_CODE_SIZE) / MEDIUM_PER_BYTE

    def _worthwhile(self, most: int) -> list[str]:
        gains = Counter({p: self._gain(self.uses[p], size, self._sizes[p]) for p, size in self._otherwise.items()})
        return [piece for piece, gain in gains.most_common(most) if gain > 0]

    def _promising_runs(self) -> Iterator[str]:
        """Also notes the uses and the size that each is expected to have."""
        runs: Counter[tuple[str, ...]] = Counter()
        for spelling in chain(self.texts.values(), self.phrases.values()):
            for length in range(2, LONGEST_RUN + 1):
                runs.update(zip(*[spelling[start:] for start in range(length)], strict=False))
        for run, count in runs.items():
            piece = "".join(run)
            if count > 1 and len(piece) <= LONGEST_PIECE and piece not in self.uses:
                otherwise = self.size_of(run)
                size = SYLLABLE_SIZE if self._is_syllable(piece) else otherwise
                if self._gain(count, otherwise, size) > 0:
                    self.uses[piece], self._sizes[piece] = count, size
                    if count > self._short_code_worth:
                        self.short[piece] = None
                    yield piece


def _first_bytes_for(codes: int, per_byte: int) -> int:
    return (codes + per_byte - 1) // per_byte


def _seeds(texts: Sequence[str]) -> Counter[str]:
    """The words, and the long runs of words, that occur more than once."""
    words: list[str | None] = [None]
    for text in texts:
        words += [*_WORD.findall(text), None]
    seeds = Counter({word: count for word, count in Counter(words).items() if word and count > 1})
    for length, starts in repeats(words, SEED_LENGTHS.stop):
        if length >= SEED_LENGTHS.start:
            seeds["".join(filter(None, words[starts[0] : starts[0] + length]))] = len(starts)
    return seeds


class _Node:
    """Of a trie. It has a price if a piece ends here."""

    __slots__ = ("children", "price")

    def __init__(self) -> None:
        self.children: dict[str, _Node] = {}
        self.price = inf


class _Speller:
    """Every character of a text must be a piece."""

    def __init__(self, prices: dict[str, float]) -> None:
        self._root = _Node()
        for piece, price in prices.items():
            node = self._root
            for character in piece:
                node = node.children.get(character) or node.children.setdefault(character, _Node())
            node.price = price

    def spell(self, text: str, longest: int) -> list[str]:
        """The cheapest spelling, with pieces of at most that length."""
        count = len(text)
        price_from = [inf] * count + [0]
        ends = list(range(1, count + 1))
        for start in reversed(range(count)):
            node = self._root
            for end in range(start + 1, min(count, start + longest) + 1):
                child = node.children.get(text[end - 1])
                if child is None:
                    break
                node = child
                price = node.price + price_from[end]
                if price <= price_from[start] and price != inf:
                    price_from[start], ends[start] = price, end
        spelling, start = [], 0
        while start < count:
            spelling.append(text[start : ends[start]])
            start = ends[start]
        return spelling
