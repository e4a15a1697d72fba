"""Rules without bodies, as rows of a table that is searched by one argument."""

from collections.abc import Sequence

from dgz.ir import nodes, primitives, types
from dgz.ir.operands import Constant, Constants, Slot
from dgz.lower.symbolic import Path, Unknown, Value
from dgz.lower.unification import unify
from dgz.program import model, walk

Cells = tuple[Constant, ...]


def cells_of(rule: model.Rule, key: int, params: Sequence[Value], constants: Constants) -> Cells | None:
    """The other arguments of a fact, if all of those are outputs that a table can hold."""
    if rule.body and not _only_lists_keys(rule, key, constants):
        return None
    seen = walk.term_variables(rule.head[key])
    cells = []
    for index, term in enumerate(rule.head):
        if index == key:
            continue
        if not isinstance(params[index], Unknown) or isinstance(term, model.Var):
            return None
        if not isinstance(term, model.List):
            cells.append(constants.atom(term))
            continue
        items = []
        for item in term.items:
            variables = walk.term_variables(item)
            if variables and (variables & seen or not isinstance(item, model.Var)):
                return None
            seen |= variables
            items.append(constants.blank if variables else constants.of(item))
        if term.tail != model.NIL:
            return None
        cells.append(constants.list(items))
    return tuple(cells)


def _only_lists_keys(rule: model.Rule, key: int, constants: Constants) -> bool:
    """Whether the body does nothing but what a slash between distinct atoms in the key's place would."""
    alternatives = walk.alternatives(rule.body[0]) if len(rule.body) == 1 else None
    if alternatives is None:
        return False
    variable, atoms = alternatives
    return variable == rule.head[key] and len({constants.of(atom).key for atom in atoms}) == len(atoms)


def search(path: Path, key: Slot, rows: list[tuple[Constant, Cells]], outputs: Sequence[Value]) -> None:
    """Binds the outputs to the cells of each row that has the key. Rows with the same key are together."""
    columns = list(zip(*(cells for _, cells in rows), strict=True))
    targets = tuple(path.slot(types.union(cell.type for cell in column)) for column in columns)
    path.code.append(nodes.EachMatch(targets, key, rows))
    for output, target in zip(outputs, targets, strict=True):
        if path.types[target] & types.UNBOUND:
            template, target = target, path.slot(path.types[target])
            path.code.append(nodes.Apply(primitives.INSTANTIATE, (template,), target))
        unify(path, output, target)
