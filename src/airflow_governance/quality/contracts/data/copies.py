"""Rows in DuckDB, as checks see them and as SQL that people write sees them."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import pyarrow as pa
from sqlglot import exp

from airflow_governance.datasets.numerals import could_have_thousands
from airflow_governance.model.errors import UsageError
from airflow_governance.quality.contracts.data.fields import Field, Held, read_as_declared
from airflow_governance.quality.contracts.data.loading import POSITION, Loaded, slot
from airflow_governance.quality.contracts.data.relations import DuckDbSelect, Relation, run_in_duckdb
from airflow_governance.quality.contracts.data.spellings import (
    FLAG,
    ISO_MOMENT,
    PLAIN_NUMBER,
    Spelling,
    could_be_grouped,
    spelling_beside,
    usual_spelling,
)
from airflow_governance.quality.contracts.data.storage import LOGICAL_TYPES, Stored
from airflow_governance.quality.contracts.data.subjects import Bench
from airflow_governance.quality.contracts.elements import Element
from airflow_governance.quality.engine import Rows
from airflow_governance.quality.notations import UNCLEAR_NUMBER, notation_of
from airflow_governance.quality.sql import Fragment, Sql, call, column, tree_of

_SAMPLE = "SELECT :text FROM source WHERE :value IS NOT NULL LIMIT 2000"
_SHOWN_BY_TEXT = {
    "integer": r" *-?(0|[1-9]\d{0,17}) *",
    "number": r" *-?(0|[1-9]\d{0,14})?(\.\d+)?([eE][-+]?\d\d?)? *",
    "date": r"\d{4}-\d\d-\d\d",
    "timestamp": r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d.*)?",
    "boolean": " *(?i:true|false) *",
}


class Copy:
    def __init__(self, element: Element, loaded: Loaded, bench: Bench) -> None:
        self._element, self._loaded, self._bench = element, loaded, bench
        self._whole = self._over(f"({loaded.select})", loaded.fields)
        self._declared = {found.name: each for each in element.properties if (found := self._whole.find(*each.names))}
        self._fields = [self._as_saved(field) for field in loaded.fields]

    def relation(self, where: str | None = None) -> Relation:
        return self._over(self._rows(where) if where else f"({self._loaded.select})", self._fields)

    def table(self, where: str | None = None, is_numbered: bool = False) -> str:
        names = ", ".join([name for name, _ in self._typed] + [POSITION] * is_numbered)
        return f"(SELECT {names} FROM {self._rows(where)})"

    def unreadable(self, names: Collection[str]) -> dict[str, str]:
        """For each of these columns that is untyped text, the condition that a value is not of its type."""
        named = {found.name for name in names if (found := self._whole.find(name))}
        return {
            field.name: f"{slot(number)} IS NOT NULL AND {typed} IS NULL"
            for number, (field, (typed, _)) in enumerate(zip(self._fields, self._typed, strict=True))
            if field.name in named and field.stored is Stored.UNTYPED
        }

    def count(self, condition: str, where: str | None) -> int:
        return int(self.run(f"SELECT COUNT(*) FROM {self._rows(where)} AND {condition}")[0][0])

    def run(self, sql: str) -> Rows:
        return run_in_duckdb(self._bench.duckdb(), sql)

    def _relation_of(self, select: str, fields: Sequence[Field]) -> Relation:
        return Relation(DuckDbSelect(self._bench.duckdb(), select, (each.name for each in fields)), fields)

    def _over(self, rows: str, fields: Sequence[Field]) -> Relation:
        columns = [f"{POSITION} AS rowid", *(f"{slot(number)} AS c{number}" for number in range(len(fields)))]
        return self._relation_of(f"SELECT {', '.join(columns)} FROM {rows}", fields)

    def _rows(self, where: str | None) -> str:
        typed = ", ".join(f"{value} AS {name}" for name, value in self._typed)
        alias = column(self._element.name).sql("duckdb")
        return f"(SELECT *, {typed} FROM ({self._loaded.select})) AS {alias} WHERE ({where or 'TRUE'})"

    def _as_saved(self, field: Field) -> Field:
        """A spreadsheet writes numbers and dates in the way of its country."""
        declared = self._declared.get(field.name)
        kind = declared.get("logicalType") if declared and field.held is Held.AS_CELLS else None
        if kind not in ("integer", "number", "date", "timestamp"):
            return field
        sample = self._sample(field)
        if kind in ("date", "timestamp"):
            return replace(field, moments=usual_spelling(sample, ISO_MOMENT))
        if kind == "integer" and could_be_grouped(sample):
            return replace(field, numbers=spelling_beside(map(self._sample, self._fractions)))
        if could_have_thousands(sample) and (self._loaded.has_decimal_commas or not notation_of(sample)):
            return replace(field, numbers=Spelling(UNCLEAR_NUMBER))
        return replace(field, numbers=usual_spelling(sample, PLAIN_NUMBER))

    def _sample(self, field: Field) -> pa.Array:
        return pa.array([text for (text,) in self._whole.engine.run(field.sql(_SAMPLE))], pa.string())

    @property
    def _fractions(self) -> list[Field]:
        names = {name for name, each in self._declared.items() if each.get("logicalType") == "number"}
        return [field for field in self._loaded.fields if field.name in names]

    @cached_property
    def _typed(self) -> list[tuple[str, str]]:
        """Each column's name and its typed value. Text takes the declared type, or else the one that all of it has."""
        kinds = self._kinds()
        typed = []
        for number, field in enumerate(self._fields):
            if declared := self._declared.get(field.name):
                with suppress(UsageError):
                    field = read_as_declared(field, declared)
            value = tree_of(call("", _typed_value(field, kinds.get(field.name))))
            for each in list(value.find_all(exp.Column)):
                each.replace(column(slot(number).strip('"')))
            typed.append((column(field.name.strip()).sql("duckdb"), self._whole.engine.dialect.render(value)))
        return typed

    def _kinds(self) -> dict[str, str | None]:
        kinds, undeclared = {}, []
        for field in self._fields:
            declared = self._declared.get(field.name)
            if field.stored is not Stored.UNTYPED:
                kinds[field.name] = None if field.held is Held.NATIVELY else LOGICAL_TYPES.get(field.stored)
            elif declared and declared.get("logicalType"):
                kinds[field.name] = declared.get("logicalType")
            elif self._bench.is_named_in_sql(field.name):
                undeclared.append(field)
        for field in undeclared:
            forms = [
                call("BOOL_AND", field.sql("matches(:text, :form)", form=each)) for each in _SHOWN_BY_TEXT.values()
            ]
            (fits,) = self._whole.engine.run(Sql("SELECT :forms FROM source", forms=forms))
            shown = (kind for kind, holds in zip(_SHOWN_BY_TEXT, fits, strict=True) if holds)
            kinds[field.name] = "null" if fits[0] is None else next(shown, None)
        return kinds


def _typed_value(field: Field, kind: str | None) -> Fragment:
    """A value that is not of the type is null, and fails the check of that type."""
    if kind == "null":
        return exp.null()
    if kind == "integer":
        whole = "CASE WHEN matches(:text, '-?[0-9]+') THEN TRY_CAST(:text AS BIGINT) WHEN :x = FLOOR(:x) THEN :y END"
        return field.sql(whole, x=field.number, y=Sql("TRY_CAST(:x AS BIGINT)", x=field.number))
    if kind == "number":
        return field.number
    if kind in ("date", "timestamp"):
        moment = call("MAKE_TIMESTAMP", Sql("CAST(ROUND(:x * 1000000) AS BIGINT)", x=field.seconds()))
        return Sql("CAST(:x AS DATE)", x=moment) if kind == "date" else moment
    if kind == "boolean":
        return field.sql(
            "CASE WHEN matches(:text, :form) THEN TRY_CAST(without_spaces(:text) AS BOOLEAN) END", form=FLAG
        )
    return field.text if field.held is Held.AS_JSON and field.stored is Stored.UNTYPED else field.value
