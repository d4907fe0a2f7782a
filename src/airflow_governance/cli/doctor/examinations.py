"""What is looked at. Each examination says what it found, or raises what is wrong and how to mend it."""

import getpass
import shutil
import socket
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from airflow_governance.cli.doctor.trial import run_trial
from airflow_governance.hooks.installation import Installation
from airflow_governance.hooks.settings import policy_of_the_server, scratch_folder
from airflow_governance.model.errors import GovernanceError, UsageError, quotes_no_data
from airflow_governance.policy import load_policy


@dataclass(frozen=True)
class Diagnosis:
    name: str
    passed: bool
    detail: str


def examine(policy: str | None) -> Iterator[Diagnosis]:
    # Tasks read the configuration through Airflow, which knows more places for it than commands do.
    import airflow  # noqa: F401

    examinations: dict[str, Callable[[], str]] = {
        "catalog": _catalog,
        "keys": _keys,
        "policy": partial(_policy, Path(policy).expanduser() if policy else policy_of_the_server()),
        "scratch": _scratch,
        "plugin": _plugin,
        "capture": run_trial,
    }
    for name, examination in examinations.items():
        try:
            yield Diagnosis(name, True, quotes_no_data(examination)())
        except GovernanceError as error:
            yield Diagnosis(name, False, str(error))


def _catalog() -> str:
    catalog = Installation().catalog
    with catalog.writing(getpass.getuser()) as session:
        session.history.audit("set-up checked", machine=socket.gethostname())
    return f"{catalog.where} is up to date, and can be written."


def _keys() -> str:
    installation = Installation()
    versions = ", ".join(f"{version} ({mark})" for version, mark in installation.keys().fingerprints().items())
    return f"In {installation.where_keys_are}, with their fingerprints: {versions}."


def _policy(path: Path | None) -> str:
    if path is None:
        return "The built-in policy applies alone."
    return " ".join([f"{path} is valid.", *load_policy(path).notes()])


def _scratch() -> str:
    folder = scratch_folder()
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise UsageError(f"Cannot write in {folder}: {error.strerror}.") from None
    return f"{folder} has {shutil.disk_usage(folder).free / 1e9:,.1f} GB free."


def _plugin() -> str:
    from airflow.sdk.listener import get_listener_manager

    from airflow_governance.capture import listener

    if not get_listener_manager().pm.is_registered(listener):
        raise UsageError("Airflow doesn't load the plugin, so no lineage is recorded. `airflow plugins` may say why.")
    if listener.is_switched_off():
        raise UsageError("[governance] capture is off, so a tag doesn't follow a column through other tasks.")
    patterns = listener.patterns()
    return "Airflow loads it" + ("." if patterns == ["*"] else f", for these DAGs: {', '.join(patterns)}.")
