"""Files of events, as OpenLineage's transports and dbt write them."""

import sys
from typing import Any

import msgspec

from airflow_governance.model.errors import GovernanceError, UsageError
from airflow_governance.model.limits import MAX_EVENT_FILE_BYTES


def read_json_items(path: str) -> list[Any]:
    """The objects in a file that holds one, a list of them, or one on each line. `-` is standard input."""
    try:
        with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as file:
            content = file.read(MAX_EVENT_FILE_BYTES + 1)
    except OSError as error:
        raise GovernanceError(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > MAX_EVENT_FILE_BYTES:
        raise UsageError(f"{path} is larger than the limit of {MAX_EVENT_FILE_BYTES >> 20} MiB.")
    try:
        values = msgspec.json.Decoder().decode_lines(content.decode("utf-8-sig"))
    except (msgspec.DecodeError, UnicodeError):
        raise UsageError(f"{path} is not JSON or JSON Lines in UTF-8.") from None
    except RecursionError:
        raise UsageError(f"{path} is nested too deeply to hold events.") from None
    return [item for value in values for item in (value if isinstance(value, list) else [value])]
