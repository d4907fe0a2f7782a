"""Whether a column is of a physical type. What a file or SQLite doesn't declare, its values have to fit."""

from airflow_governance.model.errors import UsageError
from airflow_governance.quality.contracts.checks.logical_types import misfit, of_type
from airflow_governance.quality.contracts.checks.rules import Measure, Verdict, counting
from airflow_governance.quality.contracts.checks.values import not_a_multiple, outside_bits
from airflow_governance.quality.contracts.data.fields import Field, Held, Unmet
from airflow_governance.quality.contracts.data.relations import Relation
from airflow_governance.quality.contracts.data.storage import LOGICAL_TYPES, StorageType, Stored, type_named
from airflow_governance.quality.sql import Fragment, Sql, any_of

_SHAPED = {Stored.LIST: "array", Stored.STRUCT: "object"}
_MAY_HOLD_JSON = (Stored.TEXT, Stored.LIST, Stored.STRUCT)


def of_physical_type(relation: Relation, field: Field, name: str, dialect: str) -> Measure | Verdict:
    # These give several types one name, and a file's contract has the names of the database that it came from.
    dialect = "postgres" if dialect in ("sqlite", "duckdb") and name.lower() != "int8" else dialect
    wanted, found = type_named(name, dialect), field.type
    if found.name and field.held is not Held.AS_JSON:
        if not _is_declared_as(found, wanted, is_loose=field.held is Held.BY_VALUE, dialect=dialect):
            raise Unmet(f"The column is declared as {found}.")
        return Verdict(value=0)
    if wanted.stored is Stored.UNTYPED:
        raise UsageError("The physical type is not known, and the data declares none to compare it with.")
    if found.stored not in (Stored.UNTYPED, Stored.DOCUMENT, wanted.stored) and not _holds_json(found, wanted):
        raise Unmet(f"The column is stored as {found.stored}.")
    if wanted.stored in _SHAPED:
        return of_type(relation, field, _SHAPED[wanted.stored])
    if wanted.stored is Stored.DOCUMENT and field.is_text:
        relation = relation.in_duckdb()
        field = relation.fields[field.name]
        return counting(relation, field.sql(":value IS NOT NULL AND :json IS NULL", json=field.json))
    faults = [
        misfit(field, LOGICAL_TYPES[wanted.stored]) if wanted.stored in LOGICAL_TYPES else None,
        _too_large(field, wanted),
    ]
    conditions = [each for each in faults if each is not None]
    return counting(relation, any_of(conditions)) if conditions else Verdict(value=0)


def _holds_json(found: StorageType, wanted: StorageType) -> bool:
    return wanted.stored is Stored.DOCUMENT and found.stored in _MAY_HOLD_JSON


def _is_declared_as(found: StorageType, wanted: StorageType, is_loose: bool, dialect: str) -> bool:
    # MariaDB has BOOLEAN and JSON only as other names for these.
    if dialect == "mysql" and (wanted.stored, found.name) in ((Stored.FLAG, "TINYINT"), (Stored.DOCUMENT, "LONGTEXT")):
        return True
    if wanted.stored is Stored.UNTYPED:
        # Such as an enum or a domain, which may be named with its schema or without.
        return len({each.name.rpartition(".")[2].strip('"') for each in (found, wanted)}) == 1
    if found.stored is not wanted.stored:
        return False
    if is_loose:
        return not (found.sizes and wanted.sizes) or found.sizes == wanted.sizes
    if wanted.stored in (Stored.INTEGER, Stored.FLOAT):
        return (found.bits, found.is_unsigned) == (wanted.bits, wanted.is_unsigned)
    is_same_kind = found.has_zone == wanted.has_zone and (wanted.name != "UUID" or found.name == "UUID")
    return is_same_kind and wanted.sizes in ((), found.sizes)


def _too_large(field: Field, wanted: StorageType) -> Fragment | None:
    if wanted.stored is Stored.INTEGER:
        return outside_bits(field, wanted.bits, wanted.is_unsigned)
    if wanted.stored is Stored.TEXT and wanted.sizes:
        return field.sql("characters(:text) > :most", most=wanted.sizes[0])
    if wanted.stored is Stored.DECIMAL and wanted.sizes:
        digits, scale = wanted.sizes
        too_long = Sql("ABS(:x) >= :limit", x=field.number, limit=10.0 ** (digits - scale))
        return any_of([too_long, not_a_multiple(field, 10.0**-scale)])
    return None
