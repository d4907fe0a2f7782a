"""Capture leans on Airflow's internals, so it is tried for real: a DAG runs in an Airflow home that is thrown away."""

import json
import os
import subprocess
import sys
import tempfile
from importlib import metadata, resources
from pathlib import Path

from airflow_governance.model.errors import GovernanceError

_MOST_SECONDS, _SHOWN_LINES = 600, 30


def run_trial() -> str:
    airflow = f"Airflow {metadata.version('apache-airflow')}"
    with tempfile.TemporaryDirectory(prefix="governance-doctor-") as folder:
        home = Path(folder)
        (home / "dags").mkdir()
        (home / "dags" / "trial.py").write_bytes(resources.files(__package__).joinpath("trial_dag.py").read_bytes())
        (home / "trial.db").touch()
        # None of this machine's databases, transports or secrets backends may be reached.
        environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("AIRFLOW", "_AIRFLOW", "OPENLINEAGE"))
        } | {
            "AIRFLOW_HOME": folder,
            "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
            "AIRFLOW__OPENLINEAGE__DISABLED": "True",
            "AIRFLOW_CONN_TRIAL": json.dumps({"conn_type": "sqlite", "host": str(home / "trial.db")}),
        }
        for command in (["db", "migrate"], ["dags", "test", "trial"]):
            done = subprocess.run(
                [sys.executable, "-m", "airflow", *command],
                cwd=home,
                env=environment,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                timeout=_MOST_SECONDS,
            )
            if done.returncode:
                lost = home / "lost.txt"
                why = lost.read_text() if lost.exists() else "\n".join(done.stdout.splitlines()[-_SHOWN_LINES:])
                raise GovernanceError(f"A trial DAG failed under {airflow}. {why}")
    return f"Under {airflow}, a tag followed a column through a SQL operator and through a hook."
