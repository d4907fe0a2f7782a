import datetime as dt
import json

import pytest
import sqlglot

from airflow_governance.quality.contracts.checks.provenance import columns_behind
from tests.contracts.harness import contract, faults, named, of_things, run, sql_rules, values

DAYS = [dt.date(2024, 1, day) for day in (1, 1, 2)]


def test_sql_reads_the_source_under_the_objects_name(store, site):
    source = store.put({"day": DAYS, "qty": [9, 10, 1], "note": ["5%", "x", None]}, "staging")
    rules = sql_rules(
        by_name="SELECT COUNT(*) FROM things WHERE things.qty > 5; -- the end",
        quoted='select max(t.qty) from "{object}" as t',
        shadowed="WITH things AS (SELECT qty + 1 AS more FROM things) SELECT SUM(more) FROM things",
        joined="SELECT COUNT(*) FROM {object} a JOIN {table} b ON a.qty < b.qty",
        percent="SELECT COUNT(*) FROM {object} WHERE note LIKE '%5%' AND qty % 2 = 1",
        boolean="SELECT COUNT(*) > 1 FROM {object}",
        mean="SELECT AVG(qty) FROM {object} WHERE day = '2024-01-01'",
    )
    whole = {"by_name": 2, "quoted": 10, "shadowed": 23, "joined": 3, "percent": 1, "boolean": 1, "mean": 9.5}
    assert values(run(site, of_things(rules), source)) == whole
    part = whole | {"shadowed": 21, "joined": 1}
    assert values(run(site, of_things(rules), source, where="day = '2024-01-01'")) == part


def test_a_null_is_neither_in_a_subquery_nor_out_of_it(store, site):
    rules = sql_rules(
        either="SELECT COUNT(*) FROM things WHERE a NOT IN (SELECT n FROM things) OR n = 0",
        counted="SELECT COUNT(CASE WHEN a NOT IN (SELECT n FROM things) THEN 1 END) FROM things",
        beside="SELECT COUNT(*) FROM things WHERE n NOT IN (SELECT a FROM things) OR n = 1",
    )
    source = store.put({"n": [1, 2, 3], "a": [1, 7, None]})
    assert values(run(site, of_things(rules), source)) == {"either": 1, "counted": 1, "beside": 1}


def test_a_result_that_is_not_one_number_is_an_error(store, site, caplog):
    rules = sql_rules(
        null="SELECT MAX(qty) FROM {object} WHERE qty > 99",
        no_row="SELECT qty FROM {object} WHERE qty > 99",
        rows="SELECT qty FROM {object}",
        columns="SELECT 1, 2",
        text="SELECT MAX(ssn) FROM {object}",
        syntax="SELECT '312-58-7741' FROM WHERE",
        unknown="SELECT nothing FROM {object} WHERE ssn = '312-58-7741'",
        placeholder="SELECT COUNT({property}) FROM {object}",
        path="SELECT JSON_EXTRACT(nothing, '$.\"312-58-7741') FROM {object}",
        last="SELECT COUNT(*) FROM {object}",
    )
    result = run(site, of_things(rules), store.put({"qty": [1, 2], "ssn": ["312-58-7741", "428-61-3057"]}))
    assert [each.status for each in result.checks] == ["error"] * 9 + ["failed"]
    for name, cause in {"null": "NULL", "no_row": "no row", "rows": "several rows", "syntax": "line 1"}.items():
        assert cause in faults(result)[name]
    assert "-58-" not in json.dumps(result.to_json()) + caplog.text
    assert "-61-" not in json.dumps(result.to_json())


def test_sql_changes_nothing_and_reaches_no_other_file(store, site, caplog):
    other, written = site.write("other.csv", "n\n1\n"), site.folder / "written"
    everywhere = [
        "DELETE FROM {object}",
        "SELECT 0; DELETE FROM {object}",
        "COMMIT; DROP TABLE things; SELECT 0",
        "WITH gone AS (DELETE FROM {object} RETURNING 1) SELECT COUNT(*) FROM gone",
        "WITH one AS (SELECT 1) UPDATE things SET qty = 0",
        "SELECT 0 INTO copied FROM {object}",
        "SELECT qty FROM {object} WHERE qty = 1 FOR UPDATE",
        f"ATTACH '{written}' AS more",
        f"COPY things TO '{written}'",
        f"SELECT 0 INTO OUTFILE '{written}'",
        f"VACUUM INTO '{written}'",
        f"SELECT COUNT(*) FROM read_csv('{other}')",
        f"SELECT COUNT(*) FROM read_text('{other}')",
        f"SELECT COUNT(*) FROM glob('{site.folder}/*')",
        f"SELECT COUNT(*) FROM '{other}'",
        f"SELECT COUNT(*) FROM query('FROM read_csv(''{other}'')')",
        f"SELECT LENGTH(LOAD_FILE('{other}'))",
        f"SELECT LENGTH(`load_file`('{other}'))",
        f"SELECT load_extension('{other}')",
        "SELECT LENGTH(pg_read_file('PG_VERSION'))",
        "SELECT LENGTH(pg_catalog.\"pg_read_file\"('PG_VERSION'))",
        "SELECT LENGTH((CAST('PG_VERSION' AS TEXT)).pg_read_file)",
        "SELECT LENGTH(f.pg_read_file) FROM lower('pg_hba.conf') AS f",
        "SELECT COUNT(*) FROM pg_ls_dir('.')",
        "SELECT LENGTH(CAST(query_to_xml('select pg_read_file(''PG_VERSION'')', true, true, '') AS TEXT))",
    ]
    source = store.put({"qty": [1, 2]})
    rules = sql_rules(**{f"rule {at}": query for at, query in enumerate(everywhere)})
    rules["quality"] += sql_rules(comment=f"SELECT 5 /*! + COALESCE(LENGTH(LOAD_FILE('{other}')), 1) */")["quality"]
    result = run(site, of_things(rules), source)
    assert [query for query, check in zip(everywhere, result.checks, strict=False) if check.status != "error"] == []
    assert values(result)["comment"] == 5
    assert not written.exists()
    assert str(site.folder) not in caplog.text + json.dumps(result.to_json()["checks"])
    assert values(run(site, of_things(sql_rules(left="SELECT SUM(qty) FROM things")), source)) == {"left": 3}


