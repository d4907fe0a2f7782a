"""Whether a column is of a logical type. Text is judged by its values, and any other column by what it is stored as."""

from airflow_governance.quality.contracts.checks.rules import Measure, Verdict, counting
from airflow_governance.quality.contracts.data.fields import Field, Held, read_as_declared
from airflow_governance.quality.contracts.data.nesting import is_shaped
from airflow_governance.quality.contracts.data.relations import Relation
from airflow_governance.quality.contracts.data.spellings import FLAG
from airflow_governance.quality.contracts.data.storage import MOMENTS, NUMBERS, Stored
from airflow_governance.quality.contracts.elements import Element
from airflow_governance.quality.sql import Fragment, Sql

SHAPES = {"object": "OBJECT", "map": "OBJECT", "array": "ARRAY", "vector": "ARRAY"}
_TIME = r"(?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d+)?(?:Z|[-+][\d:]{2,5})?)?"
_STORED_AS = {
    "string": (),
    "integer": NUMBERS,
    "number": NUMBERS,
    # MySQL and SQLite keep booleans as 0 and 1.
    "boolean": (Stored.FLAG, Stored.INTEGER),
    # Version 3.0 of the standard has only `date`, for both.
    "date": MOMENTS,
    "timestamp": MOMENTS,
    "time": (Stored.TIME,),
    **{kind: (Stored.LIST if shape == "ARRAY" else Stored.STRUCT,) for kind, shape in SHAPES.items()},
}
_NUMBER_HINT = (
    "A number has a decimal point and no other marks, unless the whole column of a CSV file or a sheet is spelt alike "
    "and can be read in only one way. 1,200 and 1.200 can be read in two."
)
_MOMENT_HINT = (
    "Dates are read as ISO 8601. For another spelling, give logicalTypeOptions.format, such as dd/MM/yyyy. "
    "A year of two digits needs one too, as it has no century. "
    "A spreadsheet's serial number is no date: format its cells as dates."
)
_HINTS = {"integer": _NUMBER_HINT, "number": _NUMBER_HINT, "date": _MOMENT_HINT, "timestamp": _MOMENT_HINT}


def declared_field(relation: Relation, holder: Element, name: str) -> Field:
    """The column of the property that a rule refers to. The contract need not declare it."""
    declared = next((each for each in holder.properties if each.is_called(name)), None)
    return read_as_declared(relation.field(*declared.names), declared) if declared else relation.field(name)


def of_type(relation: Relation, field: Field, kind: str) -> Measure | Verdict:
    field.expect(*_STORED_AS[kind])
    if kind in SHAPES and field.is_text:
        if field.stored is Stored.DOCUMENT and field.held is Held.NATIVELY:
            opening = r"^\s*(?:null|\[)" if SHAPES[kind] == "ARRAY" else r"^\s*(?:null|\{)"
            return counting(relation, field.sql("NOT has_match(:text, :opening)", opening=opening))
        relation = relation.in_duckdb()
        field = relation.fields[field.name]
    condition = misfit(field, kind)
    hint = _HINTS.get(kind) if field.is_text and not field.moments.form else None
    return Verdict(value=0) if condition is None else counting(relation, condition, hint)


def misfit(field: Field, kind: str) -> Fragment | None:
    """The condition that a value is not of the type. None where what it is stored as settles that."""
    if kind == "string":
        return field.is_no_string
    if kind in ("integer", "number"):
        return _not_a_number(field, is_whole=kind == "integer")
    if kind == "boolean" and (field.is_text or field.stored is Stored.INTEGER):
        return field.sql("NOT matches(:text, :form)", form=FLAG)
    if not field.is_text:
        return None
    if kind in SHAPES:
        return _unless(field, is_shaped(field, SHAPES[kind]))
    if kind == "time" and not field.moments.form:
        return field.sql("NOT matches(:text, :form)", form=_TIME)
    return _unless(field, Sql(":x IS NOT NULL", x=field.clock))


def _not_a_number(field: Field, is_whole: bool) -> Fragment | None:
    exact = (Stored.INTEGER,) if is_whole else (Stored.INTEGER, Stored.DECIMAL)
    if not field.is_text and field.stored in exact:
        return None
    # This is false for NaN and the infinities.
    is_finite = "ABS(:x * 1e0) <= 1.7976931348623157e308"
    return _unless(
        field, Sql(f"{is_finite} AND :x * 1e0 = round_down(:x * 1e0)" if is_whole else is_finite, x=field.number)
    )


def _unless(field: Field, condition: Fragment) -> Sql:
    return field.sql(":value IS NOT NULL AND NOT COALESCE(:fits, FALSE)", fits=condition)
