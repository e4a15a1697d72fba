"""The part of @why that is about the player's words: what they were taken for, or why nothing took them.

It knows no library. The parser is taken to be the predicate that does the most work on the words without printing.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Final

from dgz.diagnostics import Span
from dgz.diagnostics.suggest import nearest
from dgz.evaluate.values import Object, Value, Word
from dgz.language import builtins
from dgz.program import model, walk
from dgz.workbench.debugger.game import Game
from dgz.workbench.debugger.inspection.failures import describe, explain, furthest_failure, spell_words
from dgz.workbench.debugger.inspection.goals import goal_name
from dgz.workbench.debugger.inspection.recording import Attempt, Call, Recording, Words
from dgz.workbench.debugger.output.spelling import file_and_line, spell

_NEAREST_RULES: Final = 5
_OBJECTS_PER_WORD: Final = 4


class Parsing:
    def __init__(self, game: Game, recording: Recording, line: str) -> None:
        self._game = game
        self._recording = recording
        self._typed = [word for word in game.machine.lexicon.line(line) if isinstance(word, Word | int)]
        self.calls = self._calls_to_parser()

    def _calls_to_parser(self) -> list[Call]:
        words, calls = set(self._typed), []
        outer = (attempt for attempt in self._recording.attempts if attempt.is_loud or not attempt.call)
        for call in sorted((call for attempt in outer for call in attempt.calls), key=lambda call: call.time):
            is_about_input = any(words.intersection(each) for each in call.word_lists.values())
            if is_about_input and call.has_output and not call.is_loud and isinstance(call.point.goal, model.Query):
                calls.append(call)
                words |= call.derived_words
        work: Counter[str] = Counter()
        for call in calls:
            if _command_of(call)[0] not in self._typed[1:] or _command_of(call)[0] == self._typed[0]:
                work[goal_name(call.point.goal)] += call.size + 1
        return [call for call in calls for name, _ in work.most_common(1) if goal_name(call.point.goal) == name]

    def lines(self) -> Iterator[str]:
        first_tries: dict[Words, Call] = {}
        for call in self.calls:
            first_tries.setdefault(_command_of(call), call)
        has_failed = any(not call.solutions for call in first_tries.values())
        for command, call in first_tries.items():
            if call.solutions:
                yield from self._success(command, call)
            else:
                yield f"Not understood: {call.text} has no solution.  {file_and_line(call.point.span)}"
                yield from self._nearest_rules(command, [call])
        if not self.calls and self._typed:  # one predicate both parses and acts
            calls = [call for attempt in self._recording.attempts if not attempt.call for call in attempt.calls]
            yield from self._nearest_rules(tuple(self._typed), calls, says_if_none=False)
        if has_failed or not self.calls:
            yield from self._words()

    def _success(self, command: Words, call: Call) -> Iterator[str]:
        yield "Understood:"
        for answer in dict.fromkeys(call.answers):
            yield f"  {answer}"
        rules = [each for each in _beneath([call]) if self._is_for(each, command) and self._led_to_success(each, call)]
        for span in dict.fromkeys(attempt.rule.span for attempt in rules[:1]):
            yield f"  by {self._source(span)}"

    def _led_to_success(self, attempt: Attempt, top: Call) -> bool:
        if not attempt.has_succeeded or self._failure_after(attempt):
            return False
        return all(each.has_succeeded for each in attempt.ancestors() if each.time > top.time)

    # Rules

    def _nearest_rules(self, command: Words, calls: list[Call], *, says_if_none: bool = True) -> Iterator[str]:
        is_own = self._game.workspace.is_own
        found: dict[Span, tuple[int, list[str]]] = {}  # by the rule: the work done, or -1 if it is for any verb
        attempts = list(_beneath(calls))
        for attempt in attempts:
            is_own_rule = attempt.call in calls and is_own(attempt.rule.span) and says_if_none
            if not attempt.has_begun or not (self._is_for(attempt, command) or is_own_rule):
                continue
            failure = self._failure_after(attempt) if attempt.has_succeeded else furthest_failure(attempt.calls)
            if failure:
                progress = failure.size + sum(call.solutions > 0 for call in attempt.calls)
                rank = progress if self._is_for(attempt, command) else -1
                found.setdefault(attempt.rule.span, (rank, explain(failure)))
        begun = {attempt.rule for attempt in attempts if attempt.has_begun}
        for call in (*calls, *(call for attempt in attempts for call in attempt.calls)):
            for rule, difference in self._mismatched_heads(call, command):
                if rule not in begun:
                    found.setdefault(rule.span, (0, [difference]))
        if not found:
            if says_if_none:
                yield f"No rule is for commands that begin with {spell_words(command[:1])}."
            return
        yield "The rules that came nearest:"
        ranked = sorted(found, key=lambda span: (found[span][0] < 0, not is_own(span), -found[span][0]))
        for span in ranked[:_NEAREST_RULES]:
            yield f"  {self._source(span)}"
            yield from (f"      {line}" for line in found[span][1])
        if len(ranked) > _NEAREST_RULES:
            yield f"  ... and {len(ranked) - _NEAREST_RULES} more"

    def _is_for(self, attempt: Attempt, command: Words) -> bool:
        """Whether the head of its rule names the first word."""
        rule = attempt.rule
        firsts = (term.items[0] if isinstance(term, model.List) else term for term in rule.head[:1])
        return any(command[0] in (self._accepted(term, rule) or ()) for term in firsts)

    def _accepted(self, term: model.Term, rule: model.Rule) -> list[Value] | None:
        """The values that a term of the head stands for. None if that is any."""
        constants = self._game.machine.constants
        for slashes in map(walk.alternatives, rule.body[: rule.slashes]):
            if slashes and slashes[0] == term:
                return [constants.ground(option) for option in slashes[1]]
        return [constants.ground(term)] if isinstance(term, model.Word | model.Number) else None

    def _failure_after(self, attempt: Attempt) -> Call | None:
        """A line of a grammar table succeeds, and it is the rule that has looked it up that fails."""
        if attempt.call is None:
            return None
        later = [each.time for each in attempt.call.attempts if each.time > attempt.time]
        calls = attempt.call.caller.calls
        return furthest_failure(each for each in calls if attempt.time < each.time < min(later, default=each.time + 1))

    def _mismatched_heads(self, call: Call, command: Words) -> Iterator[tuple[model.Rule, str]]:
        positions = [position for position, words in call.word_lists.items() if words == command]
        if not positions or not isinstance(call.point.goal, model.Query):
            return
        for rule in self._game.machine.predicate(goal_name(call.point.goal)).rules:
            pattern = rule.head[positions[0]]
            if not isinstance(pattern, model.List) or command[0] not in (self._accepted(pattern.items[0], rule) or ()):
                continue
            for index, term in enumerate(pattern.items):
                accepted = self._accepted(term, rule)
                wanted = " or ".join(spell_words([word]) for word in accepted) if accepted else "another word"
                if index == len(command):
                    yield rule, f"wants {wanted} after {spell_words(command)}"
                    break
                if accepted and command[index] not in accepted:
                    yield rule, f"wants {wanted} in place of {spell_words([command[index]])}"
                    break
            else:
                if pattern.tail == model.NIL and len(command) > len(pattern.items):
                    yield rule, f"wants nothing after {spell_words(command[: len(pattern.items)])}"

    def _source(self, span: Span) -> str:
        return f"{file_and_line(span)}  {self._game.workspace.head_at(span)}"

    # Words

    def _words(self) -> Iterator[str]:
        machine = self._game.machine
        rules = {attempt.rule for attempt in self._recording.attempts if attempt.calls or attempt.lookups}
        maps = [
            goal.word_map for rule in rules for goal in walk.walk(rule.body) if isinstance(goal, model.DetermineObject)
        ]
        lines, explained = [], set()
        for word in dict.fromkeys(word for word in self._typed if isinstance(word, Word)):
            if not word.is_known:
                meant = nearest(word.stem, machine.program.dictionary)
                lines.append(f'  "{word.stem}" is not in the dictionary' + (f'; "{meant}" is' if meant else ""))
                continue
            texts = {text for each in maps for text in each.objects_of if text.startswith(word.stem)}
            texts = {text for text in texts if machine.lexicon.word(text) == word}
            numbers = {number for each in maps for text in texts for number in each.objects_of.get(text) or ()}
            named = [machine.world.objects[number - 1] for number in sorted(numbers)]
            if named:
                more = f" and {len(named) - _OBJECTS_PER_WORD} more" if len(named) > _OBJECTS_PER_WORD else ""
                lines.append(f"  {spell_words([word])} names {' '.join(map(spell, named[:_OBJECTS_PER_WORD]))}{more}")
            for candidate in named[:_OBJECTS_PER_WORD]:
                if candidate not in explained:
                    explained.add(candidate)
                    lines += (f"      {line}" for line in self._rejections(candidate))
        if lines:
            yield "The words:"
            yield from lines

    def _rejections(self, candidate: Object) -> list[str]:
        """Nothing, if it has passed the tests of a (determine object $) at least once."""
        reasons = []
        for attempt in self._recording.attempts:
            times = [lookup.time for lookup in attempt.lookups[1:]] + [
                attempt.calls[-1].time + 1 if attempt.calls else 0
            ]
            for lookup, end in zip(attempt.lookups, times, strict=False):
                if lookup.object is candidate:
                    failure = furthest_failure(
                        (each for each in attempt.calls if lookup.time < each.time < end), lookup.point
                    )
                    if failure is None:
                        return []
                    reasons.append(f"failed at {describe(failure)}")
        return [*list(dict.fromkeys(reasons))[:2], *self._whereabouts(candidate)] if reasons else []

    def _whereabouts(self, candidate: Object) -> Iterator[str]:
        store = self._recording.before.stores.get(builtins.PARENT)
        chain = [candidate]
        while store and type(parent := store.values.get(chain[-1])) is Object and parent not in chain:
            chain.append(parent)
        if len(chain) > 1:
            yield f"{spell(candidate)} has parent {', which has parent '.join(map(spell, chain[1:]))}"
        elif store:
            yield f"{spell(candidate)} has no parent"


def _command_of(call: Call) -> Words:
    return next(iter(call.word_lists.values()))


def _beneath(calls: list[Call]) -> Iterator[Attempt]:
    """In the order in which they began."""
    pending = [attempt for call in reversed(calls) for attempt in reversed(call.attempts)]
    while pending:
        attempt = pending.pop()
        yield attempt
        pending += [each for call in reversed(attempt.calls) for each in reversed(call.attempts)]