def test_a_value_that_could_be_sensitive_is_withheld(store, site):
    people = {"qty": [1, 2], "ssn": [312587741, 428613057], "bonus": [4321, 8765]}
    rules = sql_rules(
        largest="SELECT MAX(ssn) FROM {object}",
        renamed="SELECT MAX(qty) FROM (SELECT ssn AS qty FROM {object}) AS t",
        declared="SELECT MIN(bonus) FROM {object}",
        plain="SELECT MAX(qty) FROM {object} WHERE ssn > 0",
        counted="SELECT SUM(CASE WHEN ssn > 0 THEN 1 ELSE 0 END) * 100.0 / COUNT(ssn) FROM {object}",
    )
    rules["quality"][0]["mustBe"] = 428613057
    rules["properties"] = [{"name": "bonus", "classification": "restricted"}]
    result = run(site, of_things(rules), store.put(people))
    assert [each.value for each in result.checks[:5]] == [None, None, None, 2, 100]
    assert [each.status for each in result.checks[:2]] == ["passed", "failed"]
    assert "withheld" in named(result, "renamed").problem
    assert "428613057" not in json.dumps(result.to_json())


@pytest.mark.parametrize(
    ("query", "behind"),
    [
        ("select count(distinct a) from t", ""),
        ("select count(*) from (select * from t) s", ""),
        ("select max(a) > 5 from t", ""),
        ("select sum(a + b) from t where c = 1", "ab"),
        ("select (select max(c) from t)", "c"),
        ("select 0 union select b from t", "b"),
        ("select max(x) from t as s(x)", "abc"),
        ("select max(a) from (select * replace (c as a) from t) s", "abc"),
        ("select length(cast(t as text)) from t", "abc"),
        ("select max(b.a) from t", "ab"),
        ("select max(#2) from t", "abc"),
        ("select max(columns('b')) from t", "abc"),
        ("select max(a) from t, unnest([c]) u(a)", "abc"),
        ("select max(a) from (select 1 as a union all select c from t) s", "ac"),
    ],
)
def test_which_columns_a_value_could_come_from(query, behind):
    assert "".join(sorted(columns_behind(sqlglot.parse_one(query, "duckdb"), ["a", "b", "c"]))) == behind


def test_sql_joins_other_objects_and_withholds_their_values(store, site):
    store.put({"id": [1, 2], "ssn": [312587741, 428613057]}, "people")
    store.put({"person": [1, 3]}, "orders")
    text = contract("""
        schema:
        - name: people
        - name: orders
          quality:
          - {name: orphans, type: sql, mustBe: 1,
             query: "SELECT COUNT(*) FROM orders WHERE person NOT IN (SELECT id FROM people)"}
          - {name: theirs, type: sql, mustBeGreaterThan: 0, query: "SELECT MAX(ssn) AS person FROM people"}
    """)
    each = {"conn_id": "db"} if hasattr(store, "database") else {"source": f"{{object}}.{store.kind}"}
    result = run(site, text, **each)
    assert (result.status, values(result)) == ("passed", {"orphans": 1, "theirs": None})


@pytest.mark.files
def test_sql_does_not_pass_by_missing_the_values_that_it_cannot_read(site):
    rules = sql_rules(
        owed="SELECT COUNT(*) FROM things WHERE amount < 0", unpaid="SELECT COUNT(*) FROM things WHERE NOT paid"
    )
    rules["properties"] = [{"name": "amount", "logicalType": "number"}, {"name": "paid", "logicalType": "boolean"}]
    source = site.write("things.csv", "id,amount,paid\n1,2.50, true\n2,less 3.25, true\n")
    result = run(site, of_things(rules), source, only="sql")
    assert [each.status for each in result.checks] == ["failed", "passed"]
    assert "values of 'amount' that are not of the declared type" in named(result, "owed").problem
    assert run(site, of_things(rules), source, where="id = 1").status == "passed"


@pytest.mark.parametrize("store", ["postgres", "mariadb"], indirect=True)
def test_the_database_itself_refuses_a_write_that_the_sql_does_not_show(store, site):
    source = store.put({"qty": [1, 2]})
    body = {
        "postgres": "language sql as 'delete from things; select 0'",
        "mariadb": "modifies sql data begin delete from things; return 0; end",
    }
    store.database.run(f"create function wipe() returns int {body[store.kind]}")
    store.database.run("create view innocent as select wipe() as n")
    rules = sql_rules(called="SELECT wipe()", viewed="SELECT n FROM innocent", left="SELECT COUNT(*) FROM things")
    result = run(site, of_things(rules), source)
    assert [(each.status, each.value) for each in result.checks] == [("error", None), ("error", None), ("failed", 2)]
    assert store.database.run("select count(*) from things") == [(2,)]
