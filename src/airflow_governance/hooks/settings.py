"""Airflow's configuration."""

import os
import re
import sys
from configparser import ConfigParser
from pathlib import Path

from airflow_governance.model.errors import UsageError

USUAL_CATALOG_CONN_ID = "governance_catalog"


def setting(name: str, section: str = "governance") -> str | None:
    if "airflow" in sys.modules:
        from airflow.sdk.configuration import conf

        return (conf.get(section, name, fallback="") or "").strip() or None
    # Importing Airflow takes longer than most commands do, so they look in the two places where it would.
    file = ConfigParser(strict=False)
    file.optionxform = str  # type: ignore[assignment, method-assign]
    file.read(_expanded(os.environ.get("AIRFLOW_CONFIG", str(_home() / "airflow.cfg"))), encoding="utf-8")
    value = os.environ.get(f"AIRFLOW__{section}__{name}".upper(), file.get(section, name, fallback=""))
    return _expanded(value).strip() or None


def policy_of_the_server() -> Path | None:
    """Outside a task there is no DAG's bundle, so a relative path starts at the DAGs folder."""
    name = setting("policy")
    return Path(setting("dags_folder", "core") or _home() / "dags") / Path(name).expanduser() if name else None


def embedded_file(name: str, option: str) -> Path:
    """The default place of the catalog or the keys, which serves only where all tasks run on one machine."""
    if executor := remote_executor():
        raise UsageError(
            f"{executor} spreads tasks over machines, and each would have its own {name}. "
            f"Set [governance] {option} to a connection that all of them share."
        )
    return default_file(name)


def remote_executor() -> str | None:
    # A worker's own configuration need not name the executor, and a Kubernetes pod's usually names LocalExecutor.
    signs = {
        "CeleryExecutor": "celery.apps.worker" in sys.modules,
        "KubernetesExecutor": os.environ.get("AIRFLOW_IS_K8S_EXECUTOR_POD"),
        "An executor of containers": os.environ.get("AIRFLOW_IS_EXECUTOR_CONTAINER"),
    }
    # The option can list several executors, each with a team and an alias.
    named = [each.strip() for each in re.split("[,;]", setting("executor", section="core") or "")]
    executors = [*named, *(executor for executor, sign in signs.items() if sign)]
    return next((each for each in executors if each and not each.endswith("LocalExecutor")), None)


def default_file(name: str) -> Path:
    return _home() / "governance" / name


def scratch_folder() -> Path:
    """For unmasked rows that don't fit in memory. The system's temporary folder is shared with other programs."""
    return default_file("scratch")


def _home() -> Path:
    return Path(_expanded(os.environ.get("AIRFLOW_HOME", "~/airflow"))).absolute()


def _expanded(value: str) -> str:
    return os.path.expanduser(os.path.expandvars(value))
