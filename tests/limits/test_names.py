"""Names stay text wherever they go."""

import csv
import io
import json
from xml.etree import ElementTree

import pyarrow as pa
import pytest
import sqlglot
from sqlglot import exp

from airflow_governance import File, Table
from airflow_governance.model.errors import UsageError
from airflow_governance.model.limits import MAX_NAME_BYTES
from airflow_governance.reports.external_table import create_external_table
from tests.contracts.harness import HEAD
from tests.support.site import read_columns
from tests.support.stores import Store

COLUMNS = [
    "a\"b'c`d\\",
    "50% %s %(x)s",
    "__[POSTCOMPILE_x] %(c0)s",
    ":name x :y ? $1",
    "{x} {{ x }} {table}",
    "x;-- /*",
    "a\nb",
    "a.b [x] ]",
    "=1+1",
    "<script>\x1b[31m",
]
INERT = [name.replace("=", "'=") for name in COLUMNS]
TABLE = "=\"'`%d :n {x};--\n.[<script>__[SCHEMA_x]\\"
SSNS = [f"312-58-774{n}" for n in range(3)]


def quoted(name, mark='"'):
    return mark + name.replace(mark, mark * 2) + mark


@pytest.mark.parametrize("kind", ["sqlite", "postgres", "mariadb"])
def test_hostile_names_go_through_every_command(kind, site, request, governance):
    database, mark = Store(kind, site, request).database, "`" if kind == "mariadb" else '"'
    table, source = quoted(TABLE, mark), f"db:{quoted(TABLE)}"
    database.run(f"create table {table} (id integer, {', '.join(f'{quoted(each, mark)} text' for each in COLUMNS)})")
    for number, ssn in enumerate(SSNS):
        database.run(f"insert into {table} values ({number}, {', '.join([repr(ssn)] * len(COLUMNS))})")
    nulls = {"type": "sql", "query": "select count(*) from {object} where {property} is null", "mustBe": 0}
    properties = [
        {"name": name, "logicalType": "string", "logicalTypeOptions": {"maxLength": 3}, "quality": [nulls]}
        for name in COLUMNS
    ]
    site.write("c.yaml", HEAD + "schema: " + json.dumps([{"name": TABLE, "properties": properties}]))
    rule = " AND ".join(f"{quoted(name)} matches_regex '1$'" for name in COLUMNS)

    shown = governance("discover", f"db:{database.schema}")
    shown += governance("profile", source, "--report", "report.html")
    shown += governance("mask", source, "copy.csv")
    for _ in range(2):
        shown += governance("mask", source, f"db:{quoted(TABLE + '2')}")
    shown += governance("rule", "test", rule, source, "--exceptions", f"db:{quoted(TABLE + '3')}", status=1)
    outputs = ("--junit", "junit.xml", "--exceptions", "failed.csv", "--json")
    checks = governance("contract", "test", "c.yaml", "--source", source, *outputs, status=1)["checks"]
    exported = list(csv.DictReader(io.StringIO(governance("search", "column", "--csv"))))

    assert "\x1b" not in shown
    assert {each["name"]: each["value"] for each in checks if each["status"] != "passed"} == {
        f"{name}.maxLength": 3 for name in COLUMNS
    }
    assert list(read_columns(site.folder / "copy.csv")) == ["id", *COLUMNS]
    assert list(read_columns(site.folder / "failed.csv")) == ["failed_check", "id", *INERT]
    assert site.tagged(File("failed.csv", header=True)).keys() == set(INERT)
    copied, failed = (database.run(f"select * from {quoted(TABLE + end, mark)}") for end in "23")
    assert (len(copied), len(failed)) == (3, 2)
    assert site.tagged(Table(quoted(TABLE + "2"), "db")).keys() == set(COLUMNS)
    written = [(site.folder / name).read_text() for name in ("report.html", "copy.csv", "failed.csv", "junit.xml")]
    assert "312-58" not in str([shown, copied, failed, written])
    assert "<script>" not in written[0]
    assert len(ElementTree.fromstring(written[3]).findall(".//failure")) == len(COLUMNS)
    assert {each["column"] for each in exported} == {"id", "failed_check", *INERT}


def test_exceptions_hold_no_formula_and_a_copy_keeps_its_values(site, governance):
    formulas = ["=A1", " @SUM(A1)", "-2+3+cmd|' /C x'!A0", "+HYPERLINK(A1)"]
    others = ["-5", "-1.5e-3", "+4 (2)", "-", "a=b"]
    source = site.write("a.jsonl", "\n".join(json.dumps({"n": 1, "code": each}) for each in formulas + others))
    governance("rule", "test", "n > 1", source, "--exceptions", "failed.csv", status=1)
    assert read_columns(site.folder / "failed.csv")["code"] == [f"'{each}" for each in formulas] + others
    assert site.mask(source, "copy.csv")["code"] == formulas + others


