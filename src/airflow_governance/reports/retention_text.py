"""What is due, for a terminal and for a task's log."""

from collections.abc import Mapping, Sequence

from airflow_governance.model.retention import Due
from airflow_governance.reports.terminal import Report, counted, plain, table


def retention_table(datasets: Sequence[Due], pruned: Mapping[str, int]) -> Report:
    if datasets:
        rows = [(each.dataset, _limit(each), _state(each), _reasons(each)) for each in datasets]
        yield table(["Dataset", "Kept", "Due", "Why"], rows)
    else:
        yield plain("No dataset has a retention period or an expiry date.", "bold")
    if any(pruned.values()):
        yield plain(f"Pruned from the catalog's history: {', '.join(f'{n:,} {kind}' for kind, n in pruned.items())}.")


def _limit(due: Due) -> str:
    days, last_day = due.retention.days, due.retention.expires_on
    return ", ".join(filter(None, [counted(days, "day") if days else "", f"until {last_day}" if last_day else ""]))


def _state(due: Due) -> str:
    if due.ages is None:
        return f"{'All of it' if due.has_expired else 'Not known'}. {due.problem}"
    ages = due.ages
    undated = f"; {ages.undated:,} without a date, kept" if ages.undated else ""
    state = f"{ages.due:,} of {counted(ages.total, ages.unit)}{', deleted' if due.is_deleted else ''}{undated}"
    return f"{state}. {due.problem}" if due.problem else state


def _reasons(due: Due) -> str:
    return "; ".join(each.reason for each in due.retention.limits)
