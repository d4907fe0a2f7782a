"""Keeps a task's SQL short. A loop that runs the same statement with other values adds no lineage."""

import re
from typing import Any

from airflow_governance.lineage.placeholders import with_placeholders
from airflow_governance.model.activity import Script

_ONLY_ADDS = re.compile(
    r"\s*(?:insert|update|select\b(?>[^;]*\bfrom\b)|delete\b(?>[^;]*\bwhere\b)|begin|commit)\b[^;]*+;?\s*",
    re.IGNORECASE,
)
_QUOTED_NAME = re.compile(r'"[^"]*"')


def add_statements(script: Script, sql: Any) -> None:
    for each in sql if isinstance(sql, list | tuple) else [sql]:
        statement = _text(each)
        if statement is None:
            script.blind_spots.add("SQL that was not given as text")
        else:
            _add(script, statement)


def _add(script: Script, statement: str) -> None:
    outline = with_placeholders(statement)
    if _ONLY_ADDS.fullmatch(outline):
        if outline not in script.distinct:
            # A new statement may bring new values for the earlier ones to pass on.
            script.distinct.add(outline)
            script.repeats.clear()
        # Each round of a loop can move a value one statement further.
        if script.repeats[outline] > len(script.distinct):
            return
        script.repeats[outline] += 1
    else:
        script.repeats.clear()
        script.distinct.clear()
    # A driver takes `%%` for `%`.
    script.statements.append(
        _QUOTED_NAME.sub(lambda name: name[0].replace("%%", "%"), statement) if "%%" in statement else statement
    )


def _text(sql: Any) -> str | None:
    if isinstance(sql, bytes):
        return sql.decode(errors="replace")
    if isinstance(sql, str) or type(sql).__module__.startswith("sqlalchemy."):
        return str(sql)
    return str(sql.as_string()) if type(sql).__module__ == "psycopg.sql" else None
