import datetime as dt
import json

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from airflow_governance import Query, Table, frames
from airflow_governance.model.errors import UsageError

PEOPLE = {
    "id": [1, 2, 3, 4],
    "Country": ["DE", "de ", "FR", None],
    "email": ["kim@example.org", "lee@example.org", "ann@example.com", "bob@example.com"],
    "visits": [9, 10, 100, None],
    "joined on": [dt.date(2020, 1, 9), dt.date(2021, 5, 1), None, dt.date(2024, 1, 1)],
}
CSV = "id,country,since,note\n1,DE,17/04/2020,\n2,FR,02/05/2021,\n"


def filtering(site, *conditions, when="{}"):
    rules = ("{when: %s, rows: '%s'}" % (when, each.replace("'", "''")) for each in conditions)  # noqa: UP031
    site.rules(*rules, head="audiences: {eu: {}}")


def test_a_filter_means_the_same_in_every_store(site, store):
    source = store.put(PEOPLE)
    for conditions, ids in {
        ("country = 'DE'",): [1, 2],
        ("COUNTRY <> 'DE'",): [3],
        ("country NOT IN ('de', 'IT') OR country IS NULL",): [3, 4],
        ("visits >= 10", "email NOT LIKE '%.COM'"): [2],
        ("\"joined on\" < '2022-01-01' -- before the move",): [1, 2],
        ("id > 9",): [],
    }.items():
        filtering(site, *conditions)
        assert site.mask(source)["id"] == ids, conditions
        assert site.result.to_xcom()["filtered"] == 4 - len(ids)


def test_a_filter_is_for_its_audience_and_for_datasets_with_its_tag(site):
    filtering(site, "id = 1", when="{audience: eu, data_class: email}")
    people, plain = site.write("a.csv", "id,email\n1,kim@example.org\n2,lee@example.org\n"), site.write("b.csv", CSV)
    assert site.mask(people, audience="eu")["id"] == [1]
    assert site.mask(people)["id"] == site.mask(plain, audience="eu")["id"] == [1, 2]
    site.mask(people, "dry.csv", audience="eu", dry_run=True)
    assert [row["id"] for row in site.result.preview] == ["1"]


def test_a_query_does_not_get_round_its_tables_filter(site, database):
    database.run("create table people (id integer, country text); insert into people values (1, 'DE'), (2, 'FR')")
    filtering(site, "country = 'DE'", when="{dataset: people}")
    assert site.mask(Query("select * from people", "db"))["id"] == [1]
    with pytest.raises(UsageError, match="a column that the source doesn't have"):
        site.mask(Query("select id from people", "db"))


@pytest.mark.parametrize(
    ("condition", "problem"),
    [
        ("contry = 'zqx'", "Did you mean 'country'"),
        ("country = zqx", "Text goes in single quotes"),
        ("since > '2021-01-01' OR country = 'zqx'", "'since' holds text"),
        ("id > 'zqx'", "'id' is int64"),
        ("trim(since) > '03/01/2021' OR country = 'zqx'", "'since' holds text"),
        ("'03/01/2021' < (since) OR country = 'zqx'", "'since' holds text"),
        ("unheard_of(id, 'zqx')", "unknown function"),
        ("country = 'zqx", "not one SQL condition"),
        ("id = 1; DROP TABLE zqx", "not one SQL condition"),
        ("id = 1 LIMIT 1", "more than a condition"),
        ("id IN (SELECT id FROM 'zqx.csv')", "no subquery"),
        ("'zqx' = 'DE'", "names no column"),
    ],
)
def test_a_filter_that_cannot_be_judged_lets_no_row_out_and_is_not_quoted(site, condition, problem):
    filtering(site, condition)
    with pytest.raises(UsageError, match=problem) as raised:
        site.mask(site.write("a.csv", CSV))
    assert "zqx" not in str(raised.value)
    assert not list(site.folder.glob("out/*"))


def test_text_can_be_cast_and_an_empty_column_meets_no_comparison(site):
    filtering(site, "strptime(since, '%d/%m/%Y') > '2021-01-01' OR note > 3")
    assert site.mask(site.write("a.csv", CSV))["id"] == [2]


def test_rows_are_filtered_in_every_batch_and_before_they_are_shuffled(site):
    site.rules("{when: {}, rows: id % 1000 = 7}", "{when: {column: score}, mask: shuffle}")
    copy = site.mask(site.write("a.jsonl", "".join(f'{{"id": {n}, "score": {n}}}\n' for n in range(150_000))))
    assert copy["id"] == sorted(copy["score"]) == list(range(7, 150_000, 1000))


