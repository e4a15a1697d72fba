"""Chooses the runs of instructions that are worth a routine of their own, and where to call it."""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count
from operator import itemgetter
from typing import Final

from dgz.zcode.calls import CallGraph
from dgz.zcode.image import Image
from dgz.zcode.instructions import Code, Routine, Variable
from dgz.zcode.shrink.estimate import SizeEstimator
from dgz.zcode.shrink.outline.extract import Extract, Site
from dgz.zcode.shrink.outline.fragments import Fragments
from dgz.zcode.shrink.outline.runs import LONGEST_RUN, Occurrence, Run, repeated_runs
from dgz.zcode.shrink.prices import Prices

MOST_ARGUMENTS: Final = 7
MOST_VALUES: Final = 14  # that need a local or a word of the stack
MOST_RESULTS: Final = 3
ROUTINE_BYTES: Final = 7  # its header, its return, some padding, and perhaps a global for its address
SHORTEST_CALL: Final = 2.5


@dataclass(eq=False, slots=True)
class _Candidate:
    extract: Extract
    sites: dict[int, Site]
    gains: dict[int, float]  # by start: the bytes saved, less the price of the time lost
    saved: int  # bytes at each site
    cost: int
    used: list[int] = field(default_factory=list)


def outline(image: Image, prices: Prices, estimator: SizeEstimator, graph: CallGraph) -> None:
    code = Fragments(image, prices, estimator, graph)
    calls: dict[int, tuple[int, Code]] = {}
    added: dict[str, Routine] = {}
    for candidate in _best_cover(_Chooser(code, estimator).choose()):
        name = f"shared code {len(added) + 1}"
        extract = candidate.extract
        sites = [candidate.sites[start] for start in candidate.used]
        extract = extract.specialised(sites)
        added[name] = extract.routine(name, sites[0], code)
        calls.update((site.start, (extract.run.length, extract.call(name, site, code))) for site in sites)
    for name, extent in code.extents.items():
        result: Code = []
        position = extent.start
        while position < extent.stop:
            length, piece = calls.get(position) or (1, code.pieces[position])
            result += piece
            position += length
        image.routines[name].code = result
    image.routines.update(added)


