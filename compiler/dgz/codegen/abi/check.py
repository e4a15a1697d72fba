"""Checks the support library against itself and against support.py, for every choice of features at once.

A story links only some of the library, so a mistake in the rest would otherwise wait for the story that needs it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Final

from dgz.codegen.abi import support
from dgz.codegen.abi.callees import Result, Spacing, SupportRoutine
from dgz.codegen.abi.features import Feature
from dgz.codegen.abi.symbols import SHARED_GLOBALS, STORY_SYMBOLS
from dgz.ir.effects import ALLOCATES, BINDS
from dgz.zcode.errors import CodeError
from dgz.zcode.image import LINKER_SYMBOLS
from dgz.zcode.opcodes import BY_REFERENCE
from dgz.zcode.zasm import KINDS, Condition, Line, conditional_lines

# The fewest arguments of those routines outside support.py whose callers may leave some out.
_FEWEST_ARGUMENTS: Final = {"bind": 2, "each_root": 5, "flatten": 4, "match_nested": 3, "would_unify": 2}
_ALWAYS_DEFINED: Final = STORY_SYMBOLS | LINKER_SYMBOLS | {"sp", "rtrue", "rfalse", "->"}
_TABLE_KEYWORDS: Final = frozenset({"static", "dynamic", "words", "bytes", "="})
_RETURNS_TRUE: Final = frozenset({"rtrue", "print_ret"})
_RETURNS_OTHER: Final = frozenset({"rfalse", "ret", "ret_popped"})


@dataclass(eq=False, slots=True)
class _Definition:
    header: Line
    condition: Condition
    parameters: list[str] = field(default_factory=list)
    variables: list[str] = field(default_factory=list)
    labels: dict[str, list[Condition]] = field(default_factory=dict)
    statements: list[tuple[Line, Condition, list[str]]] = field(default_factory=list)  # an operation, and its operands
    mentioned: set[str] = field(default_factory=set)  # other definitions
    written: set[str] = field(default_factory=set)
    returns: set[str] = field(default_factory=set)  # the instructions by which it does


_Library = Mapping[str, list[_Definition]]  # a name may have a definition on each side of an `if`


def check_library(sources: Mapping[str, str]) -> None:
    """`sources` has the text of each file. Raises CodeError at the first mistake."""
    library = _read(sources)
    for definitions in library.values():
        for definition in definitions:
            _check_statements(definition, library)
    for variable in SHARED_GLOBALS:
        if "@" + variable.name not in library:
            raise CodeError(f"generated code uses the global {variable.name}, which no .zasm file declares")
    for routine in support.ROUTINES.values():
        if not _covers([each.condition for each in library.get(routine.name, ())], frozenset()):
            raise CodeError(f"generated code may call {routine.name}, which the .zasm files do not always define")
        for definition in library[routine.name]:
            _check_description(routine, definition, library)


def _read(sources: Mapping[str, str]) -> _Library:
    library: dict[str, list[_Definition]] = defaultdict(list)
    for file, text in sources.items():
        definition = None
        for line, condition in conditional_lines(file, text):
            for feature, _ in condition:
                if feature not in Feature.__members__:
                    raise line.error(f"this is under `if {feature}`, but there is no such feature")
            words = line.tokens()
            if words[0] in KINDS and len(words) > 1:
                definition = _begin(line, condition, words)
                library["@" + words[1] if words[0] == "global" else words[1]].append(definition)
                continue
            if definition is None:
                raise line.error("expected routine, table, constant, global or string")
            if words[0].endswith(":"):
                definition.labels.setdefault(words.pop(0)[:-1], []).append(condition)
            if words:
                definition.statements.append((line, condition, words))
    return dict(library)


def _begin(header: Line, condition: Condition, words: list[str]) -> _Definition:
    definition = _Definition(header, condition)
    kind, _, *rest = words
    if kind == "routine":
        definition.variables = rest
        definition.parameters = rest[: rest.index("|")] if "|" in rest else rest
    else:
        definition.statements.append((header, condition, [kind, *(w for w in rest if w not in _TABLE_KEYWORDS)]))
    return definition


def _check_statements(definition: _Definition, library: _Library) -> None:
    """Also notes what the definition mentions and writes, and how it returns."""
    known = _ALWAYS_DEFINED.union(definition.variables)
    for line, condition, (op, *operands) in definition.statements:
        if op in _RETURNS_TRUE or op in _RETURNS_OTHER:
            definition.returns.add(op)
        elif op == "jump" or (operands and operands[-1][0] == "?"):
            _check_label(operands.pop().lstrip("?~"), definition, line, condition)
        for operand in operands:
            if operand not in known and operand[0] not in "0123456789-'\"":
                name = operand.partition("+")[0].partition("-")[0]
                if name not in _ALWAYS_DEFINED:
                    _check_defined(name, [each.condition for each in library.get(name, ())], line, condition)
                    definition.mentioned.add(name)
        if "->" in operands:
            definition.written.add(operands[-1])
            del operands[-2:]
        if op in BY_REFERENCE:
            definition.written.add(operands[0])
        elif op == "call" and operands[0] not in known:
            _check_call(operands[0], len(operands) - 1, library, line)


def _check_label(label: str, definition: _Definition, line: Line, condition: Condition) -> None:
    if label in ("rtrue", "rfalse"):
        definition.returns.add(label)
    else:
        _check_defined(f"the label {label}", definition.labels.get(label, []), line, condition)


def _check_defined(what: str, defined_under: list[Condition], line: Line, used_under: Condition) -> None:
    if not defined_under:
        raise line.error(f"{what} is not defined")
    if not _covers(defined_under, used_under):
        raise line.error(f"{what} is not defined for every choice of features that includes this line")


def _covers(alternatives: list[Condition], given: Condition) -> bool:
    """Whether one of the alternatives holds whenever `given` does."""
    for alternative in alternatives:
        if alternative <= given:
            return True
    undecided = {feature for each in alternatives for feature, _ in each} - {feature for feature, _ in given}
    if not undecided:
        return False
    feature = min(undecided)
    return all(_covers(alternatives, given | {(feature, is_on)}) for is_on in (True, False))


def _check_call(name: str, arguments: int, library: _Library, line: Line) -> None:
    for callee in library.get(name, ()):
        most = len(callee.parameters)
        described = support.ROUTINES.get(name)
        fewest = min(described.argument_counts) if described else _FEWEST_ARGUMENTS.get(name, most)
        if not fewest <= arguments <= most:
            raise line.error(f"{name} cannot take {arguments} arguments")


def _check_description(routine: SupportRoutine, definition: _Definition, library: _Library) -> None:
    written = _written_with_callees(definition, library)
    if definition.returns & _RETURNS_OTHER:
        results = [Result.TRUTH, Result.VALUE]
    else:
        results = [Result.NOTHING if definition.returns else Result.NEVER]
    changes_spacing = routine.spacing not in (Spacing.UNCHANGED, Spacing.STARTS_AFRESH)
    agreements = {
        "its parameters": tuple(definition.parameters) == routine.parameters,
        "its result": routine.result in results,
        "its effect on the heap": ("@heap" in written) == bool(routine.effects & ALLOCATES),
        "its effect on the trail": ("@trail" in written) == bool(routine.effects & BINDS),
        "its effect on spacing": ("@spacing" in written) == changes_spacing,
    }
    for subject, agrees in agreements.items():
        if not agrees:
            raise definition.header.error(f"{routine.name} and codegen/abi/support.py differ about {subject}")


def _written_with_callees(definition: _Definition, library: _Library) -> set[str]:
    """A routine that is only passed as an argument counts as called too."""
    written: set[str] = set()
    reached = [definition]
    for each in reached:
        written |= each.written
        reached += (other for name in each.mentioned for other in library[name] if other not in reached)
    return written
