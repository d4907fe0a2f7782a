"""Which column a name means at one point of a query."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlglot import exp

from airflow_governance.lineage.sql.flows import UNKNOWN_COLUMN, Flow, assumed, derived, merged
from airflow_governance.lineage.sql.relations import Field, Relation, run_of
from airflow_governance.lineage.sql.state.session import Session
from airflow_governance.lineage.sql.state.tables import Table

_NOT_COLUMNS = frozenset(
    {"default", "user", "current_role", "current_schema", "sysdate", "systimestamp", "rownum", "level", "nextval"}
    | {"ctid", "xmin", "xmax", "cmin", "cmax", "tableoid", "dayofweek", "dayofyear", "isoweek", "isoyear", "weekday"}
)


class Source(NamedTuple):
    """An item of FROM."""

    alias: str
    relation: Relation
    table: Table | None = None


@dataclass
class Scope:
    session: Session
    evaluate: Callable[[exp.Expr, "Scope"], Relation]
    """Gives the rows of a query, or of a statement with RETURNING."""
    outer: "Scope | None" = None
    ctes: dict[str, Callable[[], Relation]] = field(default_factory=dict)
    sources: list[Source] = field(default_factory=list)
    star: Relation = field(default_factory=Relation)
    """The columns that need no qualifier, in the order of `*`."""
    aliases: dict[str, Flow] = field(default_factory=dict)
    """The outputs so far, which some dialects let later ones use."""

    def inner(self, sources: Sequence[Source] = (), star: Relation | None = None) -> "Scope":
        return Scope(self.session, self.evaluate, self, sources=list(sources), star=star or Relation())

    def rows_of(self, query: exp.Expr) -> Relation:
        return self.evaluate(query, self)

    def name_of(self, node: exp.Expr) -> str:
        return self.session.grammar.name_of(node)

    def outwards(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.outer

    def cte(self, name: str) -> Relation | None:
        key = self.session.grammar.alias_key(name)
        return next((scope.ctes[key]() for scope in self.outwards() if key in scope.ctes), None)

    def sources_named(self, parts: Sequence[str]) -> list[Source]:
        key = self.session.grammar.alias_key
        for scope in self.outwards():
            if found := [source for source in scope.sources if key(source.alias) == key(parts[-1])]:
                schema = [self.session.grammar.table_key(name) for name in parts[-2:-1]]
                return [source for source in found if source.table and [source.table.place.schema] == schema] or found
        return []

    def row(self, parts: Sequence[str]) -> Relation:
        """The columns of `t.*`, where `t` may also be a column that holds a structure."""
        if sources := self.sources_named(parts):
            return Relation.of(column for source in sources for column in source.relation.fields)
        return Relation((run_of(self.column(parts).flow),))

    def column(self, parts: Sequence[str], *, may_be_string: bool = False) -> Field:
        """What a possibly qualified name holds. A name that is not found may hold anything in sight."""
        found = self.candidates(parts[0]) if len(parts) == 1 else self._qualified(parts)
        if len(found) == 1:
            return found[0]
        name = parts[-1]
        if found:
            return Field(name, merged(column.flow for column in found))
        flow = self.session.stashed(parts[0])
        if not (may_be_string or name.lower() in _NOT_COLUMNS or self.session.grammar.is_date_part(name)):
            sources = self.sources_named(parts[:-1]) if len(parts) > 1 else []
            sources = sources or [source for scope in self.outwards() for source in scope.sources]
            flow |= merged(source.relation.whole for source in sources)
        return Field(name, assumed(flow, UNKNOWN_COLUMN))

    def is_column(self, name: str) -> bool:
        return any(scope.star.positions(name, self.session.grammar.exact) for scope in self.outwards())

    def candidates(self, name: str) -> list[Field]:
        """The nearest columns that surely have the name, and whatever nearer may have it."""
        grammar = self.session.grammar
        found: list[Field] = []
        for scope in self.outwards():
            named = scope.star.named(name, grammar.exact)
            if name.lower() in scope.aliases and (not named or grammar.name == "clickhouse"):
                found.append(Field(name, scope.aliases[name.lower()]))
            if named:
                return found + named
            found += scope.star.possibly_named(name)
        rows = [Field(name, source.relation.whole) for source in self.sources_named([name])]
        return found + rows

    def _qualified(self, parts: Sequence[str]) -> list[Field]:
        grammar = self.session.grammar
        found: list[Field] = []
        for split in range(1, len(parts)):
            for source in self.sources_named(parts[:split]):
                name = parts[split]
                columns = source.relation.named(name, grammar.exact) or source.relation.possibly_named(name)
                found += columns if split == len(parts) - 1 else _members(columns, parts[-1])
        if not found or (not grammar.is_postgres and self.is_column(parts[0])):
            found += _members(self.candidates(parts[0]), parts[-1]) if parts[-1].lower() not in _NOT_COLUMNS else []
        return found


def _members(structures: list[Field], name: str) -> list[Field]:
    return [Field(name, derived(structure.flow)) for structure in structures]
