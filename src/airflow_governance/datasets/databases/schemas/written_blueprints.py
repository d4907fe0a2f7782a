"""Blueprints from SQLite and MySQL, which give a table's definition as text."""

import re
from collections.abc import Iterator, Sequence

import sqlalchemy as sa

from airflow_governance.datasets.databases import ddl
from airflow_governance.datasets.databases.reflection import Reflection
from airflow_governance.datasets.databases.schemas.blueprint import Blueprint, Part, PartReader, Role, Spot

_CONSTRAINTS = {
    "PRIMARY KEY": Role.PRIMARY_KEY,
    "UNIQUE": Role.UNIQUE,
    "CHECK": Role.CHECK,
    "FOREIGN KEY": Role.FOREIGN_KEY,
}
_MYSQL_INDEXES = dict.fromkeys(("KEY", "FULLTEXT", "SPATIAL", "VECTOR"), Role.INDEX) | {"PERIOD": Role.OPTION}
_CLAUSES = _CONSTRAINTS | {
    "REFERENCES": Role.FOREIGN_KEY,
    "NOT": Role.NOT_NULL,
    "DEFAULT": Role.DEFAULT,
    "COLLATE": Role.COLLATION,
    "CHARACTER SET": Role.COLLATION,
    "GENERATED": Role.GENERATION,
    "AS": Role.GENERATION,
    "AUTO_INCREMENT": Role.NUMBERING,
    "INVISIBLE": Role.OPTION,
}
_MYSQL_OPTIONS = re.compile(r"(?:DEFAULT CHARSET|COLLATE|AUTO_INCREMENT|ROW_FORMAT)=\w+")
_SQLITE_INDEXES = "SELECT name, sql FROM sqlite_master WHERE type = 'index' AND tbl_name = :table AND sql IS NOT NULL"


def written_blueprint(reflection: Reflection, schema: str, table: str) -> Blueprint:
    dialect = reflection.database.dialect
    words = ddl.words(reflection.create_statement(schema, table), dialect)
    body = next(number for number, word in enumerate(words) if ddl.is_bracket(word))
    roles = _CONSTRAINTS | (_MYSQL_INDEXES if dialect == "mysql" else {})
    columns, constraints = {}, []
    for item in ddl.items(words[body], dialect):
        if ddl.keyword(item[0]) in (*roles, "CONSTRAINT"):
            constraints += _clauses(item, roles)[1:] if dialect == "sqlite" else [item]
        else:
            columns[ddl.name_of(item[0], dialect)] = _clauses(item[1:], _CLAUSES)
    reader = PartReader(list(columns), dialect)
    parts = [
        reader.read(role, column, Spot.BESIDE_COLUMN, _text(clause), owner=column)
        for column, (_, *clauses) in columns.items()
        for clause in clauses
        if (role := _CLAUSES.get(_opening(clause)))
    ]
    parts += (
        reader.read(roles[_opening(item)], _name(item, dialect), Spot.AFTER_COLUMNS, _text(item))
        for item in constraints
    )
    parts += _options(reader, words[body + 1 :])
    if dialect == "sqlite":
        indexes = reflection.connection.execute(sa.text(_SQLITE_INDEXES), {"table": table})
        parts += (
            reader.read(Role.INDEX, name, Spot.AFTER_ROWS, _text(ddl.words(sql, dialect))) for name, sql in indexes
        )
    return Blueprint(table, {column: _text(clauses[0]) for column, clauses in columns.items()}, parts)


def _clauses(words: Sequence[str], roles: dict[str, Role]) -> list[list[str]]:
    """What comes before the first clause, which is a column's type, and then each clause."""
    clauses: list[list[str]] = [[]]
    keywords = ["", "", *map(ddl.keyword, words), ""]
    for number, word in enumerate(words):
        earlier, previous, current, following = keywords[number : number + 4]
        goes_on = previous in ("SET", "ALWAYS", "CONSTRAINT") or earlier == "CONSTRAINT"
        if current in (*roles, "CONSTRAINT", "COMMENT") and not goes_on and (current != "NOT" or following == "NULL"):
            clauses.append([])
        clauses[-1].append(word)
    return clauses


def _opening(clause: Sequence[str]) -> str:
    """The keyword that says what it is."""
    return ddl.keyword("".join(clause[2:3]) if ddl.keyword(clause[0]) == "CONSTRAINT" else clause[0])


def _name(constraint: Sequence[str], dialect: str) -> str:
    named = (word for word in constraint[1:3] if ddl.keyword(constraint[0]) == "CONSTRAINT" or word.strip()[0] == "`")
    return next((ddl.name_of(word, dialect) for word in named), "")


def _text(words: Sequence[str]) -> str:
    return "".join(ddl.split(words, {"COMMENT"})[0] if len(words) > 2 and "'" in words[-1] else words).strip()


def _options(reader: PartReader, words: Sequence[str]) -> Iterator[Part]:
    if reader.dialect == "sqlite":
        yield Part(Role.OPTION, "", Spot.AFTER_BRACKET, _text(words))
        return
    options, *partitioning = ddl.split(words, {"PARTITION BY"})
    kept = _MYSQL_OPTIONS.findall("".join(word for word in options if "'" not in word))
    yield Part(Role.OPTION, "", Spot.AFTER_BRACKET, " ".join(["ENGINE=InnoDB", *kept]))
    for each in partitioning:
        yield reader.read(Role.PARTITIONING, "", Spot.AFTER_BRACKET, "".join(each))
