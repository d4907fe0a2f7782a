"""Create the catalog."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_REFUSAL = "the audit trail is append-only"
_APPEND_ONLY = {
    "sqlite": [
        f"CREATE TRIGGER governance_audit_no_{change} BEFORE {change} ON governance_audit "
        f"BEGIN SELECT RAISE(ABORT, '{_REFUSAL}'); END"
        for change in ("update", "delete")
    ],
    "postgresql": [
        "CREATE FUNCTION governance_refuse_change() RETURNS trigger LANGUAGE plpgsql "
        f"AS $$ BEGIN RAISE EXCEPTION '{_REFUSAL}'; END $$",
        "CREATE TRIGGER governance_audit_no_change BEFORE UPDATE OR DELETE OR TRUNCATE ON governance_audit "
        "FOR EACH STATEMENT EXECUTE FUNCTION governance_refuse_change()",
    ],
}


def _id() -> sa.Column[int]:
    return sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True)


def upgrade() -> None:
    op.create_table(
        "governance_blind_spots",
        _id(),
        sa.Column("namespace", sa.Text(), nullable=False),
        sa.Column("database", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.Column("job", sa.Text(), nullable=False),
        sa.UniqueConstraint("namespace", "database", "description", "job", name="governance_blind_spots_uq"),
    )
    op.create_table(
        "governance_check_runs",
        _id(),
        sa.Column("contract_id", sa.Text()),
        sa.Column("contract_digest", sa.Text()),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("dag_id", sa.Text()),
        sa.Column("dag_run_id", sa.Text()),
        sa.Column("task_id", sa.Text()),
        sa.Column("map_index", sa.Integer()),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("outcome", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("data_marks", sa.JSON(none_as_null=True), nullable=False),
    )
    op.create_index("governance_check_runs_contract_id_ix", "governance_check_runs", ["contract_id"])
    op.create_index("governance_check_runs_dag_run_id_ix", "governance_check_runs", ["dag_run_id", "dag_id"])
    op.create_table(
        "governance_claims",
        _id(),
        sa.Column("target", sa.Text(), nullable=False),
        sa.Column("run", sa.Text(), nullable=False),
        sa.Column("holder", sa.Text(), nullable=False),
        sa.UniqueConstraint("target", name="governance_claims_uq"),
    )
    op.create_table(
        "governance_contracts",
        _id(),
        sa.Column("contract_id", sa.Text(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.UniqueConstraint("contract_id", "revision", name="governance_contracts_uq"),
    )
    op.create_table(
        "governance_datasets",
        _id(),
        sa.Column("namespace", sa.Text(), nullable=False),
        sa.Column("name", sa.Text().with_variant(sa.Text(collation="C"), "postgresql"), nullable=False),
        sa.Column("root", sa.Text().with_variant(sa.Text(collation="C"), "postgresql")),
        sa.Column("kind", sa.Text()),
        sa.Column("source", sa.JSON(none_as_null=True)),
        sa.Column("comment", sa.Text()),
        sa.Column("discovered", sa.JSON(none_as_null=True)),
        sa.Column("profiled_at", sa.DateTime()),
        sa.Column("written_at", sa.DateTime()),
        sa.Column("written_by", sa.Text()),
        sa.Column("removed_at", sa.DateTime()),
        sa.Column("published_at", sa.DateTime()),
        sa.UniqueConstraint("namespace", "name", name="governance_datasets_uq"),
    )
    op.create_index("governance_datasets_root_ix", "governance_datasets", ["root", "namespace"])
    op.create_table("governance_edition", _id(), sa.Column("token", sa.Text(), nullable=False))
    op.create_table("governance_markings", _id(), sa.Column("marks", sa.Text(), nullable=False))
    op.create_table(
        "governance_pending",
        _id(),
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("task", sa.JSON(none_as_null=True), nullable=False),
    )
    op.create_index("governance_pending_run_id_ix", "governance_pending", ["run_id"])
    op.create_table(
        "governance_rules",
        _id(),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("expression", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.UniqueConstraint("key", name="governance_rules_uq"),
    )
    op.create_table(
        "governance_runs",
        _id(),
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("summary", sa.JSON(none_as_null=True), nullable=False),
        sa.UniqueConstraint("run_id", name="governance_runs_uq"),
    )
    op.create_table(
        "governance_servers",
        _id(),
        sa.Column("namespace", sa.Text(), nullable=False),
        sa.Column("canonical", sa.Text(), nullable=False),
        sa.Column("identity", sa.JSON(none_as_null=True)),
        sa.Column("conn_ids", sa.JSON(none_as_null=True), nullable=False),
        sa.UniqueConstraint("namespace", name="governance_servers_uq"),
    )
    op.create_table(
        "governance_attached_rules",
        _id(),
        sa.Column("dataset_id", sa.BigInteger(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("rule", sa.Text(), nullable=False),
        sa.Column("bindings", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(["dataset_id"], ["governance_datasets.id"]),
        sa.UniqueConstraint("dataset_id", "key", name="governance_attached_rules_uq"),
    )
    op.create_table(
        "governance_audit",
        _id(),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("dag_id", sa.Text()),
        sa.Column("dag_run_id", sa.Text()),
        sa.Column("task_id", sa.Text()),
        sa.Column("map_index", sa.Integer()),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("dataset_id", sa.BigInteger()),
        sa.Column("column", sa.Text()),
        sa.Column("detail", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(["dataset_id"], ["governance_datasets.id"]),
    )
    op.create_index("governance_audit_action_ix", "governance_audit", ["action"])
    op.create_index("governance_audit_actor_ix", "governance_audit", ["actor"])
    op.create_index("governance_audit_dag_run_id_ix", "governance_audit", ["dag_run_id", "dag_id"])
    op.create_index("governance_audit_dataset_id_ix", "governance_audit", ["dataset_id"])
    op.create_index("governance_audit_latest_ix", "governance_audit", ["dataset_id", "action"])
    op.create_table(
        "governance_blocks",
        _id(),
        sa.Column("source_id", sa.BigInteger(), nullable=False),
        sa.Column("source_column", sa.Text(), nullable=False),
        sa.Column("target_id", sa.BigInteger(), nullable=False),
        sa.Column("target_column", sa.Text(), nullable=False),
        sa.Column("classification", sa.Text(), nullable=False),
        sa.Column("data_class", sa.Text(), nullable=False),
        sa.Column("term", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["source_id"], ["governance_datasets.id"]),
        sa.ForeignKeyConstraint(["target_id"], ["governance_datasets.id"]),
    )
    op.create_index("governance_blocks_target_id_ix", "governance_blocks", ["target_id"])
    op.create_table(
        "governance_checked",
        _id(),
        sa.Column("run_id", sa.BigInteger(), nullable=False),
        sa.Column("dataset_id", sa.BigInteger()),
        sa.Column("name", sa.Text()),
        sa.ForeignKeyConstraint(["dataset_id"], ["governance_datasets.id"]),
        sa.ForeignKeyConstraint(["run_id"], ["governance_check_runs.id"], ondelete="CASCADE"),
    )
    op.create_index("governance_checked_dataset_id_ix", "governance_checked", ["dataset_id"])
    op.create_index("governance_checked_run_id_ix", "governance_checked", ["run_id"])
    op.create_table(
        "governance_columns",
        _id(),
        sa.Column("dataset_id", sa.BigInteger(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("nullable", sa.Boolean(), nullable=False),
        sa.Column("primary_key", sa.Boolean(), nullable=False),
        sa.Column("references", sa.Text()),
        sa.Column("comment", sa.Text()),
        sa.ForeignKeyConstraint(["dataset_id"], ["governance_datasets.id"]),
    )
    op.create_index("governance_columns_dataset_id_ix", "governance_columns", ["dataset_id"])
    op.create_table(
        "governance_edges",
        _id(),
        sa.Column("source_id", sa.BigInteger(), nullable=False),
        sa.Column("source_column", sa.Text(), nullable=False),
        sa.Column("target_id", sa.BigInteger(), nullable=False),
        sa.Column("target_column", sa.Text(), nullable=False),
        sa.Column("transformed", sa.Boolean(), nullable=False),
        sa.Column("mask", sa.Text()),
        sa.Column("unresolved", sa.Text()),
        sa.Column("job", sa.Text(), nullable=False),
        sa.Column("live", sa.Boolean(), nullable=False),
        sa.Column("detached", sa.Boolean(), nullable=False),
        sa.Column("provisional_run", sa.Text()),
        sa.Column("via", sa.Text()),
        sa.Column("replaces", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(["source_id"], ["governance_datasets.id"]),
        sa.ForeignKeyConstraint(["target_id"], ["governance_datasets.id"]),
    )
    op.create_index("governance_edges_source_id_ix", "governance_edges", ["source_id"])
    op.create_index("governance_edges_target_id_ix", "governance_edges", ["target_id"])
    op.create_table(
        "governance_entries",
        _id(),
        sa.Column("dataset_id", sa.BigInteger(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("key", sa.Text().with_variant(sa.Text(collation="C"), "postgresql"), nullable=False),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("comment", sa.Text()),
        sa.Column("words", sa.Text(), nullable=False),
        sa.Column("marking_id", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["dataset_id"], ["governance_datasets.id"]),
    )
    op.create_index("governance_entries_dataset_id_ix", "governance_entries", ["dataset_id", "marking_id"])
    op.create_index("governance_entries_key_ix", "governance_entries", ["key"])
    op.create_index("governance_entries_marking_id_ix", "governance_entries", ["marking_id", "dataset_id"])
    op.create_table(
        "governance_listings",
        _id(),
        sa.Column("dataset_id", sa.BigInteger(), nullable=False),
        sa.Column("key", sa.Text().with_variant(sa.Text(collation="C"), "postgresql"), nullable=False),
        sa.Column("title", sa.Text().with_variant(sa.Text(collation="C"), "postgresql"), nullable=False),
        sa.Column("kind", sa.Text()),
        sa.Column("is_published", sa.Boolean(), nullable=False),
        sa.Column("is_removed", sa.Boolean(), nullable=False),
        sa.Column("columns", sa.Integer(), nullable=False),
        sa.Column("waiting", sa.Integer(), nullable=False),
        sa.Column("rows", sa.BigInteger()),
        sa.Column("score", sa.Double()),
        sa.Column("marking_id", sa.BigInteger(), nullable=False),
        sa.Column("words", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["dataset_id"], ["governance_datasets.id"]),
        sa.UniqueConstraint("dataset_id", name="governance_listings_uq"),
    )
    op.create_index("governance_listings_key_ix", "governance_listings", ["key"])
    op.create_index("governance_listings_title_ix", "governance_listings", ["title"])
    op.create_table(
        "governance_overlaps",
        _id(),
        sa.Column("dataset_id", sa.BigInteger(), nullable=False),
        sa.Column("other_id", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["dataset_id"], ["governance_datasets.id"]),
        sa.ForeignKeyConstraint(["other_id"], ["governance_datasets.id"]),
        sa.UniqueConstraint("dataset_id", "other_id", name="governance_overlaps_uq"),
    )
    op.create_table(
        "governance_profiles",
        _id(),
        sa.Column("dataset_id", sa.BigInteger(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("rows", sa.BigInteger(), nullable=False),
        sa.Column("sampled_rows", sa.BigInteger()),
        sa.Column("score", sa.Double()),
        sa.Column("columns", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("rules", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(["dataset_id"], ["governance_datasets.id"]),
    )
    op.create_index("governance_profiles_at_ix", "governance_profiles", ["at"])
    op.create_index("governance_profiles_dataset_id_ix", "governance_profiles", ["dataset_id"])
    op.create_table(
        "governance_states",
        _id(),
        sa.Column("dataset_id", sa.BigInteger(), nullable=False),
        sa.Column("accepted", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("latest", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(["dataset_id"], ["governance_datasets.id"]),
        sa.UniqueConstraint("dataset_id", name="governance_states_uq"),
    )
    op.create_table(
        "governance_tags",
        _id(),
        sa.Column("dataset_id", sa.BigInteger(), nullable=False),
        sa.Column("column", sa.Text(), nullable=False),
        sa.Column("classification", sa.Text(), nullable=False),
        sa.Column("data_class", sa.Text(), nullable=False),
        sa.Column("term", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("confidence", sa.Double()),
        sa.Column("attributes", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("propagates", sa.Boolean(), nullable=False),
        sa.Column("overrules", sa.JSON(none_as_null=True)),
        sa.Column("changed_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["dataset_id"], ["governance_datasets.id"]),
        sa.UniqueConstraint("dataset_id", "column", "classification", "data_class", "term", name="governance_tags_uq"),
    )
    op.create_index("governance_tags_status_ix", "governance_tags", ["status", "confidence"])
    op.create_table(
        "governance_value_statistics",
        _id(),
        sa.Column("dataset_id", sa.BigInteger(), nullable=False),
        sa.Column("column", sa.Text(), nullable=False),
        sa.Column("policy", sa.Text(), nullable=False),
        sa.Column("figures", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(["dataset_id"], ["governance_datasets.id"]),
    )
    op.create_index("governance_value_statistics_dataset_id_ix", "governance_value_statistics", ["dataset_id"])
    op.create_index("governance_value_statistics_policy_ix", "governance_value_statistics", ["policy"])
    op.create_table(
        "governance_inherited",
        _id(),
        sa.Column("dataset_id", sa.BigInteger(), nullable=False),
        sa.Column("column", sa.Text(), nullable=False),
        sa.Column("tag_id", sa.BigInteger(), nullable=False),
        sa.Column("mask", sa.Text()),
        sa.Column("assumed", sa.Boolean(), nullable=False),
        sa.Column("path", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("from_id", sa.BigInteger(), nullable=False),
        sa.Column("from_column", sa.Text(), nullable=False),
        sa.Column("ended_at", sa.DateTime()),
        sa.Column("ended_by", sa.Text()),
        sa.ForeignKeyConstraint(["dataset_id"], ["governance_datasets.id"]),
        sa.ForeignKeyConstraint(["from_id"], ["governance_datasets.id"]),
        sa.ForeignKeyConstraint(["tag_id"], ["governance_tags.id"]),
    )
    op.create_index("governance_inherited_dataset_id_ix", "governance_inherited", ["dataset_id"])
    op.create_index("governance_inherited_from_id_ix", "governance_inherited", ["from_id"])
    op.create_index("governance_inherited_tag_id_ix", "governance_inherited", ["tag_id"])
    for statement in _APPEND_ONLY[op.get_bind().dialect.name]:
        op.execute(statement)
