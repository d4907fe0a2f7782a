"""The rules in a property's `logicalTypeOptions`."""

import datetime as dt
from collections.abc import Callable, Iterator
from typing import Any
from zoneinfo import ZoneInfo

from airflow_governance.classify.patterns import IPV4, UUID
from airflow_governance.model.errors import UsageError
from airflow_governance.quality.contracts.checks.logical_types import SHAPES, misfit
from airflow_governance.quality.contracts.checks.rules import Measure, Rule, Unchecked, Verdict, counting, rule_of
from airflow_governance.quality.contracts.checks.scope import Scope
from airflow_governance.quality.contracts.checks.values import not_a_multiple, outside_bits, unmatched
from airflow_governance.quality.contracts.data.fields import Field, Unmet
from airflow_governance.quality.contracts.data.nesting import is_shaped, members
from airflow_governance.quality.contracts.data.spellings import ZONE
from airflow_governance.quality.contracts.data.storage import Stored
from airflow_governance.quality.contracts.elements import Element
from airflow_governance.quality.sql import Fragment, Sql, any_of, call

Breach = Callable[[Field, Any, Element], Fragment | None]
"""From a column and an option's value, the condition that a row breaks it. None where no row could."""

_DAY = 86_400
_LABEL = "[A-Za-z0-9](?:[A-Za-z0-9-]{0,61}[A-Za-z0-9])?"
_GROUPS = "(?:[0-9A-Fa-f]{1,4}:){0,6}"
_STRING_FORMATS = {
    "email": r"[^@\s]+@[^@\s.]+(?:\.[^@\s.]+)+",
    "uuid": UUID,
    "uri": r"[A-Za-z][A-Za-z0-9+.-]*:\S+",
    "url": r"[A-Za-z][A-Za-z0-9+.-]*://\S+",
    "hostname": rf"{_LABEL}(?:\.{_LABEL})*\.?",
    "ipv4": IPV4,
    "ipv6": rf"(?:[0-9A-Fa-f]{{1,4}}:){{7}}[0-9A-Fa-f]{{1,4}}|(?:[0-9A-Fa-f]{{1,4}}:){{6}}{IPV4}"
    rf"|(?:{_GROUPS}[0-9A-Fa-f]{{1,4}})?::(?:{_GROUPS}(?:[0-9A-Fa-f]{{1,4}}|{IPV4}))?",
    "byte": "(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?",
}
_MOMENT_FORMATS = {"date": "date", "date-time": "timestamp", "time": "time"}
_LARGEST_FLOAT = {"f32": 3.4028235e38, "f64": 1.7976931348623157e308}


def zone_of(element: Element) -> dt.tzinfo:
    try:
        return ZoneInfo(element.options["defaultTimezone"]) if "defaultTimezone" in element.options else dt.UTC
    except (KeyError, ValueError, OSError):
        raise UsageError("The defaultTimezone is not the name of a zone, such as Europe/Paris.") from None


def _beyond(comparison: str) -> Breach:
    def breach(field: Field, bound: Any, element: Element) -> Fragment:
        if not isinstance(bound, str):
            return field.meets(lambda number: Sql(f":x {comparison} :limit", x=number, limit=bound), [bound])
        value, limit = _comparable(field, bound, element)
        return Sql(f":x {comparison} :limit", x=value, limit=limit)

    return breach


def _comparable(field: Field, bound: str, element: Element) -> tuple[Fragment, float]:
    """A column of moments and a bound on it, both in seconds."""
    kind = element.get("logicalType")
    try:
        moment = dt.datetime.fromisoformat(f"1970-01-01 {bound}" if kind == "time" else bound)
    except ValueError:
        raise UsageError("The bound has to be in ISO 8601, such as 2024-12-31 or 2024-12-31 23:59:59.") from None
    if kind == "time":
        field.expect(Stored.TIME)
        padded = field.sql("parse_seconds(SUBSTRING('1970-01-01 ' || :text || ':00', 1, 19))")
        plain = field.sql(
            r"CASE WHEN has_match(:text, '^(?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d|$)') THEN :x END", x=padded
        )
        clock = field.clock if field.moments.form else plain
        return clock, moment.replace(tzinfo=dt.UTC).timestamp()
    zone = zone_of(element)
    moment = moment if moment.tzinfo else moment.replace(tzinfo=zone)
    seconds = field.seconds(int((moment.astimezone(zone).utcoffset() or dt.timedelta()).total_seconds()))
    if kind == "date" and moment.time() == dt.time():
        seconds = Sql("round_down(:x / :day) * :day", x=seconds, day=_DAY)
    return seconds, moment.timestamp()


