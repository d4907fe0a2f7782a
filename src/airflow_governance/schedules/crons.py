"""The schedules in a contract's file. DAG files are parsed constantly, so the rest is left for the task to judge."""

import json
from collections import defaultdict, deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from airflow.sdk import CronTriggerTimetable

from airflow_governance.model.errors import UsageError
from airflow_governance.model.limits import MAX_POLICY_BYTES, MAX_YAML_DEPTH
from airflow_governance.model.yaml_size import TooLargeError, measured_events

_HOLDERS = ("schema", "properties", "items", "quality", "slaProperties")


def crons_in(path: Path) -> dict[str, list[str]]:
    """Each cron expression, with the rules that are left to the others. A rule with no schedule runs on all."""
    names = defaultdict[str | None, set[str]](set)
    for part in _parts(_content(path)):
        name = next((part[key] for key in ("id", "name", "property") if key in part), None)
        names[_cron(part, name)].update([name] if isinstance(name, str) else [])
    unscheduled = names.pop(None, set())
    scheduled = set[str]().union(*names.values())
    return {str(cron): sorted(scheduled - own - unscheduled) for cron, own in names.items()}


def _content(path: Path) -> dict[str, Any]:
    """A parser's own message would quote the file."""
    try:
        if path.stat().st_size > MAX_POLICY_BYTES:
            raise UsageError(f"it has more than {MAX_POLICY_BYTES:,} bytes.")
        text = _decoded(path.read_bytes())
        content = json.loads(text) if path.suffix.lower() == ".json" else _loaded(text)
    except OSError as error:
        raise UsageError(f"it can't be read: {error.strerror}.") from None
    except TooLargeError as error:
        raise UsageError(f"line {error.line}: {error}") from None
    except (yaml.YAMLError, ValueError, RecursionError, LookupError, AttributeError, OverflowError):
        # A tag such as `!!bool` on other text raises one of the last.
        raise UsageError("it is not valid YAML or JSON. `governance contract validate` gives the line.") from None
    if not isinstance(content, dict):
        raise UsageError("it is not a contract.")
    return content


def _loaded(text: str) -> Any:
    deque(measured_events(text), maxlen=0)
    return yaml.load(text, yaml.CSafeLoader)


def _decoded(content: bytes) -> str:
    return content.decode(json.detect_encoding(content), errors="replace")


def _parts(value: Any, depth: int = 0) -> Iterator[dict[str, Any]]:
    # Aliases can nest a part deeper than it is written. The task refuses that.
    if isinstance(value, dict | list) and depth <= MAX_YAML_DEPTH:
        if isinstance(value, dict):
            yield value
        for inner in map(value.get, _HOLDERS) if isinstance(value, dict) else value:
            yield from _parts(inner, depth + 1)


def _cron(part: dict[str, Any], name: object) -> str | None:
    if part.get("schedule") is None:
        return None
    cron = " ".join(str(part["schedule"]).split())
    try:
        CronTriggerTimetable(cron, timezone="UTC").validate()
    except Exception:
        raise UsageError(f"the schedule of {repr(name) if name else 'a rule'} is not a cron expression.") from None
    return cron
