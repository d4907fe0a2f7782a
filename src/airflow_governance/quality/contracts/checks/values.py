"""Conditions on single values, which options, enumerations and metrics share."""

import datetime as dt
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import Any

from airflow_governance.model.errors import UsageError
from airflow_governance.quality.contracts.data.fields import Field, Held
from airflow_governance.quality.contracts.data.storage import MOMENTS, NUMBERS, Stored
from airflow_governance.quality.contracts.patterns import in_re2
from airflow_governance.quality.sql import Fragment, Sql, any_of

_FLAGS = {True: ("true", "True", "TRUE", "1"), False: ("false", "False", "FALSE", "0")}


def unmatched(field: Field, pattern: object) -> Sql:
    """As in JSON Schema, a pattern may match any part of the value, unless it has `^` and `$`."""
    return field.sql("NOT has_match(:text, :pattern)", pattern=in_re2(pattern))


def among(field: Field, values: object, logical_type: str | None) -> Sql:
    """Never null. 7 and 7.0 are the same, unless the property is a string."""
    if not isinstance(values, list) or any(isinstance(each, list | dict) for each in values):
        raise UsageError("The values have to be a list of texts, numbers or booleans.")
    given = [each for each in values if each is not None]
    if logical_type == "boolean" or field.stored is Stored.FLAG:
        given = [next((flag for flag, forms in _FLAGS.items() if str(each) in forms), each) for each in given]
    texts = [text for each in given for text in (_FLAGS[each] if isinstance(each, bool) else (str(each),))]
    conditions: list[Fragment] = []
    if field.stored in NUMBERS or (field.is_text and logical_type in ("integer", "number")):
        numbers = _numbers(texts)
    else:
        may_be_numbers = field.stored is Stored.UNTYPED and logical_type is None
        numbers = _numbers([each for each in given if may_be_numbers and isinstance(each, int | Decimal)])
    if numbers:
        conditions.append(field.meets(lambda x: Sql(":x IN (:numbers)", x=x, numbers=numbers), numbers))
    is_of_moments = field.stored in MOMENTS or (field.is_text and logical_type in ("date", "timestamp"))
    if is_of_moments and (moments := _seconds(texts)):
        conditions.append(Sql(":x IN (:moments)", x=field.seconds(), moments=moments))
    if field.stored in NUMBERS:
        texts = [each for each in texts if field.is_text and not _numbers([each])]
    if texts:
        conditions.append(field.sql(":text IN (:texts)", texts=texts))
    return Sql("COALESCE(:any, FALSE)", any=any_of(conditions))


def not_among(field: Field, values: object, logical_type: str | None) -> Sql:
    return field.sql(":value IS NOT NULL AND NOT :among", among=among(field, values, logical_type))


def _numbers(values: Sequence[Any]) -> list[Decimal]:
    numbers = []
    for value in values:
        with suppress(InvalidOperation):
            numbers.append(Decimal(str(value)))
    return [each for each in numbers if each.is_finite()]


def _seconds(texts: Sequence[str]) -> list[float]:
    moments = []
    for text in texts:
        with suppress(ValueError):
            moments.append(dt.datetime.fromisoformat(text))
    return [each.replace(tzinfo=each.tzinfo or dt.UTC).timestamp() for each in moments]


def outside_bits(field: Field, bits: int, is_unsigned: bool) -> Fragment:
    least, most = (0, 2**bits - 1) if is_unsigned else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
    bounds = {"least": least, "most": most} if bits <= 64 else {"least": float(least), "most": float(most)}
    return field.meets(lambda x: Sql(":x < :least OR :x > :most", x=x, **bounds), [most])


def not_a_multiple(field: Field, step: float | Decimal) -> Sql:
    if field.stored is Stored.INTEGER and field.held is Held.NATIVELY and step == int(step):
        return field.sql(":value % :step <> 0", step=int(step))
    # A double holds neither 0.07 nor 0.01, so their quotient is only close to a whole number.
    quotient = Sql("(CAST(:x AS DOUBLE) * :y)", x=field.number, y=1 / float(step))
    near = Sql("ABS(:q - round_down(:q + 0.5)) > 1e-9 + ABS(:q) * 1e-15", q=quotient)
    return (
        Sql("COALESCE(:x % :step <> 0, :near)", x=field.whole, step=int(step), near=near) if step == int(step) else near
    )
