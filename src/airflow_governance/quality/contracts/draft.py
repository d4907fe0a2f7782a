"""A contract that a profiled dataset meets. Its only values are those that the profile itself may show."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import yaml

from airflow_governance.model.results import ColumnReport, DatasetReport
from airflow_governance.model.schemas import Column

_LOGICAL_TYPES = {
    "string": "string",
    r"u?int\d+": "integer",
    r"double|float|halffloat|decimal\d+\(.*": "number",
    "bool": "boolean",
    r"date\d+.*": "date",
    "timestamp.*": "timestamp",
    r"time\d+.*": "time",
    "list<.*": "array",
    "struct<.*": "object",
}
"""By the Arrow type that holds every value of the column without loss."""
_FEWEST_ROWS = 20
"""With fewer, what holds for all of them says little of the next."""
_MOST_CHOICES = 10


class _Dumper(yaml.SafeDumper):
    """YAML 1.1 leaves `1e3` and `09` unquoted, which later versions read as numbers."""


_Dumper.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"[-+.\d][\d.eE+-]*$"), list("-+.0123456789"))
# SQLAlchemy has a kind of text of its own for names.
_Dumper.add_multi_representer(str, lambda dumper, text: dumper.represent_str(text[:]))


def drafted(contract_id: str, server: Mapping[str, Any] | None, schema_object: Mapping[str, Any]) -> str:
    head = {"apiVersion": "v3.1.0", "kind": "DataContract", "id": contract_id, "name": contract_id}
    content = head | {"version": "0.1.0", "status": "draft", "servers": server and [server], "schema": [schema_object]}
    return yaml.dump(_given(content), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120)


def object_for(name: str, stored_as: str, report: DatasetReport, declared: Sequence[Column] | None) -> dict[str, Any]:
    """:param declared: The columns of a table. A file and a query have none."""
    by_name, rows = {column.name: column for column in declared or ()}, report.rows or 0
    return _given(
        {
            "name": name,
            "physicalName": stored_as,
            "properties": [_property(each, by_name.get(each.name, Column(each.name)), rows) for each in report.columns],
            "quality": rows and [{"name": "has rows", "metric": "rowCount", "mustBeGreaterThan": 0}],
        }
    )


def _property(column: ColumnReport, declared: Column, rows: int) -> dict[str, Any]:
    statistics, tag = column.statistics, column.main_tag
    assert statistics
    is_full = statistics.count == rows
    is_key = bool(tag and tag.label.data_class == "key") and is_full and statistics.distinct == rows
    logical_type = next((kind for form, kind in _LOGICAL_TYPES.items() if re.fullmatch(form, column.type)), None)
    choices = _choices(column) if logical_type == "string" else None
    rule = {"name": f"{column.name} is known", "metric": "invalidValues", "arguments": {"validValues": choices}}
    return _given(
        {
            "name": column.name,
            "description": column.comment,
            "logicalType": statistics.count and logical_type,
            "physicalType": declared.type,
            "primaryKey": declared.primary_key and is_full,
            "required": is_full and (rows >= _FEWEST_ROWS or not declared.nullable),
            "unique": is_key and rows >= _FEWEST_ROWS and not declared.primary_key,
            "classification": column.sensitive and column.tags[0].label.classification,
            "tags": sorted({each.label.data_class for each in column.tags} - {""}),
            "quality": choices and [rule | {"mustBe": 0, "severity": "warning"}],
        }
    )


def _choices(column: ColumnReport) -> list[str] | None:
    """All values of a column that has few, and has each often."""
    statistics = column.statistics
    if not (statistics and statistics.values) or column.tags:
        return None
    frequent = statistics.values.frequent_values
    is_all = len(frequent) == statistics.distinct <= _MOST_CHOICES
    return sorted(str(each.value) for each in frequent) if is_all else None


def _given(mapping: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in mapping.items() if value}
