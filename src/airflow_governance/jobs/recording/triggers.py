"""What a trigger may carry. Its body is a program, so this goes by the names in it."""

import re

from airflow_governance.datasets.databases.ddl import with_backticks
from airflow_governance.datasets.databases.internals import Trigger
from airflow_governance.datasets.databases.reflection import Reflection
from airflow_governance.lineage.sql import resolve_script
from airflow_governance.model.lineage import Write, WriteMode, assumed_edges
from airflow_governance.model.names import ALL_COLUMNS, ColumnRef, DatasetName

_NAME = r"""[\w."`]+"""
_WRITTEN_TABLE = re.compile(rf"\b(?:into|update)\s+(?:only\s+|or\s+\w+\s+)?({_NAME})", re.IGNORECASE)
_READ_TABLE = re.compile(rf"\b(?:from|join)\s+({_NAME})", re.IGNORECASE)
_FIELD = r"""["`]?(\w+)["`]?"""
_ROW_FIELD = re.compile(rf"\b(?:new|old)\b(?:\.{_FIELD})?", re.IGNORECASE)
_ASSIGNED_FIELD = re.compile(rf"\binto\s+(?:strict\s+)?new\.{_FIELD}|\b(?:new\.|set\s+){_FIELD}\s*:?=", re.IGNORECASE)


def trigger_writes(trigger: Trigger, reflection: Reflection) -> list[Write]:
    """Whatever it reads may go to each other table that it writes, and to each field of its own row that it sets."""
    own, why = reflection.database.dataset_name(*trigger.table), f"the trigger {trigger.name} writes it"
    assigned = {one or other for one, other in _ASSIGNED_FIELD.findall(trigger.body)}
    fields = _ROW_FIELD.findall(re.sub(r"(?i)\breturn\s+(new|old)\b", "", _ASSIGNED_FIELD.sub(" ", trigger.body)))
    sources = [ColumnRef(own, field) for field in fields]
    sources += (ColumnRef(table, ALL_COLUMNS) for table in _tables(_READ_TABLE, trigger, reflection))
    others = [table for table in _tables(_WRITTEN_TABLE, trigger, reflection) if table != own]
    # A statement trigger reads its rows through a name of its own choosing.
    anything = [*sources, ColumnRef(own, ALL_COLUMNS)] if not fields else sources
    writes = [Write(table, WriteMode.ADD, assumed_edges(anything, [ALL_COLUMNS], why)) for table in others]
    writes.append(Write(own, WriteMode.ADD, assumed_edges(sources, sorted(assigned), why)))
    return [write for write in writes if write.edges]


def _tables(mention: re.Pattern[str], trigger: Trigger, reflection: Reflection) -> list[DatasetName]:
    reading = [f"SELECT * FROM {name}" for name in mention.findall(trigger.body)]
    if reflection.database.dialect == "mysql":
        # A trigger keeps the mode in which it was made.
        reading = [*map(with_backticks, reading)]
    return [name for name in resolve_script(reading, reflection.sql_context).reads if name in reflection.looked_up]
