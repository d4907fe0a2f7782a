"""A rule reads only the columns that it names."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from airflow_governance import Table
from airflow_governance.model.errors import GovernanceError


def test_a_damaged_column_of_parquet_is_not_read(site):
    pq.write_table(pa.table({"a": range(100), "b": range(100)}), path := site.folder / "a.parquet")
    chunk, content = pq.read_metadata(path).row_group(0).column(1), bytearray(path.read_bytes())
    content[chunk.dictionary_page_offset : chunk.dictionary_page_offset + 20] = bytes(20)
    path.write_bytes(content)
    assert site.hook.test_rule("a < 40", path).met == 40
    with pytest.raises(GovernanceError):
        site.hook.test_rule("b < 40", path)


def test_parquet_files_that_differ_in_their_columns(site):
    for day, columns in enumerate([{"a": [1], "x.y": [1]}, {"A": [2], "n": [1]}, {"n": [1], "x.y": [1]}], 1):
        pq.write_table(pa.table({"k": [0], "l": [0]} | columns), site.write(f"in/day={day}/part.parquet", ""))
    assert site.hook.test_rule("a = day", "in").counts.items() >= {"rows": 3, "met": 2, "unknown": 1}.items()
    assert site.hook.test_rule('"x.y" = 1', "in").met == 2
    assert site.hook.test_rule("day > 1", "in").met == 2


def test_a_column_that_a_database_cannot_give_is_not_read(site, database):
    fault = "abs(-9223372036854775807 - a)" if database.schema == "main" else "1 / (a - 1)"
    database.run(f"create table t (a int); insert into t values (1), (2); create view v as select a, {fault} b from t")
    assert site.hook.test_rule("a > 1", Table("v", "db")).met == 1
    with pytest.raises(GovernanceError):
        site.hook.test_rule("b > 1", Table("v", "db"))
