"""bridges.dg and forest.dg against networkx."""

import networkx as nx
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.stories.lib.asking import ask, machine


def numbered(graph):
    graph = nx.convert_node_labels_to_integers(graph, first_label=1)
    return len(graph), list(graph.edges())


def ends(edges):
    return [vertex for edge in edges for vertex in edge]


def bridges_by_networkx(count, edges):
    graph = nx.MultiGraph(edges)
    graph.add_nodes_from(range(1, count + 1))
    bridges = {frozenset(edge) for edge in nx.bridges(graph)}
    for u, v in edges:
        if {u, v} in bridges:
            graph.remove_edge(u, v)
            yield [u, v, len(nx.node_connected_component(graph, u)), len(nx.node_connected_component(graph, v))]
            graph.add_edge(u, v)


@st.composite
def graphs(draw):
    """Vertex 1 is favoured, so that its neighbours often fill more than one bag."""
    count = draw(st.integers(1, 24))
    vertex = st.integers(1, count)
    size = draw(st.integers(0, 2 * count))
    return count, draw(st.lists(st.tuples(vertex | st.just(1), vertex), min_size=size, max_size=size))


DUMB_BELL = numbered(nx.barbell_graph(3, 2))
TORUS = numbered(nx.grid_2d_graph(4, 3, periodic=True))
# One loop right round a torus, which parts no face from another, with a spur at each vertex.
ROUND_THE_TORUS = 8, [(1, 2), (2, 3), (3, 4), (4, 1), (1, 5), (6, 2), (3, 7), (8, 4)]


@settings(max_examples=40)
@given(graphs())
@example(DUMB_BELL)
@example(TORUS)
@example(ROUND_THE_TORUS)
@example((0, []))
@example((2, [(1, 2), (2, 1)]))
@example((2, [(1, 1), (2, 1)]))
@example((30, [(1, v) for v in range(2, 31)] + [(17, 1)]))
def test_bridges_loops_and_clusters_agree_with_networkx(graph):
    count, edges = graph
    bridges = list(bridges_by_networkx(count, edges))
    on_loops = [[u, v] for u, v in edges if [u, v] not in [bridge[:2] for bridge in bridges]]
    clusters = [sorted(part) for part in nx.connected_components(nx.Graph(on_loops)) if len(part) > 1]
    assert ask(f"bridges {count}", ends(edges)) == bridges
    assert bool(ask(f"loop {count}", ends(edges))) == bool(on_loops)
    found_on_loops, found_clusters = ask(f"survey {count}", ends(edges))
    assert found_on_loops == on_loops
    assert sorted(map(sorted, found_clusters)) == sorted(clusters)

    found_bridges, heads = ask(f"forest {count}", ends(edges))
    assert found_bridges == bridges
    by_head = [[vertex for vertex, head in heads if head == shared] for shared in {head for _, head in heads}]
    assert sorted(by_head) == sorted(map(sorted, nx.connected_components(nx.Graph(on_loops))))


def test_the_bar_of_a_dumb_bell_is_on_no_loop():
    assert ask("bridges 8", ends(DUMB_BELL[1])) == [[3, 4, 3, 5], [4, 5, 4, 4], [5, 6, 5, 3]]


@pytest.mark.parametrize("edge", [(0, 1), (1, 4)])
def test_a_vertex_out_of_range_fails(edge):
    assert ask("bridges 3", edge) is None


@pytest.mark.parametrize("shape", [nx.cycle_graph, nx.star_graph])
def test_deep_and_wide_graphs_cost_little_more_for_each_edge(shape):
    costs = []
    for size in (30, 120):
        count, edges = numbered(shape(size))
        before = machine().counters.instructions
        assert ask(f"bridges {count}", ends(edges)) == list(bridges_by_networkx(count, edges))
        costs.append(machine().counters.instructions - before)
    assert costs[1] < 8 * costs[0]  # four times the edges; a quadratic method tends to 16


def test_a_long_path_needs_no_deep_stack():
    edges = [(v, v + 1) for v in range(1, 300)]
    assert ask("bridges 300", ends(edges)) == [[u, v, u, 300 - u] for u, v in edges]
    assert machine().counters.peak_stack_words < 400
