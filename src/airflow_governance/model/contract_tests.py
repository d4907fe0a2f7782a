"""What a test of a contract is asked to cover."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from airflow_governance.model.errors import UsageError
from airflow_governance.model.sources import Source


@dataclass(frozen=True)
class Selection:
    """
    :param source: The data, in place of the contract's server. `{object}` in it stands for each object's name.
    :param conn_id: The connection to the server's database or object storage.
    :param server: Which of the contract's servers to use.
    :param objects: Which of the contract's objects to test. The default is all.
    :param where: A SQL condition that selects the rows to test.
    :param allow_empty: Whether `where` may select no rows.
    :param exclude: The names, ids or types of rules that are not run.
    :param only: The names, ids or types of the rules that are run. The default is all.
    :param file_options: Arguments of `File`, such as `delimiter`, for whichever files are read.
    """

    source: Source | None = None
    conn_id: str | None = None
    server: str | None = None
    objects: Sequence[str] = ()
    where: str | None = field(default=None, repr=False)
    allow_empty: bool = False
    exclude: Sequence[str] = ()
    only: Sequence[str] = ()
    file_options: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # A template or a shell's variable that came out empty would otherwise test other rows than were meant.
        for name in ("conn_id", "server", "where"):
            if (text := getattr(self, name)) is not None and not text.strip():
                raise UsageError(f"{name} is empty. Leave it out if it is not needed.")
        for name in ("objects", "exclude", "only"):
            given = getattr(self, name)
            object.__setattr__(self, name, (given,) if isinstance(given, str) else tuple(given or ()))
