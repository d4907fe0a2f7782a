"""Which data a test reads."""

import json

import pytest
import sqlalchemy as sa

from airflow_governance import Query, Table
from airflow_governance.model.errors import UsageError
from tests.contracts.harness import contract, faults, of_things, run, sql_rules, values

COUNTED = "quality: [{name: rows, metric: rowCount, mustBeGreaterOrEqualTo: 0}]"
DAYS = {"day": ["mon", "mon", "tue"], "qty": [1, 2, -3], "ssn": ["312-58-7741", "428-61-3057", "536-90-4399"]}
POSITIVE = COUNTED + "\nproperties: [{name: qty, logicalType: integer, logicalTypeOptions: {minimum: 0}}]"


def rows(site, servers, source=None, **selection):
    return values(run(site, of_things(COUNTED, servers and f"servers: {servers}"), source, **selection))["rows"]


def local(path, name="s"):
    return f"{{server: {name}, type: local, format: csv, path: '{path}'}}"


def test_a_local_server_starts_at_the_contract(site, monkeypatch):
    for name, count in {"data/things.csv": 1, "data/2024/a.csv": 2, "data/2024/b.csv": 3, "else/data/x.csv": 9}.items():
        site.write(name, "qty\n" + "1\n" * count)
    monkeypatch.chdir(site.folder / "else")
    found = [rows(site, f"[{local(path)}]") for path in ("data/{object}.csv", "data/2024/*.csv", "data/2024")]
    assert found == [1, 5, 5]
    assert rows(site, f"[{local('data/things.csv')}]", site.folder / "data/2024/a.csv") == 2


def test_one_of_several_servers_has_to_be_chosen(site):
    site.write("a.csv", "qty\n1\n"), site.write("b.csv", "qty\n1\n2\n")
    servers = f"[{local('a.csv', 'dev')}, {local('b.csv', 'prod')}]"
    assert rows(site, servers, server="prod") == 2
    for given, selection, message in [
        (servers, {}, "has the servers dev, prod. Choose one"),
        (servers, {"server": "prd"}, "Did you mean 'prod'"),
        ("", {}, "names no server"),
        ("[{server: k, type: kafka, host: h}]", {}, "type kafka can't be read"),
    ]:
        with pytest.raises(UsageError, match=message):
            rows(site, given, **selection)


def test_a_database_server_is_reached_only_through_a_connection(site, postgres):
    site.connect("db", postgres).run(
        "create schema sales; create table sales.things as select 1 as qty; create table things (qty int);"
        "create table staging as select generate_series(1, 3) as qty"
    )
    server = "[{{server: {}, type: postgres, host: 127.0.0.1, port: 1, database: unused, schema: sales{}}}]".format
    assert rows(site, server("db", "")) == 1
    assert rows(site, server("prod", ""), conn_id="db") == 1
    assert rows(site, server("prod", ", customProperties: [{property: conn_id, value: db}]")) == 1
    assert rows(site, "", conn_id="db") == 0
    assert rows(site, server("prod", ""), Table("staging", "db")) == 3
    assert rows(site, "", Query("select * from staging where qty > %s", "db", [1])) == 2
    assert "'prod'" in rows(site, server("prod", ""))


def test_data_that_is_not_there_is_an_error_of_each_rule(store, site):
    store.put(DAYS, "other")
    source = Table("things", "db") if hasattr(store, "database") else f"things.{store.kind}"
    result = run(site, of_things(POSITIVE), source)
    assert [each.status for each in result.checks] == ["error"] * 4
    assert "things" in result.verdict.rpartition("minimum.")[2]


def test_one_source_serves_one_object(site):
    text = contract(f"schema:\n- name: a\n  {COUNTED}\n- name: b\n  {COUNTED}")
    site.write("a.csv", "qty\n1\n"), site.write("b.csv", "qty\n1\n2\n")
    assert [each.value for each in run(site, text, "{object}.csv").checks] == [1, 2]
    assert [each.value for each in run(site, text, "a.csv", objects="B").checks] == [1]
    with pytest.raises(UsageError, match="there is one source"):
        run(site, text, "a.csv")
    with pytest.raises(UsageError, match="no object 'c'"):
        run(site, text, "a.csv", objects="c")


def test_where_tests_one_partition(store, site):
    source, text = store.put(DAYS), of_things(POSITIVE)
    monday, tuesday = (run(site, text, source, where=f"day = '{day}'") for day in ("mon", "tue"))
    assert (monday.status, values(monday)["rows"], monday.datasets[0].report.rows) == ("passed", 2, 2)
    assert faults(tuesday) == {"qty.minimum": 1}
    assert values(run(site, text, source, where="qty = (SELECT MAX(qty) FROM things) OR qty < 0 -- both"))["rows"] == 2


