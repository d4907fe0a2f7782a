import json
import traceback
from pathlib import Path

import pytest

from airflow_governance import File, Query, Table
from airflow_governance.model.errors import GovernanceError, UsageError, quotes_no_data
from airflow_governance.model.sources import as_source, parse_source


@pytest.mark.parametrize(
    "source", [File(Path("a.csv"), header=False), Table("s.t", "db", where="a = 1"), Query("select %s", "db", [1])]
)
def test_a_source_survives_json(source):
    assert as_source(json.loads(json.dumps(source.to_json()))) == source


@pytest.mark.parametrize("value", [None, [{"path": "a"}], {"name": "t"}, {"path": "a", "pth": "b"}])
def test_anything_else_is_refused(value):
    with pytest.raises(UsageError, match="Expected a File"):
        as_source(value)


def test_command_line_forms():
    assert parse_source("crm:public.people") == Table("public.people", "crm")
    for text in ("a.csv", "s3://bucket/a.csv", "in/10:30.csv", "file:///a.csv"):
        assert parse_source(text) == File(text)


def test_sql_is_not_in_a_repr():
    assert "312" not in repr([Table("t", "db", where="ssn = '312'"), Query("select '312', %s", "db", ["312"])])


def test_an_unexpected_error_loses_its_message_and_its_chain():
    value = "312-58" + "-7741"
    with pytest.raises(GovernanceError, match=r"Unexpected ValueError at .*test_sources\.py") as caught:
        quotes_no_data(lambda: int(value))()
    assert caught.value.__context__ is None
    assert value not in "".join(traceback.format_exception(caught.value))
