import pytest

from airflow_governance.lineage.sql import resolve_query
from tests.lineage.sql.harness import context_of

TABLES = {"c": ["id", "Home", "mobile"]}


def sources(sql, columns, dialect="sqlite"):
    edges = resolve_query(sql, context_of(TABLES, dialect), columns)
    return {f"{edge.source.column or '*'} {'?' if edge.unresolved else '>'} {edge.column}" for edge in edges}


def test_outputs_take_the_given_names_by_position():
    assert sources("select upper(home), mobile as x from C;", ["x", "y"]) == {"Home > x", "mobile > y"}


@pytest.mark.parametrize("dialect", ["postgres", "sqlite", "mysql", "snowflake", "", "no such dialect"])
@pytest.mark.parametrize("placeholder", ["%s", "%(low)s", "?", ":low", "$1"])
def test_placeholders(dialect, placeholder):
    tables = {"C": ["ID", "MOBILE"]} if dialect == "snowflake" else TABLES
    sql = f"select mobile from c where id > {placeholder} and id % 2 = 0"
    (edge,) = resolve_query(sql, context_of(tables, dialect, search_path=("PUBLIC",)), ["m"])
    assert (edge.source.column.lower(), edge.unresolved) == ("mobile", None)


def test_a_whole_view_definition():
    sql = "CREATE VIEW v (a, b) AS SELECT mobile, id FROM c"
    assert sources(sql, ["a", "b"]) == {"mobile > a", "id > b"}


def test_unpivot_comes_from_every_listed_column():
    sql = "SELECT num FROM c UNPIVOT (num FOR kind IN (home, mobile))"
    assert sources(sql, ["num"], "") == {"Home > num", "mobile > num"}


def test_a_star_of_an_unknown_table_goes_by_name():
    assert sources("select * from unknown", ["a", "b"]) == {"a ? a", "b ? b"}


@pytest.mark.parametrize("sql", ["select id from c where ((", "select 'x from c", "select id from c", "call f('c')"])
def test_a_query_that_cannot_be_matched_to_its_columns_gives_them_everything(sql):
    assert sources(sql, ["a", "b"]) >= {"id ? a", "id ? b"}
