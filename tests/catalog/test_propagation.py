"""Tags along edges, in both kinds of catalog. `flow("a.x > b.y")` is one run, and files stand for any dataset."""

import datetime as dt
import random
import uuid
from collections import defaultdict

import pytest

from airflow_governance.model.errors import UsageError
from airflow_governance.model.lineage import Edge, Flow, Write, WriteMode, now
from airflow_governance.model.names import ColumnRef, DatasetName
from airflow_governance.model.tags import masked_by


class World:
    def __init__(self, site):
        self.site, self.hook = site, site.hook
        for name in "abcde":
            site.write(f"{name}.csv", "x,y,z\n1,1,1\n")
            site.profile(f"{name}.csv")

    def name(self, dataset):
        return DatasetName("file", f"{self.site.folder}/{dataset}.csv")

    def flow(self, *edges, replace="", mask=None, started_at=None, **options):
        writes = defaultdict(list, {dataset: [] for dataset in replace})
        for edge in edges:
            (source, column), (target, into) = (end.split(".") for end in edge.split(" > "))
            writes[target].append(Edge(ColumnRef(self.name(source), column), into, mask=mask))
        modes = {target: WriteMode.REPLACE if target in replace else WriteMode.ADD for target in writes}
        all_writes = tuple(Write(self.name(target), modes[target], tuple(each)) for target, each in writes.items())
        with self.hook.get_conn().writing("job") as session:
            session.lineage.record(Flow("job", str(uuid.uuid4()), started_at or now(), all_writes, **options))

    def tag(self, place, name="PII", **options):
        self.hook.tag(f"{place[0]}.csv", place[2:], name, **options)

    def untag(self, place, name="PII"):
        self.hook.untag(f"{place[0]}.csv", place[2:], name)

    def tags(self, place):
        return self.hook.tags(f"{place[0]}.csv")[place[2:]]

    def check_index(self):
        """Search reads a copy of the tags, which every way of changing them has to keep up."""
        kept = self.hook.search("column")
        with self.hook.get_conn().writing("test") as session:
            session.datasets.changed.update(each.id for each in session.datasets.all())
        assert kept == self.hook.search("column")

    def tagged(self):
        return " ".join(f"{dataset}.{column}" for dataset in "abcde" for column in self.site.tagged(f"{dataset}.csv"))


@pytest.fixture
def world(any_site):
    world = World(any_site)
    yield world
    world.check_index()


def test_a_tag_reaches_everything_downstream_and_leaves_with_its_removal(world):
    world.flow("a.x > b.y", "b.y > c.z")
    world.tag("a.x")
    assert world.tagged() == "a.x b.y c.z"
    assert [hop.source.column for hop in world.tags("c.z")[0].path] == ["x", "y"]
    world.flow("c.z > d.x")
    assert world.tagged() == "a.x b.y c.z d.x"
    world.untag("a.x")
    assert world.tagged() == ""


def test_a_tag_stays_while_any_path_remains(world):
    world.flow("a.x > b.x", "a.x > c.x", "b.x > d.x", "c.x > d.x", "d.x > e.x")
    world.tag("a.x")
    world.untag("b.x")
    assert world.tagged() == "a.x c.x d.x e.x"
    world.untag("c.x")
    assert world.tagged() == "a.x"


def test_taking_back_ones_own_tag_leaves_the_inherited_one(world):
    world.flow("a.x > b.x")
    world.tag("a.x")
    world.tag("b.x")
    world.untag("b.x")
    assert world.tagged() == "a.x b.x"
    world.untag("b.x")
    assert world.tagged() == "a.x"


def test_cycles_end_and_do_not_keep_a_tag_alive(world):
    world.flow("a.x > b.x", "b.x > c.x", "c.x > b.x", "c.x > c.y")
    world.tag("a.x")
    assert world.tagged() == "a.x b.x c.x c.y"
    world.hook.block("a.csv", "x", "b.csv", "x")
    assert world.tagged() == "a.x"


def test_a_block_stops_one_tag_on_one_edge_and_outlasts_a_rebuild(world):
    world.flow("a.x > b.x", "a.x > c.x", "b.x > d.x")
    world.tag("a.x", "email")
    world.tag("a.x", "Health")
    world.hook.block("a.csv", "x", "b.csv", "x", "PII", reason="only the domain")
    world.flow(replace="b")
    world.flow("a.x > b.x")
    assert [world.site.tagged(f"{name}.csv")["x"] for name in "bcd"] == [{"Health"}, {"Health", "email"}, {"Health"}]
    world.hook.unblock("a.csv", "x", "b.csv", "x")
    assert world.site.tagged("b.csv")["x"] == {"Health", "email"}
    with pytest.raises(UsageError, match="No edge leads"):
        world.hook.block("a.csv", "y", "b.csv", "x")


