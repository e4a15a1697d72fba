"""Gives a phrase another signature, and leaves its arguments, comments and line breaks as they are."""

from typing import NamedTuple

from dgz.workbench.lsp.documents import Clause
from dgz.workbench.lsp.scanner import Item, Phrase, Place


class Replacement(NamedTuple):
    place: Place  # in the clause
    text: str


def words_between_parameters(clause: Clause, phrase: Phrase) -> list[str]:
    """As they are written. There is one more of these than of parameters, and any may be empty."""
    return [clause.written(words[0].first, words[-1].last) if words else "" for words in _stretches(phrase)]


def reword(clause: Clause, phrase: Phrase, new_stretches: list[str]) -> list[Replacement]:
    parameters = phrase.parameters
    replacements = []
    for index, (words, new) in enumerate(zip(_stretches(phrase), new_stretches, strict=True)):
        if " ".join(word.text for word in words) == new:
            continue
        before = parameters[index - 1].last if index > 0 else None
        after = parameters[index].first if index < len(parameters) else None
        places = _joined_by_line([word.first for word in words])
        if not places:
            places = [_just_after(before) if before else _just_before(after or phrase.opener)]
        replacements.append(_fit(places[0], new, before, after))
        replacements += [Replacement(place, "") for place in places[1:]]
    return replacements


def _stretches(phrase: Phrase) -> list[list[Item]]:
    stretches: list[list[Item]] = [[]]
    for item in phrase.items:
        if item.text == "$":
            stretches.append([])
        else:
            stretches[-1].append(item)
    return stretches


def _joined_by_line(places: list[Place]) -> list[Place]:
    joined: list[Place] = []
    for place in places:
        if joined and joined[-1].line == place.line:
            joined[-1] = joined[-1]._replace(end=place.end)
        else:
            joined.append(place)
    return joined


def _just_after(place: Place) -> Place:
    return place._replace(start=place.end)


def _just_before(place: Place) -> Place:
    return place._replace(end=place.start)


def _fit(place: Place, words: str, before: Place | None, after: Place | None) -> Replacement:
    """Takes in the spaces that part the words from the parameters on their line, and leaves one for each."""
    joined = [words] if words else []
    if before and before.line == place.line:
        place = place._replace(start=before.end)
        joined.insert(0, "")
    if after and after.line == place.line:
        place = place._replace(end=after.start)
        joined.append("")
    return Replacement(place, " ".join(joined))
