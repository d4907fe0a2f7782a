"""Which table a name means at each point of a script."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from sqlglot import exp

from airflow_governance.lineage.sql.flows import UnresolvableError
from airflow_governance.lineage.sql.relations import GAP, Relation
from airflow_governance.lineage.sql.state.history import History, Place
from airflow_governance.lineage.sql.text.grammar import Grammar
from airflow_governance.model.databases import SqlContext
from airflow_governance.model.names import DatasetName

_TEMPORARY_SCHEMAS = {"postgres": "pg_temp", "sqlite": "temp", "duckdb": "temp"}


@dataclass(eq=False)
class Table:
    place: Place
    dataset: DatasetName | None
    """None for a temporary table."""
    relation: Relation
    """A real table's columns, each flowing from itself, or all that has flowed into a temporary one."""
    bases: Sequence["Table"] = ()
    """The tables that a view shows, if the script defined it."""
    definition: Callable[[], Relation] | None = None
    """A temporary view's query."""
    upkeep: list[Callable[[], None]] = field(default_factory=list)
    """What the database does after each write: it fills generated columns, and shows the rows in partitions."""
    shadowed: "Table | None" = None
    """The real table that the name means if this one is gone, or never was."""


class Tables:
    def __init__(self, context: SqlContext, grammar: Grammar, history: History) -> None:
        self._context = context
        self._grammar = grammar
        self._history = history
        self._gone: set[Place] = set()
        self.made: set[Place] = set()
        """Where the script has surely put a table."""
        self.real: dict[Place, Table] = {}
        self.temporary: dict[str, Table] = {}
        self.search_path = context.search_path
        self.database = context.database

    def parts_of(self, node: exp.Expr) -> list[str]:
        table = node.this if isinstance(node, exp.Schema) else node
        if not isinstance(table, exp.Table) or not isinstance(table.this, exp.Identifier | exp.Dot | exp.Literal):
            raise UnresolvableError
        return [self._grammar.name_of(part) for part in table.parts]

    def find(self, parts: Sequence[str]) -> Table:
        """The table that a name means. If there is none, it is taken to be a real one of unknown shape."""
        return self.existing(parts) or self._load(self.places(parts)[0], parts)

    def existing(self, parts: Sequence[str]) -> Table | None:
        temporary = self.temporary.get(self._grammar.table_key(parts[-1]))
        if temporary and (len(parts) == 1 or self._grammar.table_key(parts[-2]) == temporary.place.schema):
            return temporary
        return self.existing_real(parts)

    def existing_real(self, parts: Sequence[str]) -> Table | None:
        place = next(filter(self.exists, self.places(parts)), None)
        return self._load(place, parts) if place else None

    def starting_with(self, prefix: str, schema: str | None) -> list[list[str]]:
        return [
            [each, name]
            for each in ([schema] if schema else self.search_path)
            for name in self._context.list_tables(each)
            if name.lower().startswith(prefix.lower())
        ]

    def exists(self, place: Place) -> bool:
        return place in self.real or (place not in self._gone and self._history.exists(place))

    def places(self, parts: Sequence[str]) -> list[Place]:
        """Where a name is looked for, in order."""
        key = self._grammar.table_key
        database = ".".join(parts[:-2]) or self.database
        if (database or "").lower() == (self._context.database or "").lower():
            database = None
        schemas = parts[-2:-1] if any(parts[-2:-1]) else self.search_path or [""]
        return [Place(key(schema), key(parts[-1]), database) for schema in schemas]

    def is_temporary_name(self, parts: Sequence[str]) -> bool:
        schema = parts[-2].lower() if len(parts) > 1 else ""
        return parts[-1].startswith("#") or schema == _TEMPORARY_SCHEMAS.get(self._grammar.name)

    def new_temporary(self, parts: Sequence[str]) -> Table:
        place = self.places(parts)[0]
        place = place._replace(schema=_TEMPORARY_SCHEMAS.get(self._grammar.name, place.schema))
        self.temporary[place.name] = table = Table(place, None, Relation((GAP,)))
        return table

    def new_real(self, place: Place, parts: Sequence[str]) -> Table:
        self.real.pop(place, None)
        self.made.add(place)
        return self._load(place, parts)

    def forget(self, table: Table) -> None:
        if table.dataset:
            self.real.pop(table.place, None)
            self.made.discard(table.place)
            self._gone.add(table.place)
        else:
            self.temporary.pop(table.place.name, None)

    def reload(self, table: Table) -> None:
        """Takes a real table's shape from the database again, after something that may have changed it."""
        if table.dataset:
            table.relation = Relation.stored_in(table.dataset, self._history.columns_after(table.place))

    def _load(self, place: Place, parts: Sequence[str]) -> Table:
        if place not in self.real:
            shape = self._history.present(place)
            spellings = [*parts[-2:-1], *self.search_path, place.schema]
            schema = next(name for name in spellings if self._grammar.table_key(name) == place.schema)
            names = (shape.schema, shape.name) if shape else (schema, parts[-1])
            dataset = self._context.dataset_name(*names, place.database)
            self.real[place] = Table(place, dataset, Relation.stored_in(dataset, self._history.columns_before(place)))
        return self.real[place]
