"""The catalog's tables. A change here needs a migration, and a test compares the two."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

REVISION = "0001"
VERSION_TABLE = "governance_version"

metadata = sa.MetaData(
    naming_convention={
        "ix": "%(table_name)s_%(column_0_name)s_ix",
        "uq": "%(table_name)s_uq",
    }
)


class Moment(sa.TypeDecorator[datetime]):
    """A time in UTC, which SQLite would give back without its zone."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


def _table(name: str, *parts: Any) -> sa.Table:
    identity = sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True)
    return sa.Table(f"governance_{name}", metadata, identity, *parts)


def _required(name: str, type_: Any = sa.Text, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, type_, nullable=False, **options)


def _optional(name: str, type_: Any = sa.Text) -> sa.Column[Any]:
    return sa.Column(name, type_)


def _dataset(name: str = "dataset_id", **options: Any) -> sa.Column[Any]:
    return sa.Column(name, sa.BigInteger, sa.ForeignKey("governance_datasets.id"), nullable=False, **options)


def _task() -> list[sa.Column[Any] | sa.Index]:
    """The Airflow task that wrote a row, if one did."""
    names = (_optional(name) for name in ("dag_id", "dag_run_id", "task_id"))
    return [*names, _optional("map_index", sa.Integer), sa.Index(None, "dag_run_id", "dag_id")]


# Paths are compared by range, which needs byte order.
_PATH = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
_JSON = sa.JSON(none_as_null=True)

datasets = _table(
    "datasets",
    _required("namespace"),
    _required("name", _PATH),
    _optional("root", _PATH),  # For files: the part of the path above any wildcard.
    _optional("kind"),
    _optional("source", _JSON),
    _optional("comment"),
    _optional("discovered", _JSON),  # The columns that the last discovery saw.
    _optional("profiled_at", Moment),
    _optional("written_at", Moment),
    _optional("written_by"),
    _optional("removed_at", Moment),
    _optional("published_at", Moment),  # Until then it is staged, and only stewards see it.
    sa.UniqueConstraint("namespace", "name"),
    sa.Index(None, "root", "namespace"),
)

# Datasets that can hold the same files, such as a folder and a file in it. Each pair is here both ways round.
overlaps = _table("overlaps", _dataset(), _dataset("other_id"), sa.UniqueConstraint("dataset_id", "other_id"))

columns = _table(
    "columns",
    _dataset(index=True),
    _required("name"),
    _required("type"),
    _required("nullable", sa.Boolean),
    _required("primary_key", sa.Boolean),
    _optional("references"),
    _optional("comment"),
)

tags = _table(
    "tags",
    _dataset(),
    _required("column"),
    _required("classification"),
    _required("data_class"),
    _required("term"),
    _required("status"),
    _required("reason"),
    _optional("confidence", sa.Double),
    _required("attributes", _JSON),
    _required("propagates", sa.Boolean),
    _optional("overrules", _JSON),  # For a rejection: the ids of the inherited tags that it stops, or null for all.
    _required("changed_at", Moment),
    sa.UniqueConstraint("dataset_id", "column", "classification", "data_class", "term"),
    sa.Index(None, "status", "confidence"),  # Finds what people decided, and what waits for them.
)

edges = _table(
    "edges",
    _dataset("source_id", index=True),
    _required("source_column"),
    _dataset("target_id", index=True),
    _required("target_column"),
    _required("transformed", sa.Boolean),
    _optional("mask"),
    _optional("unresolved"),
    _required("job"),
    _required("live", sa.Boolean),  # The target is a view.
    _required("detached", sa.Boolean),  # The source was rebuilt from other inputs after the copy was made.
    _optional("provisional_run"),  # The run that assumed this edge, and may yet take it back.
    _optional("via"),  # The rebuilt column that this edge leads around.
    _required("replaces", _JSON),  # The edges that it stands for, whose blocks hold for it too.
)

inherited = _table(
    "inherited",
    _dataset(index=True),
    _required("column"),
    sa.Column("tag_id", sa.BigInteger, sa.ForeignKey("governance_tags.id"), nullable=False, index=True),
    _optional("mask"),
    _required("assumed", sa.Boolean),
    _required("path", _JSON),
    _dataset("from_id", index=True),
    _required("from_column"),
    _optional("ended_at", Moment),  # When a run replaced the dataset with rows that don't have the tag.
    _optional("ended_by"),
)

blocks = _table(
    "blocks",
    _dataset("source_id"),
    _required("source_column"),
    _dataset("target_id", index=True),
    _required("target_column"),
    _required("classification"),
    _required("data_class"),
    _required("term"),
)

# The spellings of database servers. `canonical` is the namespace that their datasets are stored under.
servers = _table(
    "servers",
    _required("namespace"),
    _required("canonical"),
    _optional("identity", _JSON),
    _required("conn_ids", _JSON),  # By database.
    sa.UniqueConstraint("namespace"),
)

