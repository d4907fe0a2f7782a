"""A database can take `Kim` and `kim` for one key. A mask can't, so the join would lose rows."""

from collections.abc import Mapping

import pyarrow as pa
from sqlalchemy.dialects.postgresql import CITEXT

from airflow_governance.datasets.databases.dataset import TableDataset
from airflow_governance.datasets.databases.foreign_keys import KeyColumn
from airflow_governance.masks.mask import Deterministic
from airflow_governance.model.errors import UsageError
from airflow_governance.protect.key_families import Family
from airflow_governance.protect.plan import MaskPlan

_EXACTLY = {
    "mysql": "CAST(trim({}) AS BINARY)",
    "sqlite": "CAST(trim({}) AS BLOB)",
    "postgres": "trim(CAST({} AS text))",
}


def refuse_other_spellings(table: TableDataset, plan: MaskPlan, families: Mapping[str, Family]) -> None:
    dialect = table.reflection.database.dialect
    for step in (each for each in plan.steps if each.column in families and pa.types.is_string(each.read_type)):
        is_exact = dialect == "postgres" and not isinstance(table.reflected.types.get(step.column), CITEXT)
        is_keyed = isinstance(step.mask, Deterministic) and "joins" in step.mask.keeps
        if is_exact or not is_keyed or dialect not in _EXACTLY:
            continue
        for relative in families[step.column].relatives:
            if relative.is_referenced and _is_spelt_otherwise(table, step.column, relative.key):
                raise UsageError(
                    f"In some rows {step.column!r} differs from its key, {relative.column}, in letter case or accents. "
                    f"Under {step.mask.name} they would no longer join. Set those rows to the key's spelling, "
                    "or copy a query that takes the column from the key's table."
                )


def _is_spelt_otherwise(table: TableDataset, column: str, key: KeyColumn) -> bool:
    reflection, quoted = table.reflection, table.reflection.quoted
    own, theirs, exactly = quoted(column), f"p.{quoted(key.name)}", _EXACTLY[reflection.database.dialect].format
    # MariaDB remembers a subquery's result by the columns that it uses, so one of them has to be exact.
    spellings = f"SELECT DISTINCT {own} AS k, {exactly(own)} AS spelt {table.its_rows}"
    equal = f"SELECT 1 FROM {quoted(key.schema, key.table)} p WHERE {theirs} = c.k"
    sql = (
        f"SELECT 1 FROM ({spellings}) c WHERE EXISTS ({equal}) "
        f"AND NOT EXISTS ({equal} AND {exactly(theirs)} = c.spelt) LIMIT 1"
    )
    with reflection.database.errors(f"compare {column} with its key in {key.table}"):
        found = reflection.connection.exec_driver_sql(sql, execution_options={"no_parameters": True})
        return found.first() is not None
