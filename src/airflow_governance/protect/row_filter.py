"""Which rows may go out. DuckDB judges them, so that a condition means the same for every kind of source."""

from collections.abc import Sequence

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
from sqlglot import exp

from airflow_governance.datasets.dataset import columns_of
from airflow_governance.datasets.survey import SurveyedColumn
from airflow_governance.datasets.text import is_number
from airflow_governance.datasets.types import blanks_as_nulls, convert, lossless_types, nans_as_nulls
from airflow_governance.masks.arrays import change_leaves
from airflow_governance.model.errors import UsageError, did_you_mean
from airflow_governance.model.names import spellings_of
from airflow_governance.policy.conditions import parse_condition
from airflow_governance.policy.policy import PlacedRule

_ORDERING = (exp.LT, exp.LTE, exp.GT, exp.GTE, exp.Between)
_EQUALITY = (exp.EQ, exp.NEQ, exp.NullSafeEQ, exp.NullSafeNEQ, exp.In)
_REGEXES = (exp.RegexpLike, exp.RegexpFullMatch)
_PATTERNS = (exp.Like, exp.ILike, exp.Glob, exp.StartsWith, *_REGEXES)
_FIELDS = (exp.Dot, exp.Bracket, exp.JSONExtract, exp.JSONExtractScalar)
_SEARCHES = (exp.ArrayContains, exp.ArrayOverlaps, exp.ArrayContainsAll, exp.ArrayPosition)


class RowFilter:
    def __init__(
        self, placed: PlacedRule, columns: Sequence[SurveyedColumn], connection: duckdb.DuckDBPyConnection
    ) -> None:
        """Raises if the condition can't be judged on these columns."""
        self._origin, self._connection = placed.origin, connection
        self._columns, self._used = {each.name: each for each in columns}, dict[str, str]()
        condition = exp.Paren(this=parse_condition(placed.rule.rows or ""))
        values = [_whole_field(each.replace(self._resolved(each))) for each in list(condition.find_all(exp.Column))]
        self._register(pa.record_batch([]))
        for comparison in list(condition.find_all(*_ORDERING)):
            for operand in list(comparison.iter_expressions()):
                self._make_orderable(operand)
        for field in values:
            is_json_text = self._type_of(field) == "JSON" and _is_used_as_text(field)
            value = _wrap(field, "(it ->> '$')") if is_json_text else field
            if self._type_of(value) == "VARCHAR":
                _wrap(value, "(nullif(trim(it), '') COLLATE NOCASE)")
        _loosen_literals(condition)
        self._select = exp.select("place").from_("batch").where(condition).sql("duckdb")
        self.meets(pa.record_batch([]))

    def meets(self, batch: pa.RecordBatch) -> pa.Array:
        """False also where the condition is unknown, as it is for a null."""
        self._register(batch)
        # DuckDB gives its rows in any order.
        return pc.is_in(pa.arange(0, batch.num_rows), self._run(self._select).cast(pa.int64()))

    def _register(self, batch: pa.RecordBatch) -> None:
        columns = zip(self._used.items(), columns_of(batch, self._used), strict=True)
        values = {alias: _typed(self._columns[name], each) for (name, alias), each in columns}
        self._connection.register("batch", pa.table(values | {"place": pa.arange(0, batch.num_rows)}))

    def _run(self, sql: str) -> pa.ChunkedArray:
        try:
            return self._connection.sql(sql).to_arrow_table()[0]
        except duckdb.Error as error:
            types = ", ".join(f"{name!r} is {self._columns[name].type}" for name in self._used)
            cause = "it names an unknown function" if isinstance(error, duckdb.CatalogException) else types
            hint = " TRY_CAST gives null for what it can't read." * isinstance(error, duckdb.ConversionException)
            raise self._error(f"DuckDB's {type(error).__name__}, where {cause}.{hint}") from None

    def _type_of(self, value: exp.Expr) -> str:
        return str(self._run(f"SELECT typeof(any_value({value.sql('duckdb')})) FROM batch")[0].as_py())

    def _resolved(self, column: exp.Column) -> exp.Expr:
        name, *fields = (part.name for part in column.parts)
        found = spellings_of(name, self._columns)
        if len(found) != 1:
            # A value that lacks its quotes looks like a column, so only a near miss of a real one is named.
            hint = did_you_mean(name, self._columns) or " Text goes in single quotes."
            raise self._error(f"it names a column that the source doesn't have.{hint}")
        surveyed = self._columns[found[0]]
        if not surveyed.filled:
            return exp.null()
        resolved: exp.Expr = exp.column(self._used.setdefault(found[0], f"c{len(self._used)}"))
        for field in fields:
            resolved = exp.Bracket(this=resolved, expressions=[exp.Literal.string(field)])
        # A file's codes are numbers on the days when none of them has a letter or a leading zero.
        is_code = surveyed.is_untyped and is_number(surveyed.type) and _is_used_as_text(column)
        return exp.cast(resolved, "VARCHAR") if is_code else resolved

    def _make_orderable(self, operand: exp.Expr) -> None:
        """As text, 17/04/2020 comes after 02/05/2021. A value that is no ISO date fails the cast, and the run."""
        names = [name for name, alias in self._used.items() if exp.column(alias) in operand.find_all(exp.Column)]
        if not names or isinstance(operand.unnest(), exp.Cast) or self._type_of(operand) != "VARCHAR":
            return
        column = self._columns[names[0]]
        is_bare = isinstance(operand.unnest(), exp.Column) and pa.types.is_string(column.type)
        if not (is_bare and any(map(pa.types.is_temporal, lossless_types(column.sample)))):
            raise self._error(f"{names[0]!r} holds text, whose order is not that of dates or numbers. Cast it.")
        _wrap(operand, "CAST(it AS TIMESTAMP)")

    def _error(self, problem: str) -> UsageError:
        return UsageError(f"The row filter in {self._origin} can't be applied, so no row goes out: {problem}")


