import pyarrow as pa
import pytest

from airflow_governance.datasets.databases.rules import rules_of
from airflow_governance.jobs.recording.servers import reflecting


def rules(site, table="t"):
    workspace = site.hook.workspace()
    with reflecting(workspace, workspace.databases("db")) as reflection:
        return rules_of(reflection, reflection.find(table))


@pytest.mark.parametrize("store", ["sqlite", "postgres", "mariadb"], indirect=True)
def test_a_column_holds_only_what_passes_its_checks(site, store):
    store.database.run("""create table t (
        gender char(1) not null check (gender in ('M', 'F')),
        tier varchar(9) check (tier is null or tier = 'gold' or tier in ('it''s')),
        salary decimal(9, 2), email varchar(40) check (email like '%@%'),
        anything varchar(9) check (anything is not null or anything = 'x'),
        low int, high int, check (low < high), constraint paid check (salary > 0 and salary < 1000))""")
    slot = rules(site).slot
    assert [slot(name).choices for name in ("gender", "tier", "email", "anything")] == [
        ("M", "F"),
        ("gold", "it's"),
        (),
        (),
    ]
    for name, good, bad in (("gender", "F", "#"), ("salary", 20, 0), ("email", "a@b", "####")):
        assert slot(name).holds(pa.array([good, None]))
        assert not slot(name).holds(pa.array([good, bad]))
    assert slot("low").holds(pa.array([5]))


def test_a_domain_has_the_rules_of_all_its_layers(site, postgres):
    site.connect("db", postgres).run("""create type mood as enum ('sad', 'fine');
        create domain code as varchar(5) not null check (value ~ '^[A-Z]'); create domain size as code
        check (value in ('S', 'XL'));
        create table t (mood mood, code code, size size, "100%" int check ("100%" > 0))""")
    slot = rules(site).slot
    assert (slot("mood").choices, slot("size").choices) == (("sad", "fine"), ("S", "XL"))
    assert (slot("code").length, slot("size").length, slot("size").nullable) == (5, 5, False)
    assert [slot("code").holds(pa.array([text])) for text in ("Ab", "ab")] == [True, False]
    assert [slot("100%").holds(pa.array([number])) for number in (1, 0)] == [True, False]
