"""The definitions that every installation has. The examples of each run as tests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from airflow_governance.model.names import fold
from airflow_governance.model.registry import PublishedRule


@dataclass(frozen=True)
class BuiltInRule(PublishedRule):
    """The examples are the rows of one table, with a cell for each variable that `values` doesn't bind."""

    met: Sequence[Any] = ()
    not_met: Sequence[Any] = ()
    values: Mapping[str, Any] = field(default_factory=dict)


def _matching(name: str, description: str, pattern: str, met: Sequence[str], not_met: Sequence[str]) -> BuiltInRule:
    return BuiltInRule(
        name, f"IF value exists THEN value matches_regex '{pattern}'", description, [*met, None], not_met
    )


_OCTET = r"(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"

_ALL = (
    BuiltInRule("required", "trim(value) exists", "Has more than spaces", ["x", "0"], [None, "", "  "]),
    BuiltInRule(
        "required_if",
        "IF field = trigger THEN trim(value) exists",
        "Is required where another column has a value",
        [("US", "MA"), ("DE", None)],
        [("US", None)],
        {"trigger": "US"},
    ),
    BuiltInRule(
        "either_required",
        "trim(one) exists OR trim(other) exists",
        "At least one of two is there",
        [("x", None), ("x", "y")],
        [(None, " ")],
    ),
    BuiltInRule(
        "both_or_neither",
        "IF one exists THEN other exists ELSE other NOT exists",
        "Two are filled together",
        [("x", "y"), (None, None)],
        [("x", None), (None, "y")],
    ),
    BuiltInRule("key", "value exists AND value unique", "Is there, and in no other row", ["a", "A"], ["b", "b", None]),
    BuiltInRule(
        "no_duplicates", "IF value exists THEN value unique", "Is in no other row", ["a", None, None], ["b", "b"]
    ),
    BuiltInRule(
        "unique_pair",
        "(one, other) unique",
        "The two together are in no other row",
        [("a", 1), ("a", 2)],
        [("b", 1), ("b", 1)],
    ),
    BuiltInRule(
        "in_list",
        "IF value exists THEN value in_reference_list allowed",
        "Is one of a list",
        ["S", None],
        ["s", "XL"],
        {"allowed": ["S", "M"]},
    ),
    BuiltInRule(
        "in_column",
        "IF value exists THEN value in_reference_column reference",
        "Is in a reference column",
        [(2, 1), (None, 2)],
        [(9, 3)],
    ),
    BuiltInRule(
        "numeric", "IF value exists THEN value is_numeric", "Is a number", ["1", "-2.5", None], ["one", "1.2.3"]
    ),
    BuiltInRule(
        "whole_number", "IF value exists THEN value = floor(value)", "Is a whole number", ["3", "-4.0"], ["2.5", "x"]
    ),
    BuiltInRule("positive", "IF value exists THEN value > 0", "Is more than zero", [0.01, None], [0.0, -1.0]),
    BuiltInRule("not_negative", "IF value exists THEN value >= 0", "Is zero or more", [0, 7], [-1]),
    BuiltInRule(
        "percentage", "IF value exists THEN value between 0 and 100", "Is from 0 to 100", [0.0, 100.0], [-0.5, 100.5]
    ),
    BuiltInRule(
        "in_range",
        "IF value exists THEN value between low and high",
        "Is within two bounds",
        [18, 65],
        [17, 66],
        {"low": 18, "high": 65},
    ),
    BuiltInRule(
        "above_if",
        "IF field = trigger THEN value > low",
        "Is above a bound where another column has a value",
        [("A", 11), ("B", 1)],
        [("A", 10), ("A", None)],
        {"trigger": "A", "low": 10},
    ),
    BuiltInRule(
        "sum_matches",
        "one + other = total",
        "Two add up to a third",
        [(0.1, 0.2, 0.3)],
        [(0.1, 0.2, 0.31), (0.1, None, 0.1)],
    ),
    BuiltInRule(
        "product_matches",
        "round(price * quantity, 2) = total",
        "A line's total is right to the cent",
        [(19.99, 3, 59.97), (0.335, 3, 1.01)],
        [(19.99, 3, 59.98)],
    ),
    BuiltInRule(
        "valid_date",
        "IF value exists THEN value is_date",
        "Is a date in the calendar",
        ["2024-02-29", None],
        ["2023-02-29", "soon"],
    ),
    BuiltInRule(
        "not_in_future",
        "IF value exists THEN date(value) <= date()",
        "Is today or earlier",
        ["2020-01-01"],
        ["2999-01-01"],
    ),
    BuiltInRule(
        "recent",
        "datediff(date(), value) <= days",
        "Is at most so many days old",
        ["2999-01-01"],
        ["2020-01-01", None],
        {"days": 7},
    ),
    BuiltInRule(
        "in_order",
        "IF start exists AND finish exists THEN start <= finish",
        "One date or number is not after another",
        [("2024-01-09", "2024-01-09"), ("2024-01-09", None)],
        [("2024-01-10", "2024-01-09")],
    ),
    BuiltInRule(
        "adult",
        "IF born exists THEN addyears(born, 18) <= date()",
        "Was born at least 18 years ago",
        ["2000-02-29"],
        ["2999-01-01"],
    ),
    BuiltInRule(
        "trimmed", "IF value exists THEN value = trim(value)", "Has no spaces around it", ["a b"], [" a", "a "]
    ),
    BuiltInRule("upper_case", "IF value exists THEN value = ucase(value)", "Has no small letters", ["ÉTÉ 1"], ["Été"]),
    BuiltInRule(
        "max_length",
        "IF value exists THEN len(value) <= most",
        "Has at most so many characters",
        ["été"],
        ["four"],
        {"most": 3},
    ),
    BuiltInRule(
        "has_format",
        "IF value exists THEN value matches_format format",
        "Has a format",
        ["123-ABC"],
        ["123-abc", "1234-ABC"],
        {"format": "999-AAA"},
    ),
    _matching(
        "email",
        "Looks like an email address",
        r"[^@\s]+@([^@\s.]+\.)+[^@\s.]{2,}",
        ["kim@example.org"],
        ["kim@example", "kim lee@example.org"],
    ),
    _matching(
        "url",
        "Looks like a web address",
        r"https?://[^\s/?#]+\S*",
        ["https://example.org/a?b"],
        ["example.org", "http:///a"],
    ),
    _matching(
        "international_phone", "Is a phone number in E.164", r"\+[1-9]\d{6,14}", ["+14155550100"], ["415-555-0100"]
    ),
    _matching("us_zip", "Is a ZIP or a ZIP+4 code", r"\d{5}(-\d{4})?", ["02151", "02151-1234"], ["2151", "02151-12"]),
    BuiltInRule(
        "us_ssn",
        "IF value exists THEN value matches_format '999-99-9999' "
        "AND value NOT matches_regex '^(000|666|9)|-00-|-0000$'",
        "Is a social security number that could be issued",
        ["312-58-7741"],
        ["666-58-7741", "312-00-7741", "312587741"],
    ),
    _matching(
        "uuid",
        "Is a UUID",
        r"[\da-fA-F]{8}(-[\da-fA-F]{4}){3}-[\da-fA-F]{12}",
        ["123e4567-e89b-12d3-a456-426614174000"],
        ["123e4567"],
    ),
    _matching("ipv4", "Is an IPv4 address", rf"{_OCTET}(\.{_OCTET}){{3}}", ["192.0.2.255"], ["192.0.2.256", "192.0.2"]),
)
LIBRARY: Mapping[str, BuiltInRule] = {fold(each.name): each for each in _ALL}
