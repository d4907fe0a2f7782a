"""A dialect's tokenizer, parser and rules for names."""

from functools import cache, cached_property
from pathlib import Path
from typing import Any

from sqlglot import Dialect, exp
from sqlglot.dialects.dialect import NormalizationStrategy as Folding
from sqlglot.tokenizer_core import Token

from airflow_governance.model.databases import parse_budget
from airflow_governance.model.errors import sql_unlogged

_POSTGRES_NAME_BYTES = 63


def _variant(base: type, **settings: object) -> Any:
    """The class with other settings, or the class itself where sqlglot is compiled and allows no subclass."""
    try:
        variant = type(base.__name__, (base,), settings)
        variant()
    except TypeError:
        return base
    return variant


class Grammar:
    def __init__(self, name: str) -> None:
        self.name = name if Dialect.get(name) else ""
        self._dialect = Dialect.get_or_raise(self.name)
        self.is_postgres = self.name in ("postgres", "redshift", "materialize", "risingwave")
        # Generic SQL may have run anywhere, so its names match in any case.
        self._folding = self._dialect.normalization_strategy if self.name else Folding.CASE_INSENSITIVE
        self.exact = self._folding in (Folding.LOWERCASE, Folding.UPPERCASE)
        """Whether two columns can differ only in case."""
        # The stock tokenizer turns the rest of a command, literals and all, into one string.
        self._tokenizer = _variant(self._dialect.tokenizer_class, COMMANDS=set())
        # The stock parser translates calls, which renames functions and can drop or refuse arguments.
        self._parser = _variant(self._dialect.parser_class, FUNCTIONS={})

    def tokenize(self, sql: str) -> list[Token] | None:
        try:
            with sql_unlogged():
                return list(self._tokenizer(dialect=self._dialect).tokenize(sql))
        except Exception:
            return None

    def parse(self, tokens: list[Token], sql: str) -> exp.Expr | None:
        try:
            with sql_unlogged():
                (tree,) = self._parser(dialect=self._dialect, max_nodes=parse_budget(len(tokens))).parse(tokens, sql)
        except Exception:
            return None
        return tree if isinstance(tree, exp.Expr) and not isinstance(tree, exp.Command) else None

    def spell(self, name: str, quoted: bool = False) -> str:
        """A name as the database stores it."""
        if self.exact and not quoted:
            name = self._dialect.normalize_identifier(exp.Identifier(this=name, quoted=False)).name
        if self.name == "postgres":
            return name.encode(errors="replace")[:_POSTGRES_NAME_BYTES].decode(errors="ignore")
        return name

    def name_of(self, node: exp.Expr) -> str:
        while isinstance(node.this, exp.Expr):
            node = node.this
        prefix = "#" if node.args.get("temporary") or node.args.get("global_") else ""
        return prefix + self.spell(node.name, quoted=bool(node.args.get("quoted") or node.is_string))

    def table_key(self, name: str) -> str:
        """What is equal for two spellings of one table or schema."""
        if self._folding is Folding.CASE_INSENSITIVE_UPPERCASE:
            return name.upper()
        return name.lower() if self._folding is Folding.CASE_INSENSITIVE else name

    def alias_key(self, name: str) -> str:
        return name if self.exact or self._folding is Folding.CASE_SENSITIVE else name.lower()

    def is_built_in(self, function: str) -> bool:
        return function in self._built_ins

    def is_date_part(self, word: str) -> bool:
        """Whether a function may take the bare word as a unit of time."""
        parts = {} if self.name in ("postgres", "sqlite") else self._dialect.DATE_PART_MAPPING
        return word.upper() in parts or word.upper() in parts.values()

    @cached_property
    def _built_ins(self) -> frozenset[str]:
        """The functions that sqlglot knows, and those that the database's own catalog or manual lists besides."""
        listed = Path(__file__).with_name("built_ins") / f"{'postgres' if self.is_postgres else self.name}.txt"
        names = listed.read_text().split() if listed.is_file() else []
        return frozenset((*names, "row", *map(str.lower, self._dialect.parser_class.FUNCTIONS)))


@cache
def grammar_of(dialect: str) -> Grammar:
    """A dialect that sqlglot doesn't know is read as generic SQL."""
    return Grammar(dialect)