def test_the_catalog_keeps_no_value_from_an_events_paths_and_descriptions(site):
    source = site.write(f"in/ssn={SSNS[0]}/part-00001.csv", "email\nkim@example.org\n")
    site.profile(source)
    read = {"namespace": "file", "name": str(source)}
    field = read | {"field": "email", "transformations": [{"description": f"coalesce(email, '{SSNS[1]}')"}]}
    lineage = {"columnLineage": {"fields": {"x": {"inputFields": [field]}}}}
    target = site.write("b.csv", "x\n1\n")
    datasets = {"inputs": [read], "outputs": [{"namespace": "file", "name": str(target), "facets": lineage}]}
    site.hook.ingest({"eventTime": "2026-01-01", "run": {"runId": "1"}, "job": read | {"name": "job"}} | datasets)
    assert site.masks(target) == {"x": "hash"}
    assert not any(b"312-58" in path.read_bytes() for path in site.home.rglob("*") if path.is_file())


def test_a_statement_passes_on_the_tags_of_columns_that_mysql_quotes(site, mariadb):
    site.connect("db", mariadb).run("create table a (`x``y` text, `p\nq` text); create table b like a")
    for column in ("x`y", "p\nq"):
        site.hook.tag(Table("a", "db"), column, "PII")
    namespace = f"mysql://127.0.0.1:{mariadb.port}"
    job = {"namespace": "n", "name": "copy", "facets": {"sql": {"query": "insert into b select * from a"}}}
    outputs = [{"namespace": namespace, "name": f"{mariadb.schema}.b"}]
    site.hook.ingest({"eventTime": "2026-01-01", "run": {"runId": "1"}, "job": job, "outputs": outputs}, conn_id="db")
    assert site.tagged(Table("b", "db")).keys() == {"x`y", "p\nq"}


def test_double_quotes_hold_names_in_a_script_and_a_trigger_that_ask_mariadb_for_that(site, mariadb):
    site.connect("db", mariadb).run("create table a (x text); create table b like a; create table c like a")
    mariadb.run(
        """set sql_mode = ansi; create trigger t after insert on b for each row insert into "c" set x = new.x"""
    )
    site.hook.tag(Table("a", "db"), "x", "PII")
    script = """set session sql_mode = concat(@@sql_mode, ',ANSI_QUOTES'); insert into b select "x" from a"""
    job = {"namespace": "n", "name": "copy", "facets": {"sql": {"query": script}}}
    outputs = [{"namespace": f"mysql://127.0.0.1:{mariadb.port}", "name": f"{mariadb.schema}.b"}]
    site.hook.ingest({"eventTime": "2026-01-01", "run": {"runId": "1"}, "job": job, "outputs": outputs}, conn_id="db")
    assert [site.tagged(Table(name, "db")).keys() for name in "bc"] == [{"x"}, {"x"}]


def test_a_generated_column_inherits_where_names_hold_a_percent_sign(site, postgres):
    site.connect("db", postgres).run("""create table "5%" ("a%" text, words tsvector)""")
    site.hook.tag(Table("5%", "db"), "a%", "PII")
    site.profile(Table("5%", "db"))
    (hop,) = site.hook.tags(Table("5%", "db"))["words"][0].path
    assert (hop.source.column, hop.unresolved) == ("a%", None)


def test_the_ddl_of_an_external_table_has_each_name_as_one_name():
    schema = pa.schema([*((name, pa.string()) for name in COLUMNS), ("s", pa.struct([(COLUMNS[0], pa.int8())]))])
    folder = "s3://lake/it's\\"
    (create,) = sqlglot.parse(create_external_table(TABLE, schema, folder, "parquet", None, ["=1+1"]), "hive")
    assert {each.name for each in create.find_all(exp.ColumnDef)} == {*COLUMNS, "s"}
    assert create.find(exp.LocationProperty).name == f"{folder}/"


@pytest.mark.parametrize(("name", "cause"), [("a\0b", "NUL"), ("é" * (MAX_NAME_BYTES // 2 + 1), "longer than")])
def test_each_catalog_refuses_a_name_that_one_could_not_keep(any_site, name, cause):
    def event(dataset="t", run="1", column="a"):
        output = {"namespace": "x", "name": dataset, "facets": {"schema": {"fields": [{"name": column}]}}}
        job = {"namespace": "n", "name": "job"}
        return {"eventTime": "2026-01-01", "run": {"runId": run}, "job": job, "outputs": [output]}

    hook = any_site.hook
    for where in ("dataset", "run", "column"):
        with pytest.raises(UsageError, match=cause):
            hook.ingest([event(), event(**{where: name})])
    assert hook.datasets() == []
    with pytest.raises(UsageError, match=f"column 2 .* {cause}"):
        any_site.mask(any_site.write("a.jsonl", json.dumps({"id": 1, name: SSNS[0]})))
    with pytest.raises(UsageError, match=f"line 3: .*{cause}"):
        hook.register_contract(any_site.write("c.yaml", HEAD.replace("things", json.dumps(name))))


def test_the_longest_name_fits_each_catalog(any_site):
    # PostgreSQL compresses what it indexes, so the name must not repeat itself.
    name = "".join(chr(0x4E00 + number * 7919 % 20_000) for number in range(MAX_NAME_BYTES // 3))
    assert any_site.masks(any_site.write("a.jsonl", json.dumps({name: SSNS[0]}))) == {name: "hash"}
