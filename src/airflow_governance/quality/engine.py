"""Something that runs our SQL over the rows of one dataset."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sqlglot import exp

from airflow_governance.model.errors import UsageError, did_you_mean
from airflow_governance.quality.dialects import Dialect
from airflow_governance.quality.sql import Fragment, tree_of

Rows = Sequence[Sequence[Any]]


class Engine(ABC):
    dialect: Dialect

    def __init__(self, columns: Iterable[str], rows: int) -> None:
        self.rows = rows
        # Databases disagree on which names are the same, and on how long one may be.
        self.aliases = {name: f"c{position}" for position, name in enumerate(columns)}

    def run(self, select: Fragment) -> Rows:
        """The result of a SELECT from `source`. Raises a GovernanceError that quotes no data."""
        tree, used = tree_of(select), {}
        for identifier in (each.this for each in tree.find_all(exp.Column) if each.this.args.get("quoted")):
            name = identifier.name
            if name not in self.aliases:
                raise UsageError(f"There is no column {name!r}.{did_you_mean(name, self.aliases)}")
            used[name] = self.aliases[name]
            identifier.args.update(this=used[name], quoted=False)
        return self._execute(self.dialect.render(tree), used)

    @abstractmethod
    def _execute(self, sql: str, used: Mapping[str, str]) -> Rows:
        """`used` has the alias of each column that the SQL names."""
