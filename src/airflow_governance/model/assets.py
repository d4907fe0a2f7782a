"""What Airflow calls a target. It is needed while a DAG is parsed, so no connection is asked."""

import re
from urllib.parse import quote

from airflow_governance.model.errors import UsageError
from airflow_governance.model.sources import File, Table, as_source

_TEMPLATE = re.compile(r"\{\{.*?(?:\}\}|\Z)|\{%.*?(?:%\}|\Z)|\{(?:table|schema)\}", re.DOTALL)
_CONNECTION = re.compile(r"(?<=://)[^/]*@")
_LONGEST = 1500


def asset_uri(target: object) -> str | None:
    """None where the target isn't known until the task runs."""
    try:
        named = as_source(target)  # type: ignore[arg-type]
    except UsageError:
        return None
    if isinstance(named, Table) and isinstance(named.name, str) and isinstance(named.conn_id, str):
        path = f"table://{named.conn_id}/{named.name}"
    elif isinstance(named, File) and isinstance(path := named.dataset or named.path, str) and path:
        path = _CONNECTION.sub("", path)
    else:
        return None
    uri = quote(_TEMPLATE.sub("*", path).rstrip("/"), safe="/:*=")
    # Where a template stands for the start, unrelated targets would be one asset.
    return uri if len(uri) <= _LONGEST and not re.match(r"(\w+://)?\*|$", uri) else None