def _typed(column: SurveyedColumn, values: pa.Array) -> pa.Array:
    def tidied(path: object, leaf: pa.Array) -> pa.Array:
        # To DuckDB, NaN is greater than any number.
        return blanks_as_nulls(pc.utf8_trim_whitespace(leaf)) if pa.types.is_string(leaf.type) else nans_as_nulls(leaf)

    return change_leaves(convert(blanks_as_nulls(convert(values, column.read_type)), column.type), tidied)


def _whole_field(column: exp.Expr) -> exp.Expr:
    """The column with all the steps that lead into it, as in `address.land` or `meta->>'land'`."""
    while isinstance(column.parent, _FIELDS) and column.arg_key == "this":
        column = column.parent
    return column


def _is_used_as_text(column: exp.Expr) -> bool:
    use = column.parent
    is_beside_text = isinstance(use, _EQUALITY) and any(each.is_string for each in use.iter_expressions())
    return is_beside_text or isinstance(use, _PATTERNS)


def _loosen_literals(condition: exp.Expr) -> None:
    """What text is compared with loses its spaces too. Patterns heed no collation."""
    for literal in [each for each in condition.find_all(exp.Literal) if each.is_string]:
        use = literal.parent.parent if isinstance(literal.parent, exp.Array) else literal.parent
        if isinstance(use, _EQUALITY + _SEARCHES):
            literal.set("this", literal.name.strip())
        # A list has no collation of its own.
        if isinstance(use, _SEARCHES) or (isinstance(use, exp.In) and use.args.get("field")):
            _wrap(literal, "(it COLLATE NOCASE)")
    for like in list(condition.find_all(exp.Like)):
        _wrap(like.this, "lower(it)")
        _wrap(like.expression, "lower(it)")
    for regex in list(condition.find_all(*_REGEXES)):
        _wrap(regex.expression, "('(?i)' || it)")


def _wrap(node: exp.Expr, template: str) -> exp.Expr:
    """Put the template in place of a node, and the node in place of its `it`."""
    wrapper: exp.Expr = exp.maybe_parse(template, dialect="duckdb")
    node.replace(wrapper)
    next(each for each in wrapper.find_all(exp.Column) if each.name == "it").replace(node)
    return wrapper
