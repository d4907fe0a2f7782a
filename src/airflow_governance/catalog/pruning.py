"""Forgetting old runs. The audit trail is never pruned, and nor is anything that protection rests on."""

from datetime import datetime

import sqlalchemy as sa

from airflow_governance.catalog import Session, tables

_profiles, _results, _checked = tables.profiles, tables.check_runs, tables.checked


def prune(session: Session, before: datetime) -> dict[str, int]:
    """The last profile and the last result of each dataset and of each contract stay, however old."""
    last_profiles = sa.select(sa.func.max(_profiles.c.id)).group_by(_profiles.c.dataset_id)
    last_results = sa.union(
        sa.select(sa.func.max(_results.c.id)).group_by(_results.c.contract_id),
        sa.select(sa.func.max(_checked.c.run_id)).group_by(_checked.c.dataset_id),
    )
    deletions = {
        "profiles": _profiles.delete().where(_profiles.c.at < before, _profiles.c.id.not_in(last_profiles)),
        "results": _results.delete().where(_results.c.at < before, _results.c.id.not_in(last_results)),
        "events": tables.runs.delete().where(tables.runs.c.at < before),
    }
    counts = {kind: session.connection.execute(deletion).rowcount for kind, deletion in deletions.items()}
    if any(counts.values()):
        session.history.audit("pruned history", None, None, before=before.date().isoformat(), **counts)
    return counts
