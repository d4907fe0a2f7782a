"""The one spelling of a value that is hashed. Stored tokens depend on it, so it never changes."""

import re
import unicodedata

import pyarrow as pa
import pyarrow.compute as pc

from airflow_governance.datasets.text import as_text, rewrite_where

_TRAILING_ZEROS = re.compile(r"(-?[0-9]+)(?:\.0+|(\.[0-9]*[1-9])0+)")
_TIMESTAMP = re.compile(r"([0-9]{4}-[0-9]{2}-[0-9]{2})[T ]([0-9]{2}:[0-9]{2}:[0-9]{2})(\.[0-9]+)?(Z|\+00(?::?00)?)?")
_MAY_BE_RESPELT = r"^(?:-?\d+\.\d*0$|-0$|\d{4}-\d\d-\d\d[T ])"


def canonical(values: pa.Array) -> pa.Array:
    """Text that is equal for 7, 7.0, "7" and "7.00", whichever format or database they came from."""
    if pa.types.is_timestamp(values.type) and values.type.tz:
        values = values.cast(pa.timestamp(values.type.unit, "UTC"))
    texts = pc.ascii_trim(as_text(values), " ")
    texts = rewrite_where(texts, pc.invert(pc.string_is_ascii(texts)), lambda text: unicodedata.normalize("NFC", text))
    return rewrite_where(texts, pc.match_substring_regex(texts, _MAY_BE_RESPELT), _respell)


def _respell(text: str) -> str:
    if moment := _TIMESTAMP.fullmatch(text):
        date, time, fraction, zone = moment.groups("")
        rest = time + fraction.rstrip("0").rstrip(".") + ("Z" if zone else "")
        return date if rest == "00:00:00" else f"{date} {rest}"
    if number := _TRAILING_ZEROS.fullmatch(text):
        text = "".join(number.groups(""))
    return "0" if text == "-0" else text
