"""The lineage graph of a large, tangled catalog."""

import random
from itertools import combinations

import pytest

from airflow_governance.jobs.browsing.lineage import graph
from airflow_governance.model.lineage import Edge, Flow, Write, WriteMode, now
from airflow_governance.model.names import ColumnRef, DatasetName
from airflow_governance.web.drawing import CARD_WIDTH, draw
from tests.support import crm


def record(site, pairs):
    with site.hook.get_conn().writing("job") as session:
        for source, target in pairs:
            one, other = (DatasetName("postgres://db:5432", f"a.b.t{each}") for each in (source, target))
            write = Write(other, WriteMode.ADD, (Edge(ColumnRef(one, "x"), "x"),), ("x", "y"))
            session.lineage.record(Flow(f"job{source % 3}", "run", now(), (write,)))


@pytest.mark.parametrize("cycles", [0, 8])
def test_no_two_of_200_cards_overlap(site, cycles):
    chance = random.Random(cycles)
    pairs = [(chance.randrange(max(0, n - 40), n), n) for n in range(1, 200) for _ in range(chance.randint(1, 2))]
    record(site, [*pairs, *((chance.randrange(100, 200), chance.randrange(100)) for _ in range(cycles)), (7, 7)])
    ids = crm.ids(site)
    drawing = draw(graph(crm.viewer(site), ids["t0"], opened=chance.sample(sorted(ids.values()), 30)))
    cards = list(drawing.cards.values())
    assert len(cards) == 200
    assert all(
        0 <= card.y <= drawing.height - card.room and 0 <= card.x <= drawing.width - CARD_WIDTH for card in cards
    )
    for one, other in combinations(cards, 2):
        assert one.x != other.x or one.y + one.room <= other.y or other.y + other.room <= one.y
    assert cycles or all(drawing.cards[ids[f"t{one}"]].x < drawing.cards[ids[f"t{other}"]].x for one, other in pairs)


def test_a_graph_says_when_there_is_more(site):
    record(site, [(0, n) for n in range(1, 320)] + [(1, 1000), (2000, 0)])
    viewer, ids = crm.viewer(site), crm.ids(site)
    whole = graph(viewer, ids["t0"])
    assert (len(whole.datasets), whole.is_cut) == (300, True)
    assert "t2000" in {each.title for each in whole.datasets}
    assert [(len(each.datasets), each.is_cut) for each in (graph(viewer, ids["t1"], depth) for depth in (1, 2))] == [
        (3, True),
        (4, False),
    ]
    near = graph(viewer, ids["t2000"], None)
    assert ([each.title for each in near.datasets], near.total) == (["t2000", "t0"], 300)
    assert near.more_downstream == {ids["t0"]: 319}
    assert graph(viewer, ids["t1"], column="y").passages == []
