"""The `[governance]` section of Airflow's configuration."""

import re
from pathlib import Path

from airflow.configuration import get_airflow_home
from airflow.sdk.configuration import conf

from airflow_governance.model.errors import UsageError


def setting(name: str) -> str | None:
    return (conf.get("governance", name, fallback="") or "").strip() or None


def embedded_file(name: str) -> Path:
    return Path(get_airflow_home(), "governance", name)


def refuse_embedded_if_distributed(what: str, option: str) -> None:
    # The option can list several executors, each with a team and an alias.
    executors = re.split(r"[,;]", conf.get("core", "executor") or "")
    remote = [name.strip() for name in executors if name.strip() and not name.strip().endswith("LocalExecutor")]
    if remote:
        raise UsageError(
            f"{remote[0]} spreads tasks over machines, and each would have {what} of its own. "
            f"Set [governance] {option} to a connection that all of them share."
        )