def test_text_and_missing_numbers_are_judged_alike_wherever_they_lie(site):
    lands = ["DE", "de", " DE ", "", "US"]
    columns = {
        "id": range(5),
        "land": lands,
        "place": [{"land": each} for each in lands],
        "meta": [json.dumps({"land": each}) for each in lands],
        "labels": [[each] for each in lands],
        "score": [1.0, float("nan"), None, 2.0, 30.0],
        "at": [f"202{year}-01-01T10:00:00" for year in range(5)],
    }
    pq.write_table(pa.table(columns), "a.parquet")
    for condition in (
        "land <> 'DE '",
        "place.land <> 'DE'",
        "place['land'] NOT IN ('DE')",
        "meta->>'land' <> 'DE'",
        "labels[1] <> 'DE'",
        "NOT list_contains(labels, 'DE') AND id <> 3",
        "'DE' NOT IN labels AND NOT list_has_any(labels, ['De']) AND id <> 3",
        "NOT regexp_matches(land, 'DE')",
        "land NOT SIMILAR TO 'DE'",
        "score >= 18",
        "\"at\" > '2024-01-01 09:00'",
    ):
        filtering(site, condition)
        assert site.mask("a.parquet")["id"] == [4], condition


def test_a_field_of_json_is_named_like_that_of_a_struct(site):
    places = [{"land": "de", "floor": 9}, {"land": "US", "floor": 9}, {"land": "US", "floor": 10}, {"floor": 10}]
    source = site.write("a.jsonl", "".join(json.dumps({"id": n, "at": each}) + "\n" for n, each in enumerate(places)))
    filtering(site, '"at".land <> \'DE\' AND "at".floor > 9')
    assert site.mask(source)["id"] == [2]


def test_a_code_is_text_also_in_a_file_where_all_are_numbers(site):
    filtering(site, "code NOT LIKE '9%' AND code NOT IN ('NA', '007')")
    for odd in ("007", "9"):
        assert site.mask(site.write("a.csv", f"id,code\n1,90\n2,7\n3,{odd}\n"))["id"] == [2]


@pytest.fixture
def shop(site, database):
    database.run(
        """create table customers (id integer, tier text, land text);
        insert into customers values (1, 'gold', 'DE'), (2, 'tin', 'US');
        create table orders (customer integer, land text); insert into orders values (1, 'DE'), (2, 'DE');
        create view plain as select * from customers;
        create view shipped as select tier, o.land from customers join orders o on customer = id"""
    )
    filtering(site, "land = 'DE'", when="{dataset: customers}")


def test_a_query_has_to_show_the_filtered_tables_own_column_beside_each_of_its_rows(site, database, shop):
    is_sqlite = database.schema == "main"
    for sql in (
        "select * from shipped",
        "select tier, 'DE' as land from customers",
        "select tier, replace(land, 'US', 'DE') as land from plain",
        "select land, (select tier from customers where id = customer) as tier from orders",
        "select a.land, b.tier from customers a, plain b",
        "with c as (select * from customers) select a.land, b.tier from c a, c b",
        "select tier, land from customers union all select tier, 'DE' from customers",
        "select land, lead(tier) over (order by id) as tier from customers",
        "select c.land, t as tier from customers c, (select max(tier) as t from customers) m",
        *[f"select land, {each}(tier) as tier from customers" for each in ("max", "json_group_array")] * is_sqlite,
    ):
        with pytest.raises(UsageError, match="customers itself, and query the copy"):
            site.mask(Query(sql, "db"))
    for sql in (
        "select lower(tier) as tier, land from plain",
        f"select tier, land, {'julianday' if is_sqlite else 'quote_ident'}(tier) as other from customers",
        "with c as (select * from customers) select * from c",
        "select tier, c.land, (select count(*) from orders) as n from customers c join orders on customer = id",
        "select land, max(tier) as tier from customers group by 1",
    ):
        assert site.mask(Query(sql, "db"))["tier"] == ["gold"], sql


def test_a_view_is_held_to_the_filter_of_its_table(site, shop):
    assert site.mask(Table("plain", "db"))["tier"] == ["gold"]
    with pytest.raises(UsageError, match="'land' is not the filtered table's own"):
        site.mask(Table("shipped", "db"))
    with pytest.raises(UsageError, match="'land' is not the filtered table's own"):
        frames.mask(pd.DataFrame({"land": ["DE"]}), source=Table("shipped", "db"), policy=site.policy_file)
    filtering(site, "land = 'DE'", when="{dataset: shipped}")
    assert site.mask(Table("shipped", "db"))["tier"] == ["gold", "tin"]


def test_to_leave_out_the_column_that_a_filter_goes_by_does_not_lift_it(site, shop):
    filtering(site, "land = 'DE'", when="{column: land}")
    with pytest.raises(UsageError, match="a column that the source doesn't have"):
        site.mask(Query("select tier from customers", "db"))
    with pytest.raises(UsageError, match="a column that the source doesn't have"):
        frames.mask(pd.DataFrame({"tier": ["tin"]}), source=Table("customers", "db"), policy=site.policy_file)


def test_a_filter_for_any_dataset_can_go_by_a_column_that_a_join_brings(site, shop):
    filtering(site, "tier = 'gold'")
    assert site.mask(Query("select customer, tier from orders join customers on id = customer", "db"))["customer"] == [
        1
    ]


def test_a_frames_rows_are_judged_once(site):
    filtering(site, "random() < 0.5 AND id >= 0")
    masked = frames.mask(pd.DataFrame({"id": range(200), "age": range(200)}), policy=site.policy_file)
    assert 0 < len(masked) < 200
    assert list(masked.index) == list(masked["id"])
