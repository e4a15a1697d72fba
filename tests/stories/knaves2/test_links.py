"""`links`, against networkx."""

import re

import networkx as nx
import pytest

from tests.stories.knaves2.reading import NAME, STATEMENT, person_called

BRIDGE = rf"({STATEMENT}) It joins ({NAME})'s group of (\d+) to ({NAME})'s group of (\d+)\."


def incidence_graph(puzzle):
    """Statements and people as vertices, with an edge for each person in a statement."""
    return nx.Graph((statement, person) for statement in puzzle.statements for person in statement.people)


def people_with(person, graph):
    return sum(isinstance(vertex, int) for vertex in nx.node_connected_component(graph, person))


def check_links(puzzle, text):
    graph = incidence_graph(puzzle)
    bridges = {vertex: edge for edge in nx.bridges(graph) for vertex in edge if not isinstance(vertex, int)}
    listed = {words: groups for words, *groups in re.findall(BRIDGE, text)}
    assert listed.keys() == {statement.text for statement in bridges}
    assert ("No statement alone joins" in text) == (not bridges)
    for statement in bridges:
        one, one_size, other, other_size = listed[statement.text]
        assert {person_called(one), person_called(other)} <= statement.people
        graph.remove_edge(statement, person_called(other))
        assert people_with(person_called(one), graph) == int(one_size)
        assert people_with(person_called(other), graph) == int(other_size)
        assert not nx.has_path(graph, person_called(one), person_called(other))
        graph.add_edge(statement, person_called(other))

    graph.remove_edges_from(list(nx.bridges(graph)))
    clusters = [
        (sum(isinstance(v, int) for v in cluster), sorted(v.text for v in cluster if not isinstance(v, int)))
        for cluster in nx.connected_components(graph)
        if len(cluster) > 1
    ]
    printed = re.findall(rf"form loops among (\d+) people[^:]*:((?:\s+{STATEMENT})+)", text)
    assert sorted((int(size), sorted(re.findall(STATEMENT, lines))) for size, lines in printed) == sorted(clusters)


@pytest.mark.parametrize("recipe", ["2 1 2", "9 4 9", "16 5 19", "30 9 34", "5 2 20", "easy 3", "easy 12", "medium 7"])
def test_links_names_the_bridges_and_the_loops(player, recipe):
    for seed in range(4):
        puzzle = player.new(f"{recipe} seed {seed}")
        check_links(puzzle, player.type("links"))
