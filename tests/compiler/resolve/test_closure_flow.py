"""Only the closures that can be queried under (collect words) put their prose in the dictionary."""

import pytest

from tests.compiler.resolve.sources import load, play

RULES = """
(global variable (kept $))
(run $C) (query $C)
(give { wanted })
(same $X $X)
(say) wanted
@(pass $C) (run $C)
#box
(program entry point)
    (run { prose }) (collect words) {} (into $Words) $Words
"""
ROUTES = [
    "(query { wanted })",
    "(query { (say) })",
    "(run { wanted })",
    "(pass { wanted })",
    "(give $C) (query $C)",
    "(same $C $D) ($D = { wanted }) (query $C)",
    "(now) (kept { wanted }) (kept $C) (query $C)",
    "(now) (#box holds { wanted }) (#box holds $C) (query $C)",
    "(append [1] [{ wanted }] [$ $C]) (query $C)",
    "([a | { wanted }] = [$ | $C]) (query $C)",
    "(collect $X) (give $X) (into [$C]) (query $C)",
    "(give $X) (collect words) $X (into [$C]) (query $C)",
    "(give $C) (query { (query $C) })",
    "*($C is one of [{ wanted }]) (query $C)",
    "(give [$H | $T]) (query [$H | $T])",
    "(give $C) ({ (query $C) } = $D) (run $D)",
    "(query { (query $_) } { wanted })",
    "(query { ($_ = { wanted }) } $C) (query $C)",
]


@pytest.mark.parametrize("route", ROUTES)
def test_a_closure_is_followed(route):
    source = RULES.replace("{}", route)
    assert "prose" not in load(source)[0].dictionary
    assert play(source) == "prose [wanted]"


def test_a_shared_value_does_not_confuse_two_closures():
    source = "(program entry point) ($X = 1) (query { prose $X $_ } $X)"
    source += " (collect words) (query { wanted $X } $X) (into $)"
    assert load(source)[0].dictionary == ["wanted"]