def test_a_tag_can_be_kept_from_propagating(world):
    world.flow("a.x > b.x")
    world.tag("a.x")
    world.tag("a.x", propagate=False)
    assert world.tagged() == "a.x"


def test_table_tags_terms_attributes_and_their_changes_travel(world):
    world.flow("a.x > b.y", "a.z > b.z")
    world.tag("a.*", "Contact", attributes={"expires_on": "2020-01-01"})
    assert world.tagged() == "a.x a.y a.z b.y b.z"
    world.tag("a.*", "Contact", attributes={"expires_on": "2021-01-01"})
    (tag,) = world.tags("b.y")
    assert (tag.label.term, tag.attributes) == ("Contact", {"expires_on": "2021-01-01"})
    assert world.site.masks("b.csv").keys() == {"y", "z"}
    world.untag("a.*", "Contact")
    assert world.tagged() == ""


def test_the_masked_state_travels_and_a_mix_is_raw(world):
    world.tag("a.x")
    world.flow("a.x > b.x", mask="hash")
    world.flow("b.x > c.x", "b.x > c.y", "a.x > c.y")
    assert [masked_by(world.tags(place)) for place in ("a.x", "b.x", "c.x", "c.y")] == [None, "hash", "hash", None]


def test_copies_keep_what_a_rebuilt_table_held_and_get_nothing_that_it_holds_now(world):
    world.flow("a.x > c.x", replace="c")
    world.flow("c.x > d.x")
    world.flow("b.x > c.x", replace="c")
    world.flow("c.x > e.x")
    world.tag("a.x")
    assert world.tagged() == "a.x d.x"
    world.untag("a.x")
    world.tag("b.x")
    assert world.tagged() == "b.x c.x e.x"


@pytest.mark.parametrize(
    "how", [{"succeeded": False}, {"started_at": now() - dt.timedelta(days=1)}], ids=["failed", "overlapping"]
)
def test_an_uncertain_run_only_adds(world, how):
    world.tag("a.x")
    world.flow("a.x > b.x")
    world.flow("a.y > b.x", replace="b", **how)
    assert world.tagged() == "a.x b.x"
    world.flow("a.y > b.x", replace="b")
    assert world.tagged() == "a.x"


def test_a_run_gets_what_its_source_held_when_it_began(world):
    world.tag("a.x")
    world.flow("a.x > b.x")
    began = now()
    world.flow(replace="b")
    world.flow("b.x > c.x", started_at=began)
    assert world.tagged() == "a.x c.x"


@pytest.mark.parametrize("seed", range(25))
def test_tags_agree_with_a_simulation_of_the_values(site, seed):
    """Sources a and b are never written. Each column that holds a value from a tagged one has the tag."""
    world, chance = World(site), random.Random(seed)
    holds = defaultdict(set, {f"{dataset}.{column}": {f"{dataset}.{column}"} for dataset in "ab" for column in "xyz"})
    tagged = set()
    for _ in range(14):
        if chance.random() < 0.3:
            place = chance.choice(["a.x", "a.y", "b.x"])
            (world.untag if place in tagged else world.tag)(place)
            tagged ^= {place}
            continue
        target, replaces = chance.choice("cde"), chance.random() < 0.6
        edges = [
            (f"{chance.choice('abcde')}.{chance.choice('xy')}", f"{target}.{chance.choice('xy')}")
            for _ in range(chance.randrange(3))
        ]
        world.flow(*map(" > ".join, edges), replace=target if replaces else "")
        arriving = [(into, set(holds[source])) for source, into in edges]
        for column in "xyz" if replaces else "":
            holds[f"{target}.{column}"] = set()
        for into, values in arriving:
            holds[into] |= values
    expected = {place for place, values in holds.items() if values & tagged}
    assert expected <= set(world.tagged().split())
    world.check_index()
    for place in tagged:
        world.untag(place)
    assert world.tagged() == ""


def test_a_block_holds_after_its_source_is_rebuilt(world):
    world.tag("a.x")
    world.flow("a.x > b.x", "b.x > c.x")
    world.flow(replace="b")
    world.flow("a.x > b.x", "b.x > c.x")
    world.hook.block("b.csv", "x", "c.csv", "x", "PII")
    world.tag("a.y")
    assert world.tagged() == "a.x a.y b.x"
    world.hook.unblock("b.csv", "x", "c.csv", "x")
    assert world.tagged() == "a.x a.y b.x c.x"


def test_rejecting_an_inherited_classification_does_not_cover_other_data_that_comes_later(world):
    world.tag("a.x")
    world.tag("b.x")
    world.flow("a.x > c.x")
    world.untag("c.x")
    assert world.tagged() == "a.x b.x"
    world.flow("b.x > c.x", replace="c")
    assert world.tagged() == "a.x b.x c.x"
