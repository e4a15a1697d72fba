"""`--tune`: plays scripts on a story, and counts what runs, for the optimiser to use in the next build."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Final, NamedTuple

from dgz import counts as keys
from dgz.codegen.build import Generated
from dgz.codegen.emit.origin import Origin
from dgz.counts import BlockCount, Counts, CountsError
from dgz.diagnostics import Report
from dgz.language.runtime_errors import describe_error
from dgz.options import Options
from dgz.pipeline import Stages
from dgz.workbench.scripts import ScriptError, describe_turn, play_script, read_script, read_text
from dgz.zcode.heat.blocks import basic_blocks, fingerprint
from dgz.zcode.image import Image
from dgz.zcode.instructions import Instr, callee
from dgz.zcode.link.linker import Story, link
from dgzvm import Machine
from dgzvm.probes import Call, Probes

SEED: Final = 1  # as for `dgz test`, so that its scripts go the way that they were recorded
TURN_LIMIT: Final = 50_000_000  # instructions

Scripts = Mapping[Path, Sequence[str]]


class _Block(NamedTuple):
    routine: str
    number: int


def counts_for(sources: Sequence[Path], options: Options, paths: Sequence[Path], report: Report) -> Counts | None:
    """`paths` are scripts and folders of them, or one file of counts.

    Returns None if it leaves an error in the report, or if the sources have one, which their own build will report.
    """
    try:
        if any(path.suffix == keys.SUFFIX for path in paths):
            return _stored_counts(paths)
        scripts = {path: read_script(path) for each in paths for path in _script_files(each)}
    except ScriptError as error:
        report.error(f"--tune: {error}")
        return None
    except OSError as error:
        report.error(f"--tune: cannot read {error.filename}: {error.strerror}")
        return None
    return count_on(sources, options, scripts, report)


def count_on(sources: Sequence[Path], options: Options, scripts: Scripts, report: Report) -> Counts | None:
    stages = Stages(replace(options, share_code=False, debug=False, counts=None), Report())
    return stages.guarded(lambda: _count(stages, sources, scripts, report))


def _stored_counts(paths: Sequence[Path]) -> Counts:
    if len(paths) > 1:
        raise ScriptError(f"a {keys.SUFFIX} file takes the place of scripts, so it must be the only one")
    try:
        return Counts.from_json(read_text(paths[0]))
    except CountsError as error:
        raise ScriptError(f"{paths[0]} {error}; `dgz build --save-counts` writes a new one") from None


def _script_files(path: Path) -> list[Path]:
    if path.suffix.lower() == ".dg":
        raise ScriptError(f"{path} is a source file, not a script of commands")
    if not path.is_dir():
        return [path]
    found = sorted(each for each in path.rglob("*.in") if each.is_file())
    if not found:
        raise ScriptError(f"the folder {path} has no scripts, whose names end in .in")
    return found


def _count(stages: Stages, sources: Sequence[Path], scripts: Scripts, report: Report) -> Counts | None:
    """Plays twice: the counts of rules change the code, and layout needs the counts of the code that results."""
    files = stages.parse(sources)
    program = None if files is None else stages.resolve(files)
    if program is None or stages.report.has_errors:
        return None
    # Empty counts keep the optimiser from copying on a guess, which would hide the calls that are to be counted.
    plain = Stages(replace(stages.options, counts=Counts(1, events={}, blocks={})), Report()).compile(program)
    turns, blocks = _play(plain.image, scripts, report)
    counts = Counts(turns, _events(plain, blocks), blocks={})

    image = Stages(replace(stages.options, counts=counts), Report()).compile(program).image
    _, blocks = _play(image, scripts, Report())
    return replace(counts, blocks=_by_fingerprint(image, blocks))


def _play(image: Image, scripts: Scripts, report: Report) -> tuple[int, dict[_Block, BlockCount]]:
    """The number of turns, and the count of each block that ran."""
    story = link(_with_blocks_as_origins(image), may_outgrow=True)
    tally = _Tally(story)
    for path, script in scripts.items():
        if problem := tally.play(path, script):
            report.warning(f"--tune: {problem}", help="the story is tuned on what did run; `dgz play` says more")
    return tally.turns, tally.blocks


def _with_blocks_as_origins(image: Image) -> Image:
    """The linker reports origins by address, and so says where each block begins."""
    routines = {}
    for name, routine in image.routines.items():
        code = routine.code.copy()
        for number, positions in enumerate(basic_blocks(code)):
            origin = _Block(name, number)
            for position in positions:
                instr = code[position]
                assert isinstance(instr, Instr)
                copy = code[position] = instr.with_operands(instr.args, instr.store)
                copy.origin = origin
        routines[name] = replace(routine, code=code)
    return replace(image, routines=routines)


class _Tally:
    def __init__(self, story: Story) -> None:
        self.turns = 0
        self.blocks: dict[_Block, BlockCount] = {}
        self._story = story
        starts: dict[object, int] = {}
        for address, origin in story.origins:
            starts.setdefault(origin, address)
        # A block that takes no bytes has the address of the next, which then replaces it here.
        self._block_at = {address: origin for origin, address in starts.items() if isinstance(origin, _Block)}

    def play(self, path: Path, script: Sequence[str]) -> str | None:
        """Says what first went wrong, if anything did."""
        probes = Probes(count_executions=True)
        first_turn = self.turns
        problems = []

        def error_raised(calls: list[Call]) -> None:
            turn = describe_turn(path, script, self.turns - first_turn)
            problems.append(f"{turn}: {describe_error(calls[-1].locals[0])}")

        def before_turn(turn: int) -> None:
            if turn:
                self._end_turn(probes.executions)

        if "runtime_error" in self._story.routines:
            probes.break_at(self._story.symbols["runtime_error"] + 1, error_raised)
        ending = play_script(Machine(self._story.data, seed=SEED, probes=probes), script, TURN_LIMIT, before_turn)
        self._end_turn(probes.executions)
        if ending.fault:
            cause = ending.fault.removesuffix(" (see --turn-limit)")  # which `dgz build` does not take
            problems.append(f"{describe_turn(path, script, ending.lines_sent)}: {cause}")
        return problems[0] if problems else None

    def _end_turn(self, executions: dict[int, int]) -> None:
        for address, runs in executions.items():
            if runs and (block := self._block_at.get(address)):
                before = self.blocks.get(block) or BlockCount(0, 0, self.turns)
                self.blocks[block] = BlockCount(before.runs + runs, before.turns + 1, before.first_turn)
        executions.clear()
        self.turns += 1


def _by_fingerprint(image: Image, blocks: Mapping[_Block, BlockCount]) -> dict[str, list[BlockCount]]:
    """A routine that never ran has an empty list."""
    result: dict[str, list[BlockCount]] = {}
    never = BlockCount(0, 0, 0)
    for name, routine in image.routines.items():
        numbers = range(len(basic_blocks(routine.code)) if _Block(name, 0) in blocks else 0)
        result[fingerprint(routine)] = [blocks.get(_Block(name, number), never) for number in numbers]
    return result


def _events(generated: Generated, blocks: Mapping[_Block, BlockCount]) -> Counter[str]:
    """Turns the counts of blocks into those of rules and predicates, by the origins of their instructions."""
    events: Counter[str] = Counter()
    emitted = generated.routines
    predicate_of = {summary.name: variant.predicate.name for variant, summary in emitted.summaries.items()}
    for name, routine in generated.image.routines.items():
        if _Block(name, 0) not in blocks:
            continue
        begun: set[Origin] = set()
        for number, positions in enumerate(basic_blocks(routine.code)):
            count = blocks.get(_Block(name, number))
            runs = count.runs if count else 0
            for instr in routine.code[positions.start : positions.stop]:
                assert isinstance(instr, Instr)
                called, origin = predicate_of.get(callee(instr) or ""), instr.origin
                if called is not None:
                    events[keys.query_key(called)] += runs
                if not isinstance(origin, Origin):
                    continue
                events[keys.instruction_key(origin.predicate)] += runs
                if origin.rule is not None and called is not None:
                    events[keys.call_key(origin.predicate, origin.rule, called)] += runs
                # A rule may begin with the code of another, which is inlined into it.
                while origin is not None and origin not in begun:
                    begun.add(origin)
                    if origin.rule is not None:
                        events[keys.rule_key(origin.predicate, origin.rule)] += runs
                    origin = origin.caller
    return +events