class _Chooser:
    """Greedy, by what a candidate gains over those that it would displace."""

    def __init__(self, code: Fragments, estimator: SizeEstimator) -> None:
        self.code = code
        self.estimator = estimator
        self.gain_at = [0.0] * len(code.fragments)  # at the start of each run that is taken
        self.covered_from = list(range(len(code.fragments)))
        self.lengths: dict[int, int] = {}

    def choose(self) -> list[_Candidate]:
        serial = count()
        queue: list[tuple[float, int, _Candidate | tuple[Run, list[Occurrence]]]] = []
        for run, occurrences in repeated_runs(self.code):
            bound = len(occurrences) * _most_gain(run) - run.size - ROUTINE_BYTES
            if bound > 0 and _can_return_its_outcome(run):
                queue.append((-bound, next(serial), (run, occurrences)))
        heapq.heapify(queue)
        chosen = []
        while queue:
            _, _, entry = heapq.heappop(queue)
            if isinstance(entry, _Candidate):
                length, cost = entry.extract.run.length, entry.cost
                gain, starts = self._improvement(entry.gains, length, entry.saved, entry.extract.extra_instructions())
            else:
                run, occurrences = entry
                length, cost = run.length, run.size + ROUTINE_BYTES
                gain, starts = self._improvement(map(itemgetter(0), occurrences), length, _most_gain(run), slower=2)
            if gain <= cost:
                continue
            if queue and cost - gain > queue[0][0]:
                heapq.heappush(queue, (cost - gain, next(serial), entry))
            elif isinstance(entry, _Candidate):
                chosen.append(entry)
                for start in starts:
                    self._take(start, length, entry.gains[start])
            else:
                for candidate in self._candidates(*entry):
                    if (bound := sum(candidate.gains.values()) - candidate.cost) > 0:
                        heapq.heappush(queue, (-bound, next(serial), candidate))
        return chosen

    def _improvement(self, places: Iterable[int], length: int, saved: float, slower: int) -> tuple[float, list[int]]:
        """For a run that saves so many bytes at each place, and takes so many more instructions."""
        gain_at, covered_from, prices = self.gain_at, self.covered_from, self.code.prices
        total, starts, end = 0.0, [], 0
        for start in places:
            if start >= end:
                gain, first = saved - slower * prices[start], covered_from[start]
                if gain > gain_at[first] and (gain := gain - sum(gain_at[first : start + length])) > 0:
                    total += gain
                    starts.append(start)
                    end = start + length
        return total, starts

    def _take(self, start: int, length: int, gain: float) -> None:
        for other in range(self.covered_from[start], start + length):
            if other in self.lengths:
                end = other + self.lengths.pop(other)
                self.covered_from[other:end] = range(other, end)
                self.gain_at[other] = 0
        self.covered_from[start : start + length] = [start] * length
        self.lengths[start] = length
        self.gain_at[start] = gain

    def _candidates(self, run: Run, occurrences: list[Occurrence]) -> Iterator[_Candidate]:
        """One for each set of results, and one more for each set of constants that several occurrences pass."""
        by_results: dict[tuple[int, ...], list[Site]] = {}
        for occurrence in occurrences:
            site = Site.at(occurrence, run, self.code)
            if site is not None and len(site.results) + run.stacked <= MOST_RESULTS:
                by_results.setdefault(site.results, []).append(site)
        for results, sites in by_results.items():
            by_constants: dict[tuple[object, ...], list[Site]] = {}
            for site in sites:
                constants = tuple([None if type(arg) is Variable else arg for arg in site.inputs])
                by_constants.setdefault(constants, []).append(site)
            groups = [sites]
            if len(by_constants) > 1:
                groups += by_constants.values()
            for group in groups:
                if len(group) > 1:
                    extract = Extract(run, results).specialised(group)
                    arguments = len(run.inputs) - len(extract.fixed)
                    if arguments <= MOST_ARGUMENTS and arguments + run.changed.bit_count() <= MOST_VALUES:
                        yield self._candidate(extract, group)

    def _candidate(self, extract: Extract, sites: list[Site]) -> _Candidate:
        wide = sum(map(self.estimator.is_wide, extract.fixed.values()))
        size = extract.run.size + wide
        saved = size - extract.call_bytes(len(sites))
        slower, prices = extract.extra_instructions(), self.code.prices
        gains = {site.start: gain for site in sites if (gain := saved - slower * prices[site.start]) > 0}
        cost = size + ROUTINE_BYTES + extract.extra_bytes()
        return _Candidate(extract, {site.start: site for site in sites}, gains, saved, cost)


def _most_gain(run: Run) -> float:
    """An optimistic guess at the bytes saved in one place."""
    gain = run.size - SHORTEST_CALL
    if run.inputs:
        gain -= 1  # an argument
    if run.stacked:
        gain -= 1  # the call's store byte
    if run.branches:
        gain -= 3  # a jz after the call
    return gain


def _can_return_its_outcome(run: Run) -> bool:
    """A routine can return one word for the stack, or else say whether the run left by a branch."""
    return run.stacked == 0 or (run.stacked == 1 and not run.branches)


def _best_cover(candidates: list[_Candidate]) -> list[_Candidate]:
    """Finds the best occurrences for the chosen runs, and drops the runs that then do not pay for themselves."""
    for _ in range(2):
        _cover(candidates)
        candidates = [each for each in candidates if sum([each.gains[start] for start in each.used]) > each.cost]
    return candidates


def _cover(candidates: list[_Candidate]) -> None:
    starting: dict[int, list[_Candidate]] = {}
    for candidate in candidates:
        candidate.used = []
        for start in candidate.gains:
            starting.setdefault(start, []).append(candidate)
    known = max(starting, default=0) + LONGEST_RUN + 1
    best_from = [0.0] * known  # from `known` on
    best = 0.0
    taken = []
    for start in sorted(starting, reverse=True):
        best_from[start:known] = [best] * (known - start)
        known = start
        choice = None
        for candidate in starting[start]:
            gain = candidate.gains[start] + best_from[start + candidate.extract.run.length]
            if gain > best:
                best, choice = gain, candidate
        best_from[start] = best
        if choice is not None:
            taken.append((start, choice))
    end = 0
    for start, candidate in reversed(taken):
        if start >= end:
            candidate.used.append(start)
            end = start + candidate.extract.run.length
