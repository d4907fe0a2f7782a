"""How a table is made, in parts that can each be left out."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto

from airflow_governance.datasets.databases import ddl
from airflow_governance.model.names import spellings_of

_NOT_PLAIN = {"WHERE", "FULLTEXT", "SPATIAL", "VECTOR", "EXCLUDE", "GIN", "GIST", "SPGIST", "HNSW", "IVFFLAT"}


class Role(StrEnum):
    COLLATION = "collation"
    NOT_NULL = "NOT NULL"
    DEFAULT = "default"
    NUMBERING = "numbering"
    GENERATION = "generation"
    PRIMARY_KEY = "primary key"
    UNIQUE = "unique key"
    CHECK = "check"
    INDEX = "index"
    FOREIGN_KEY = "foreign key"
    PARTITIONING = "partitioning"
    INHERITANCE = "inheritance"
    OPTION = "option"


class Spot(Enum):
    """Where a part's SQL goes."""

    BESIDE_COLUMN = auto()
    AFTER_COLUMNS = auto()
    AFTER_BRACKET = auto()
    BEFORE_ROWS = auto()
    AFTER_ROWS = auto()


@dataclass(frozen=True)
class Need:
    """An extension, a type, a sequence or a function of PostgreSQL that has to be there first."""

    kind: str
    name: str
    sql: str | None
    """None for a function. Code is not copied: it can name the source's tables, and hold secrets."""


@dataclass(frozen=True)
class Link:
    table: tuple[str, ...]
    """The parts of the name of the table that is referred to."""
    columns: tuple[str, ...]
    """Empty where its primary key is meant."""


@dataclass(frozen=True)
class Part:
    role: Role
    name: str
    spot: Spot
    sql: str
    columns: frozenset[str] = frozenset()
    """All that it mentions."""
    owner: str | None = None
    """The column that it is written beside."""
    key: tuple[str, ...] = ()
    """For a key or an ordinary index on whole columns, those in order. Such a part suits columns of any type."""
    link: Link | None = None
    partition: str | None = None
    """The partition that it makes, or is on."""
    needs: tuple[Need, ...] = ()


@dataclass(frozen=True)
class Blueprint:
    name: str
    types: Mapping[str, str]
    """The SQL of each column's type."""
    parts: Sequence[Part]
    type_needs: Mapping[str, tuple[Need, ...]] = field(default_factory=dict)

    @property
    def needs(self) -> list[Need]:
        of_types = (need for column in self.types for need in self.type_needs.get(column, ()))
        return [*of_types, *(need for part in self.parts for need in part.needs)]

    def sql_at(self, spot: Spot) -> list[str]:
        return [part.sql for part in self.parts if part.spot is spot]

    def column_definitions(self, quote: Callable[[str], str]) -> list[str]:
        beside = [part for part in self.parts if part.spot is Spot.BESIDE_COLUMN]
        return [
            " ".join([quote(name), type_, *(part.sql for part in beside if part.owner == name)])
            for name, type_ in self.types.items()
        ]

    def create_table(self, quote: Callable[[str], str]) -> str:
        body = ",\n    ".join([*self.column_definitions(quote), *self.sql_at(Spot.AFTER_COLUMNS)])
        return " ".join([f"CREATE TABLE {quote(self.name)} (\n    {body}\n)", *self.sql_at(Spot.AFTER_BRACKET)])


@dataclass(frozen=True)
class PartReader:
    """Finds out what a piece of one table's SQL is about."""

    columns: Collection[str]
    dialect: str

    def read(self, role: Role, name: str, spot: Spot, sql: str, owner: str | None = None) -> Part:
        own, *referring = ddl.split(ddl.words(sql, self.dialect), {"REFERENCES"})
        first_bracket = next((number for number, word in enumerate(own) if ddl.is_bracket(word)), len(own))
        # What comes before it names the constraint, the index or the table.
        mentioned = self._columns(ddl.names_in("".join(own[first_bracket:]), self.dialect))
        key: tuple[str, ...] = ()
        if role in (Role.PRIMARY_KEY, Role.UNIQUE, Role.INDEX, Role.FOREIGN_KEY):
            key = (owner,) if owner else self._key(own, own[first_bracket])
        link = self._link(referring[0][1:]) if referring and role is Role.FOREIGN_KEY else None
        return Part(role, name, spot, sql, frozenset([*mentioned, *filter(None, [owner])]), owner, key, link)

    def _columns(self, names: Iterable[str]) -> list[str]:
        return [column for name in names for column in spellings_of(name, self.columns)]

    def _key(self, words: Sequence[str], bracket: str) -> tuple[str, ...]:
        items = ddl.items(bracket, self.dialect)
        key = self._columns(ddl.name_of(item[0], self.dialect) for item in items)
        is_ordered_at_most = all(ddl.keyword(word) in ("ASC", "DESC") for item in items for word in item[1:])
        is_plain = is_ordered_at_most and len(key) == len(items) and _NOT_PLAIN.isdisjoint(map(ddl.keyword, words))
        return tuple(key) if is_plain else ()

    def _link(self, words: Sequence[str]) -> Link:
        table, rest = words[:1], words[1:]
        while rest and rest[0].strip() == ".":
            table, rest = [*table, rest[1]], rest[2:]
        referred = ddl.items(rest[0], self.dialect) if rest and ddl.is_bracket(rest[0]) else []
        return Link(
            tuple(ddl.name_of(word, self.dialect) for word in table),
            tuple(ddl.name_of(item[0], self.dialect) for item in referred),
        )
