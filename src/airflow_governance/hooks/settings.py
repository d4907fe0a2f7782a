"""Airflow's configuration."""

import os
import re
import sys
from configparser import ConfigParser
from pathlib import Path

from airflow_governance.model.errors import UsageError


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


def embedded_file(name: str, option: str) -> Path:
    """The default place of the catalog or the keys, which serves only where all tasks run on one machine."""
    # The option can list several executors, each with a team and an alias.
    executors = [each.strip() for each in re.split("[,;]", setting("executor", section="core") or "")]
    if remote := [each for each in executors if each and not each.endswith("LocalExecutor")]:
        raise UsageError(
            f"{remote[0]} spreads tasks over machines, and each would have its own {name}. "
            f"Set [governance] {option} to a connection that all of them share."
        )
    return default_file(name)


def default_file(name: str) -> Path:
    return _home() / "governance" / name


def scratch_folder() -> Path:
    """For unmasked rows that don't fit in memory. The system's temporary folder is shared with other programs."""
    return default_file("scratch")


def _home() -> Path:
    return Path(_expanded(os.environ.get("AIRFLOW_HOME", "~/airflow"))).absolute()


def _expanded(value: str) -> str:
    return os.path.expanduser(os.path.expandvars(value))
