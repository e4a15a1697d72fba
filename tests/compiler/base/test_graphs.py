import networkx
from hypothesis import given
from hypothesis import strategies as st

from dgz.base.graphs import components


@given(st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11)), max_size=30))
def test_components_agree_with_networkx_and_come_callees_first(edges):
    graph = networkx.DiGraph(edges)
    found = components(graph, graph.successors)
    assert sorted(map(sorted, found)) == sorted(map(sorted, networkx.strongly_connected_components(graph)))
    rank = {vertex: index for index, component in enumerate(found) for vertex in component}
    assert all(rank[callee] <= rank[caller] for caller, callee in edges)
