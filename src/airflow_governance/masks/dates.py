"""The parts of dates that are written as text."""

import pyarrow as pa
import pyarrow.compute as pc

_YEAR = r"(?:18|19|20)\d\d"
_YEAR_FIRST = rf"^\s*(?P<year>{_YEAR})[-/.]?(?P<month>0[1-9]|1[0-2])[-/.]?(?P<day>[0-2]\d|3[01])(?:\D|$)"
_YEAR_ANYWHERE = rf"(?:^|\D)(?P<year>{_YEAR})(?:\D|$)"


def is_date(type_: pa.DataType) -> bool:
    return bool(pa.types.is_date(type_) or pa.types.is_timestamp(type_))


def date_parts(texts: pa.Array) -> dict[str, pa.Array]:
    """The year, the month and the day as text, each null where it isn't certain: of 03/04/1983, only the year is."""
    found = pc.extract_regex(texts, _YEAR_FIRST)
    parts = {part: pc.struct_field(found, part) for part in ("year", "month", "day")}
    if found.null_count > texts.null_count:
        parts["year"] = pc.coalesce(parts["year"], pc.struct_field(pc.extract_regex(texts, _YEAR_ANYWHERE), "year"))
    return parts
