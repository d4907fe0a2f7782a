"""What another task was seen to do."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from airflow_governance.model.names import DatasetName


@dataclass
class Script:
    """The SQL that went through one connection, in order. It holds literals, and is never stored or shown."""

    statements: list[str] = field(default_factory=list, repr=False)
    copies: list[tuple[str, str]] = field(default_factory=list, repr=False)
    """The COPY statements among them, each with the local file that it read or wrote."""
    is_certain: bool = True
    """Whether every statement is known to have been committed."""
    blind_spots: set[str] = field(default_factory=set)
    distinct: set[str] = field(default_factory=set, repr=False)
    """The statements, without their literals, since anything was last cleared or reshaped."""
    repeats: Counter[str] = field(default_factory=Counter, repr=False)
    """How often each of them has come since the last new one."""


@dataclass(frozen=True)
class Activity:
    run_id: str
    started_at: datetime
    succeeded: bool
    inputs: tuple[DatasetName, ...] = ()
    outputs: tuple[DatasetName, ...] = ()
    """Inputs and outputs that are known only by name: inlets, outlets and files."""
    event: Any = field(default=None, repr=False)
    """What the operator says of itself, as an OpenLineage RunEvent in JSON."""
    unfollowed_conn_ids: tuple[str, ...] = ()
    """The connections on which it ran SQL, and whose database can't be opened here."""
    earlier_tasks: tuple[str, ...] = ()
    """The tasks upstream, whose rows it may have got through XCom."""
    pushed_an_xcom: bool = False
    is_one_of_many: bool = False
    runs_only_sql: bool = False
    """Whether it is known to have no code or template that puts values into its SQL."""
    passes_rows_on: bool = False
    """Whether it is known to write the rows that it selects as they are."""
