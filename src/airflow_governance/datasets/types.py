"""Which type a column has. Text is typed only where every value converts without loss."""

from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc

from airflow_governance.datasets.text import JSON, as_json, as_text

UNTYPED = {b"untyped": b"true"}
"""The metadata of a field whose source has no types, so that its text may stand for numbers or dates."""

_WHOLE = r"-?(0|[1-9]\d*)"
_INTEGER = r"0|-?[1-9]\d{0,18}"
_SHORTEST_FLOAT = rf"{_WHOLE}(\.0|\.\d*[1-9])?(e[+-]\d{{1,3}})?"
_DATE = r"\d{4}-\d\d-\d\d"
_TIMESTAMP = rf"{_DATE}[ T]\d\d:\d\d:\d\d(\.\d{{1,6}})?"
_OTHER_FORMS = (
    (_DATE, pa.date32()),
    (_TIMESTAMP, pa.timestamp("us")),
    (rf"{_TIMESTAMP}(Z|\+00(:?00)?)", pa.timestamp("us", "UTC")),
    ("true|false|True|False|TRUE|FALSE", pa.bool_()),
)
_EXACT_FLOAT_DIGITS = 15


def lossless_types(texts: pa.Array) -> list[pa.DataType]:
    """The types that hold every one of these texts, best first. There is at least one text, and none is missing."""
    first = texts[0].as_py()
    if first[0] not in "-0123456789tTfF":
        return []
    if _are_integers(texts) and _converts(texts, pa.int64()):
        return [pa.int64(), pa.float64()] if _longest(texts) <= _EXACT_FLOAT_DIGITS else [pa.int64()]
    types = [pa.float64()] if _all_match(texts, _SHORTEST_FLOAT) and _floats_are_exact(texts) else []
    # 2.50 stays 2.50 as a decimal. Beside 2.5 or 2.125 it may be a version or a code, and stays text.
    scale = len(first.partition(".")[2])
    if 0 < scale < 18 and _all_match(texts, rf"{_WHOLE}\.\d{{{scale}}}"):
        types += [pa.decimal128(digits, scale) for digits in (18, 38) if _longest(texts) <= digits]
    return types or [type_ for form, type_ in _OTHER_FORMS if _all_match(texts, form) and _converts(texts, type_)]


def common_type(one: pa.DataType, other: pa.DataType) -> pa.DataType:
    """The type that holds the values of both."""
    if one == other or pa.types.is_null(other):
        return one
    if pa.types.is_null(one):
        return other
    try:
        schemas = [pa.schema([("value", type_)]) for type_ in (one, other)]
        common = pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except pa.ArrowException:
        return JSON if any(type_ == JSON or pa.types.is_nested(type_) for type_ in (one, other)) else pa.string()
    # Arrow would store text as bytes, and exact decimals as floats.
    loses_text = pa.string() in (one, other)
    loses_digits = pa.types.is_floating(common) and any(map(pa.types.is_decimal, (one, other)))
    return pa.string() if loses_text or loses_digits else common


def plain_type(type_: pa.DataType) -> pa.DataType:
    """Arrow has several layouts for the same values. The rest of the code meets only the plain one."""
    if pa.types.is_dictionary(type_):
        return plain_type(type_.value_type)
    if pa.types.is_large_string(type_) or pa.types.is_string_view(type_):
        return pa.string()
    if pa.types.is_large_binary(type_) or pa.types.is_binary_view(type_):
        return pa.binary()
    return JSON if isinstance(type_, pa.JsonType) else type_


def convert(values: pa.Array, type_: pa.DataType) -> pa.Array:
    """The same values in a type that `lossless_types` or `common_type` chose for them."""
    if values.type == type_:
        return values
    if values.null_count == len(values):
        return pa.nulls(len(values), type_)
    if type_ == JSON:
        return as_json(values)
    if pa.types.is_string(type_):
        return as_text(values)
    return (values.storage if values.type == JSON else values).cast(type_)


def blanks_as_nulls(values: pa.Array) -> pa.Array:
    if not pa.types.is_string(values.type):
        return values
    lengths = pc.binary_length(values)
    return pc.if_else(pc.equal(lengths, 0), None, values) if pc.min(lengths).as_py() == 0 else values


def nans_as_nulls(values: pa.Array) -> pa.Array:
    """pandas writes NaN for a missing number."""
    return pc.if_else(pc.is_nan(values), None, values) if pa.types.is_floating(values.type) else values


def _all_match(texts: pa.Array, form: str) -> bool:
    return all(pc.all(pc.match_substring_regex(some, f"^(?:{form})$")).as_py() for some in (texts[:8], texts))


def _are_integers(texts: pa.Array) -> bool:
    """Most are digits with no leading zero, which takes no regular expression to see."""
    if not _all_match(texts[:8], _INTEGER):
        return False
    is_plain = pc.and_not(pc.ascii_is_decimal(texts), pc.starts_with(texts, "0"))
    return is_plain.true_count == len(texts) or _all_match(texts.filter(pc.invert(is_plain)), _INTEGER)


def _converts(texts: pa.Array, type_: pa.DataType) -> bool:
    try:
        texts.cast(type_)
    except pa.ArrowInvalid:
        return False
    return True


def _longest(texts: pa.Array) -> int:
    return int(pc.max(pc.binary_length(texts)).as_py())


def _floats_are_exact(texts: pa.Array) -> bool:
    doubtful = pc.or_(pc.greater(pc.binary_length(texts), _EXACT_FLOAT_DIGITS), pc.match_substring(texts, "e"))
    texts = texts.filter(doubtful)
    respelt = texts.filter(pc.not_equal(texts, texts.cast(pa.float64()).cast(pa.string())))
    return all(Decimal(repr(float(text))) == Decimal(text) for text in respelt.to_pylist())
