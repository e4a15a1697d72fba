"""Solves and grades puzzles by truth tables and graph colouring. It knows nothing of how the story makes them."""

from itertools import product

import networkx as nx

GRADES = ["easy", "medium", "hard"]


def forced_by(statement, known):
    """The further verdicts that every way of fitting the statement shares, or None if there is no way."""
    open_people = [person for person in statement.people if person not in known]
    settled = {person: known[person] for person in statement.people if person in known}
    rows = [
        row
        for row in product([False, True], repeat=len(open_people))
        if statement.fits(settled | dict(zip(open_people, row, strict=True)))
    ]
    if not rows:
        return None
    return {person: rows[0][i] for i, person in enumerate(open_people) if len({row[i] for row in rows}) == 1}


def propagate(statements, known):
    """All that follows from one statement at a time, or None after a contradiction."""
    known, waiting = dict(known), list(statements)
    while waiting:
        found = forced_by(waiting.pop(), known)
        if found is None:
            return None
        if found:
            known |= found
            waiting += [statement for statement in statements if statement.people & found.keys()]
    return known


def refuted(statements, supposed, grade):
    if grade == "hard":
        return propagate(statements, supposed) is None
    findings = filter(None, (forced_by(first, supposed) for first in statements))
    return any(forced_by(second, supposed | found) is None for found in findings for second in statements)


def deduce(puzzle, grade):
    """Every verdict within reach of deductions up to the grade."""
    known = propagate(puzzle.statements, puzzle.evidence)
    while grade != "easy":
        live = [statement for statement in puzzle.statements if statement.people - known.keys()]
        choices = product(set(range(1, puzzle.people + 1)) - known.keys(), [False, True])
        found = next(({p: not v} for p, v in choices if refuted(live, known | {p: v}, grade)), None)
        if found is None:
            break
        known = propagate(live, known | found)
    return known


def grade_of(puzzle):
    return next((grade for grade in GRADES if len(deduce(puzzle, grade)) == puzzle.people), None)


def solutions(puzzle, known=None):
    """Each set of knaves that fits the testimony and the evidence, by exhaustive search."""
    known = propagate(puzzle.statements, puzzle.evidence if known is None else known)
    if known is None:
        return []
    for person in range(1, puzzle.people + 1):
        if person not in known:
            return solutions(puzzle, known | {person: False}) + solutions(puzzle, known | {person: True})
    return [{person for person, guilty in known.items() if guilty}]


def graph_of(puzzle):
    """A classic puzzle, with an edge for each statement."""
    graph = nx.MultiGraph()
    graph.add_nodes_from(range(1, puzzle.people + 1))
    for statement in puzzle.statements:
        [(subject, guilty)] = statement.parts
        graph.add_edge(statement.speaker, subject, key=statement, opposed=guilty)
    return graph


def classic_solutions(puzzle):
    """A connected puzzle has at most two colourings. These are the ones that fit all that it says."""
    graph = graph_of(puzzle)
    assert nx.is_connected(graph)
    guilty = {1: False}
    for known, new in nx.bfs_edges(graph, 1):
        guilty[new] = guilty[known] != next(iter(graph[known][new].values()))["opposed"]
    return [
        {person for person in colouring if colouring[person]}
        for colouring in (guilty, {person: not verdict for person, verdict in guilty.items()})
        if all(statement.fits(colouring) for statement in puzzle.statements)
        and puzzle.evidence.items() <= colouring.items()
        and sum(colouring.values()) == puzzle.knaves
    ]


def check_classic(puzzle, answer, people, knaves, statements):
    assert (puzzle.people, puzzle.knaves, len(puzzle.statements)) == (people, knaves, statements)
    pairs = {(statement.speaker, statement.parts[0][0]) for statement in puzzle.statements}
    assert len(pairs) == statements
    assert all(speaker != subject for speaker, subject in pairs)
    assert {speaker for speaker, _ in pairs} == set(range(1, people + 1))
    assert bool(puzzle.evidence) == (2 * knaves == people)
    assert classic_solutions(puzzle) == [answer]


def check_graded(puzzle, answer, grade, people):
    assert (puzzle.people, puzzle.knaves) == (people, None)
    assert [statement.speaker for statement in puzzle.statements] == list(range(1, people + 1))
    assert all(len(dict(statement.parts)) == len(statement.parts) for statement in puzzle.statements)
    assert solutions(puzzle) == [answer]
    assert grade_of(puzzle) == grade


def check_recipe(puzzle, answer, recipe):
    """The recipe is what follows NEW, less the seed."""
    first, *numbers = recipe.split()
    if first in GRADES:
        check_graded(puzzle, answer, first, *map(int, numbers))
    else:
        check_classic(puzzle, answer, int(first), *map(int, numbers))
