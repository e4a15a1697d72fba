"""Only the closures that can be queried under (collect words) put their prose in the dictionary."""

import pytest

from tests.program.sources import load, play

RULES = """
(global variable (kept $))
(run $C) (query $C)
(give { wanted })
(same $X $X)
(say) wanted
#box
(program entry point)
    (run { prose }) (collect words) {} (into $Words) $Words
"""
ROUTES = [
    "(query { wanted })",
    "(query { (say) })",
    "(run { wanted })",
    "(give $C) (query $C)",
    "(same $C $D) ($D = { wanted }) (query $C)",
    "(now) (kept { wanted }) (kept $C) (query $C)",
    "(now) (#box holds { wanted }) (#box holds $C) (query $C)",
    "(append [a] [{ wanted }] [$ $C]) (query $C)",
    "([a | { wanted }] = [$ | $C]) (query $C)",
    "(collect $X) (give $X) (into [$C]) (query $C)",
    "(give $X) (collect words) $X (into [$C]) (query $C)",
    "(give $C) (query { (query $C) })",
    "(query { (query $_) } { wanted })",
    "(query { ($_ = { wanted }) } $C) (query $C)",
]


@pytest.mark.parametrize("route", ROUTES)
def test_a_closure_is_followed(route):
    source = RULES.replace("{}", route)
    assert "prose" not in load(source)[0].dictionary
    assert play(source) == "prose [wanted]"
