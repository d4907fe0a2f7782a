"""Which rows may go out. DuckDB judges them, so that a condition means the same for every kind of source."""

from collections.abc import Sequence

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
from sqlglot import exp

from airflow_governance.datasets.survey import SurveyedColumn
from airflow_governance.datasets.types import blanks_as_nulls, convert, lossless_types
from airflow_governance.model.errors import UsageError, did_you_mean
from airflow_governance.model.names import spellings_of
from airflow_governance.policy.conditions import parse_condition
from airflow_governance.policy.policy import PlacedRule

_ORDERING = (exp.LT, exp.LTE, exp.GT, exp.GTE, exp.Between)


class RowFilter:
    def __init__(
        self, placed: PlacedRule, columns: Sequence[SurveyedColumn], connection: duckdb.DuckDBPyConnection
    ) -> None:
        """Raises if the condition can't be judged on these columns."""
        self._origin, self._connection = placed.origin, connection
        self._columns, self._used = {each.name: each for each in columns}, dict[str, str]()
        condition = parse_condition(placed.rule.rows or "")
        for like in list(condition.find_all(exp.Like)):
            like.set("this", exp.Lower(this=like.this))
            like.set("expression", exp.Lower(this=like.expression))
        select = exp.select("place").from_("batch").where(exp.Paren(this=condition), copy=False)
        for column in list(select.args["where"].find_all(exp.Column)):
            column.replace(self._resolved(column))
        self._sql = select.sql("duckdb")
        self.meets(pa.record_batch([]))

    def meets(self, batch: pa.RecordBatch) -> pa.Array:
        """False also where the condition is unknown, as it is for a null."""
        given, absent = dict(zip(batch.schema.names, batch.columns, strict=True)), pa.nulls(batch.num_rows)
        values = {
            alias: self._typed(self._columns[name], given.get(name, absent)) for name, alias in self._used.items()
        }
        numbered = pa.table(values | {"place": pa.arange(0, batch.num_rows)})
        try:
            self._connection.register("batch", numbered)
            places = self._connection.sql(self._sql).to_arrow_table()["place"]
        except duckdb.Error as error:
            types = ", ".join(f"{name!r} is {self._columns[name].type}" for name in self._used)
            cause = "it names an unknown function" if isinstance(error, duckdb.CatalogException) else types
            raise self._error(f"DuckDB's {type(error).__name__}, where {cause}.") from None
        # DuckDB gives its rows in any order.
        return pc.is_in(numbered["place"].combine_chunks(), places.cast(pa.int64()))

    def _resolved(self, column: exp.Column) -> exp.Expr:
        name, *fields = (part.name for part in column.parts)
        found = spellings_of(name, self._columns)
        if len(found) != 1:
            # A value that lacks its quotes looks like a column, so only a near miss of a real one is named.
            hint = did_you_mean(name, self._columns) or " Text goes in single quotes."
            raise self._error(f"it names a column that the source doesn't have.{hint}")
        if not self._columns[found[0]].filled:
            return exp.null()
        resolved: exp.Expr = exp.column(self._used.setdefault(found[0], f"c{len(self._used)}"))
        if fields or not pa.types.is_string(self._columns[found[0]].type):
            return (
                exp.Dot.build([resolved, *(exp.to_identifier(each, True) for each in fields)]) if fields else resolved
            )
        if isinstance(column.parent, _ORDERING):
            # As text, 17/04/2020 comes after 02/05/2021. A value that is no ISO date fails the cast, and the run.
            if lossless_types(self._columns[found[0]].sample) == [pa.date32()]:
                return exp.cast(resolved, "DATE")
            raise self._error(f"{found[0]!r} holds text, whose order is not that of dates or numbers. Cast it.")
        return exp.Paren(this=exp.Collate(this=resolved, expression=exp.var("NOCASE")))

    @staticmethod
    def _typed(column: SurveyedColumn, values: pa.Array) -> pa.Array:
        typed = convert(blanks_as_nulls(convert(values, column.read_type)), column.type)
        return blanks_as_nulls(pc.utf8_trim_whitespace(typed)) if pa.types.is_string(typed.type) else typed

    def _error(self, problem: str) -> UsageError:
        return UsageError(f"The row filter in {self._origin} can't be applied, so no row goes out: {problem}")
