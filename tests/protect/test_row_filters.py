import datetime as dt

import pytest

from airflow_governance import Query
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
        ("id = 'zqx'", "'id' is int64"),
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