def _misformatted(field: Field, name: str, element: Element) -> Fragment | None:
    kind = element.get("logicalType")
    if kind == "integer":
        return outside_bits(field, int(name[1:]), is_unsigned=name[0] == "u")
    if kind == "number":
        return Sql("ABS(:x * 1e0) > :most", x=field.number, most=_LARGEST_FLOAT[name])
    if kind != "string":
        if not field.moments.form:
            raise Unchecked(f"the column is stored as {field.stored}, which have no spelling")
        return misfit(field, kind)
    if name in ("password", "binary"):
        raise Unchecked("any text has this format")
    if name in _MOMENT_FORMATS:
        return misfit(field, _MOMENT_FORMATS[name])
    if name not in _STRING_FORMATS:
        raise UsageError(f"The formats of a string are {', '.join((*_STRING_FORMATS, *_MOMENT_FORMATS))}.")
    return field.sql("NOT matches(:text, :form)", form=_STRING_FORMATS[name])


def _zone_differs(field: Field, is_wanted: bool, element: Element) -> Fragment | None:
    if field.is_text:
        return field.sql("NOT " * is_wanted + "has_match(:text, :zone)", zone=ZONE)
    if field.type.has_zone != is_wanted:
        raise Unmet(f"The column is stored {'with' if field.type.has_zone else 'without'} a time zone.")
    return None


def _size(comparison: str) -> Breach:
    def breach(field: Field, limit: int, element: Element) -> Fragment:
        shape = SHAPES[element.get("logicalType")]
        # A struct has all of its properties in every row, and those that a row lacks are null.
        size = call("LEN", _filled(field) if shape == "OBJECT" else members(field, shape))
        return Sql(f":fits AND :size {comparison} :limit", fits=is_shaped(field, shape), size=size, limit=limit)

    return breach


def _filled(field: Field) -> Fragment:
    return call("JSON_KEYS", call("JSON_MERGE_PATCH", "{}", field.json))


def _lacks_properties(field: Field, names: list[str], element: Element) -> Fragment:
    lacks = any_of([Sql("NOT :x", x=call("LIST_CONTAINS", _filled(field), name)) for name in names])
    return Sql(":fits AND (:lacks)", fits=is_shaped(field, "OBJECT"), lacks=lacks)


def _repeats_items(field: Field, is_wanted: bool, element: Element) -> Fragment | None:
    items = members(field, "ARRAY")
    return Sql(":x < :y", x=call("LIST_UNIQUE", items), y=call("LIST_COUNT", items)) if is_wanted else None


OPTIONS: dict[str, tuple[str, Breach]] = {
    "minLength": ("no value is shorter than {}", lambda field, n, _: field.sql("characters(:text) < :n", n=n)),
    "maxLength": ("no value is longer than {}", lambda field, n, _: field.sql("characters(:text) > :n", n=n)),
    "pattern": ("every value matches the pattern", lambda field, pattern, _: unmatched(field, pattern)),
    "format": ("every value has the format {}", _misformatted),
    "minimum": ("every value is at least {}", _beyond("<")),
    "maximum": ("every value is at most {}", _beyond(">")),
    "exclusiveMinimum": ("every value is more than {}", _beyond("<=")),
    "exclusiveMaximum": ("every value is less than {}", _beyond(">=")),
    "multipleOf": ("every value is a multiple of {}", lambda field, step, _: not_a_multiple(field, step)),
    "timezone": ("whether values have a time zone is {}", _zone_differs),
    "minItems": ("no array has fewer than {} items", _size("<")),
    "maxItems": ("no array has more than {} items", _size(">")),
    "uniqueItems": ("whether an array's items have to differ is {}", _repeats_items),
    "minProperties": ("no object has fewer than {} properties", _size("<")),
    "maxProperties": ("no object has more than {} properties", _size(">")),
    "required": ("every object has the properties {}", _lacks_properties),
    "dimensions": ("every vector has {} items", _size("<>")),
}


def option_rules(element: Element) -> Iterator[Rule]:
    # The zone only says how the other options are read.
    return (_rule(element, key, value) for key, value in element.options.items() if key != "defaultTimezone")


def _rule(element: Element, key: str, value: Any) -> Rule:
    expected, breach = OPTIONS.get(key, ("", None))
    shape = SHAPES.get(element.get("logicalType"))

    def plan(scope: Scope) -> Measure | Verdict:
        if breach is None:
            raise Unchecked("this option is not checked")
        relation, field = scope.locate(element, in_duckdb=bool(shape))
        if shape:
            field.expect(Stored.LIST if shape == "ARRAY" else Stored.STRUCT)
        condition = breach(field, value, element)
        return Verdict(value=0) if condition is None else counting(relation, condition)

    return rule_of(element, "requiredProperties" if key == "required" else key, expected.format(_shown(value)), plan)


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return str(value).lower() if isinstance(value, bool) else str(value)