@pytest.mark.files
def test_a_row_that_the_filter_cannot_place_is_tested(site):
    source = site.write("things.csv", "day,n\n2024-01-01,1\n2024-01-02,2\nlast monday,3\n,4\n")
    text = of_things(COUNTED + "\nproperties: [{name: day, logicalType: date}]")
    result = run(site, text, source, where="day = '2024-01-01'")
    assert (values(result)["rows"], faults(result)) == (2, {"day.logicalType": 1})


def test_a_filter_that_selects_no_rows_is_an_error_unless_allowed(store, site):
    source, text = store.put(DAYS), of_things(POSITIVE)
    result = run(site, text, source, where="day = 'sun'")
    assert (result.status, "allow_empty" in result.verdict) == ("error", True)
    assert run(site, text, source, where="day = 'sun'", allow_empty=True).status == "passed"


def test_a_wrong_filter_is_an_error_that_quotes_nothing(store, site, caplog):
    source, text = store.put(DAYS), of_things(POSITIVE)
    quoted = "`nothing`" if store.kind == "mariadb" else '"nothing"'
    for where in [
        "nothing = '312-58-7741'",
        f"{quoted} <> '312-58-7741'",
        "ssn = '312-58-7741' AND",
        "ssn = '312-58-7741'); DELETE FROM things WHERE (1 = 1",
        "ssn = '312-58-7741') UNION SELECT 1 WHERE (1 = 1",
    ]:
        result = run(site, text, source, where=where, allow_empty=True)
        assert result.status == "error", where
        assert "7741" not in json.dumps(result.to_json()) + caplog.text
    assert run(site, text, source, where="ssn = '312-58-7741'", failed_rows=5).status == "passed"
    assert b"7741" not in b"".join(path.read_bytes() for path in site.home.rglob("catalog.db*"))


def test_a_misspelt_column_in_quotes_is_never_taken_for_text(store, site):
    quote = "`" if store.kind == "mariadb" else '"'
    query = f"SELECT COUNT(*) FROM {{object}} WHERE {quote}{{}}{quote} IS NULL".replace
    result = run(site, of_things(sql_rules(wrong=query("{}", "qtty"), right=query("{}", "qty"))), store.put(DAYS))
    assert [each.status for each in result.checks] == ["error", "passed"]


@pytest.mark.parametrize("argument", ["where", "server", "conn_id"])
def test_an_argument_that_came_out_empty_is_not_ignored(site, argument):
    site.write("things.csv", "qty\n1\n")
    with pytest.raises(UsageError, match=f"{argument} is empty"):
        rows(site, f"[{local('things.csv')}]", **{argument: " " * (argument == "where")})


def test_a_partition_of_a_folder_and_a_tables_own_filter(site):
    site.write("lake/day=mon/a.csv", "qty\n1\n2\n"), site.write("lake/day=tue/a.csv", "qty\n-3\n")
    assert faults(run(site, of_things(POSITIVE), "lake", where="day = 'tue'")) == {"qty.minimum": 1}
    site.sqlite().run("create table t (day text, qty int); insert into t values ('mon', 1), ('mon', 2), ('tue', 2)")
    assert rows(site, "", Table("t", "db", where="day = 'mon' or day = 'sun'"), where="qty = 2") == 1
    assert "selects no rows" in rows(site, "", Table("t", "db", where="day = 'sun'"))


def test_a_tables_checks_share_a_scan_in_the_database(site, postgres):
    site.connect("db", postgres).run("create table things as select 1 as a, 'x' as b")
    text = of_things(f"""
        {COUNTED}
        properties:
        - {{name: a, logicalType: integer, primaryKey: true, logicalTypeOptions: {{minimum: 0}}}}
        - {{name: b, logicalType: string, required: true, unique: true, logicalTypeOptions: {{pattern: x}}}}
    """)
    statements = []

    def note(connection, cursor, statement, *_):
        statements.append(statement)

    sa.event.listen(sa.Engine, "before_cursor_execute", note)
    try:
        assert run(site, text, conn_id="db").status == "passed"
    finally:
        sa.event.remove(sa.Engine, "before_cursor_execute", note)
    assert len([each for each in statements if '"things"' in each and "LIMIT 0" not in each]) == 1