blind_spots = _table(
    "blind_spots",
    _required("namespace"),
    _required("database"),
    _required("description"),
    _required("job"),
    sa.UniqueConstraint("namespace", "database", "description", "job"),
)

# What the events of an outside run have said so far, since a later one need not repeat it.
runs = _table(
    "runs", _required("run_id"), _required("at", Moment), _required("summary", _JSON), sa.UniqueConstraint("run_id")
)

# The SQL, without its literals, of tasks that have started and not yet recorded their lineage.
pending = _table("pending", _required("run_id", index=True), _required("task", _JSON))

profiles = _table(
    "profiles",
    _dataset(index=True),
    _required("at", Moment, index=True),
    _required("actor"),
    _required("rows", sa.BigInteger),
    _optional("sampled_rows", sa.BigInteger),
    _optional("score", sa.Double),
    _required("columns", _JSON),
    _required("rules", _JSON),
)

# The only table that holds values of the data, so that they can be erased.
value_statistics = _table(
    "value_statistics",
    _dataset(index=True),
    _required("column"),
    _required("policy", index=True),  # The version of the policy file that last allowed them.
    _required("figures", _JSON),
)

# Each column's type and whether it is sensitive, as last accepted and as last profiled.
states = _table(
    "states", _dataset(), _required("accepted", _JSON), _required("latest", _JSON), sa.UniqueConstraint("dataset_id")
)

# Each text that a registered contract has had.
contracts = _table(
    "contracts",
    _required("contract_id"),
    _required("revision", sa.Integer),
    _required("name"),
    _required("version"),
    _required("path"),  # Where its relative paths start.
    _required("text"),
    _required("digest"),
    _required("at", Moment),
    _required("actor"),
    sa.UniqueConstraint("contract_id", "revision"),
)

# The outcomes of contracts and data rules, with no rows.
check_runs = _table(
    "check_runs",
    sa.Column("contract_id", sa.Text, index=True),
    _optional("contract_digest"),
    _required("at", Moment),
    _required("actor"),
    *_task(),
    _required("title"),
    _required("status"),
    _required("outcome", _JSON),
    _required("data_marks", _JSON),  # For each dataset: its source, and what differs once its rows do.
)

# The datasets that a run of checks read. The dataset is null for one that could not be opened.
checked = _table(
    "checked",
    sa.Column("run_id", sa.BigInteger, sa.ForeignKey(check_runs.c.id, ondelete="CASCADE"), nullable=False, index=True),
    sa.Column("dataset_id", sa.BigInteger, sa.ForeignKey(datasets.c.id), index=True),
    _optional("name"),  # What the run calls it. Null for a table beneath a query.
)

rules = _table(
    "rules",
    _required("key"),  # The name, without its letter case.
    _required("name"),
    _required("expression"),
    _required("description"),
    sa.UniqueConstraint("key"),
)

attached_rules = _table(
    "attached_rules",
    _dataset(),
    _required("key"),
    _required("name"),
    _required("rule"),  # A published definition, or one that is built in.
    _required("bindings", _JSON),
    sa.UniqueConstraint("dataset_id", "key"),
)

# A target belongs to one source in each run of a task, or mapped tasks would overwrite each other.
claims = _table("claims", _required("target"), _required("run"), _required("holder"), sa.UniqueConstraint("target"))

audit = _table(
    "audit",
    _required("at", Moment),
    _required("actor", index=True),
    *_task(),
    _required("action", index=True),
    sa.Column("dataset_id", sa.BigInteger, sa.ForeignKey(datasets.c.id), index=True),
    _optional("column"),
    _required("detail", _JSON),
    sa.Index("governance_audit_latest_ix", "dataset_id", "action"),
)

# The index for search: all in these four tables is derived from the others. Keys and words are case-folded.
edition = _table("edition", _required("token"))  # One row, which differs after any change to a dataset.

markings = _table("markings", _required("marks"))

listings = _table(
    "listings",
    _dataset(),
    _required("key", _PATH, index=True),
    _required("title", _PATH, index=True),
    _optional("kind"),
    _required("is_published", sa.Boolean),
    _required("is_removed", sa.Boolean),
    _required("columns", sa.Integer),
    _required("waiting", sa.Integer),
    _optional("rows", sa.BigInteger),
    _optional("score", sa.Double),
    _required("marking_id", sa.BigInteger),  # The tags on the whole dataset.
    _required("words"),  # Its own name and comment, and those of its columns.
    sa.UniqueConstraint("dataset_id"),
)

entries = _table(
    "entries",
    _dataset(),
    _required("name"),
    _required("key", _PATH, index=True),
    _required("type"),
    _optional("comment"),
    _required("words"),
    _required("marking_id", sa.BigInteger),
    sa.Index(None, "dataset_id", "marking_id"),
    sa.Index(None, "marking_id", "dataset_id"),
)
