"""Real Airflow for a site: `airflow dags test`, or a scheduler with its API server."""

import json
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import textwrap
import time
from contextlib import ExitStack, closing, contextmanager
from importlib import metadata
from pathlib import Path

from packaging.version import Version

from tests.support.postgres import free_port
from tests.support.site import PROGRAMS

VERSION = Version(metadata.version("apache-airflow")).release
_INDEX = "region_index" if VERSION >= (3, 4) else "map_index"
_XCOMS = "xcom_v2 join task_instance on task_instance.id = task_instance_id" if VERSION >= (3, 4) else "xcom"
EXAMPLES = Path(__file__).resolve().parents[2] / "dags_examples"


def migrated_database(home):
    environment = os.environ | {"AIRFLOW_HOME": str(home)}
    subprocess.run([PROGRAMS / "airflow", "db", "migrate"], env=environment, check=True, capture_output=True)
    return home / "airflow.db"


class Airflow:
    def __init__(self, site, database):
        self.site, self.dags, self.database = site, site.home / "dags", site.home / "airflow.db"
        self._events = site.folder / "events.jsonl"
        self.dags.mkdir(parents=True)
        with closing(sqlite3.connect(database)) as source, closing(sqlite3.connect(self.database)) as copy:
            source.backup(copy)
        transport = {"type": "file", "log_file_path": str(self._events), "append": True}
        site.setenv("AIRFLOW__OPENLINEAGE__TRANSPORT", json.dumps(transport))
        site.setenv("AIRFLOW__OPENLINEAGE__EXECUTION_TIMEOUT", "60")
        site.setenv("AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION", "False")

    def add_examples(self):
        shutil.copytree(EXAMPLES, self.dags, dirs_exist_ok=True)

    def add_dag(self, text, name="dag.py"):
        self.site.write(self.dags / name, textwrap.dedent(text))

    def test(self, dag_id, *arguments, status=0, **conf):
        """Run the DAG, and give all that was logged."""
        done = self.site.run(
            "airflow", "dags", "test", dag_id, *arguments, "--conf", json.dumps(conf, default=str), status=status
        )
        return done.stdout + done.stderr

    def query(self, sql, *parameters):
        with closing(sqlite3.connect(self.database, timeout=60)) as connection:
            return connection.execute(sql, parameters).fetchall()

    def states(self):
        return dict(self.query(f"select task_id || iif({_INDEX} < 0, '', {_INDEX}), state from task_instance"))

    def xcom(self, task_id, key="return_value"):
        rows = self.query(f"select value from {_XCOMS} where task_id = ? and key = ? order by {_INDEX}", task_id, key)
        return [json.loads(value) for (value,) in rows]

    def events(self, job=None, kind=None):
        events = [json.loads(line) for line in self._events.read_text().splitlines()]
        return [each for each in events if job in (None, each["job"]["name"]) and kind in (None, each["eventType"])]

    def task_logs(self):
        return "".join(path.read_text() for path in (self.site.home / "logs").glob("dag_id=*/**/*.log"))

    @contextmanager
    def serving(self, apps):
        """Gives the API server's address."""
        port = free_port()
        for option, value in {
            "API__HOST": "127.0.0.1",
            "API__PORT": port,
            "API__BASE_URL": f"http://127.0.0.1:{port}",
            "API_AUTH__JWT_SECRET": "x" * 64,
            "CORE__PARALLELISM": 2,
            "SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME": 0.2,
        }.items():
            self.site.setenv(f"AIRFLOW__{option}", str(value))
        with self._running("api-server", "--apps", apps):
            self.wait_for(lambda: is_listening(port), "the API server")
            yield f"http://127.0.0.1:{port}"

    @contextmanager
    def scheduling(self, triggerer=False, has_a_server=False):
        self.site.run("airflow", "dags", "reserialize")
        with ExitStack() as stack:
            if not has_a_server:
                stack.enter_context(self.serving("execution"))
            stack.enter_context(self._running("scheduler", "--skip-serve-logs"))
            if triggerer:
                stack.enter_context(self._running("triggerer", "--skip-serve-logs"))
            yield

    def trigger(self, dag_id, **conf):
        self.site.run("airflow", "dags", "trigger", dag_id, "--conf", json.dumps(conf, default=str))

    def finished_runs(self, count, seconds=300):
        def finished():
            states = [
                state for (state,) in self.query("select state from dag_run where state in ('success', 'failed')")
            ]
            return states if len(states) >= count or "failed" in states else None

        return self.wait_for(finished, "the DAG runs", seconds)

    def wait_for(self, condition, what, seconds=120):
        return wait_for(condition, what, self.site.folder, seconds)

    @contextmanager
    def _running(self, *command):
        with (self.site.folder / f"{command[0]}.out").open("w") as log:
            options = {"stdout": log, "stderr": log, "env": self.site.environment, "start_new_session": True}
            process = subprocess.Popen([PROGRAMS / "airflow", *command], **options)
        try:
            yield
        finally:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def wait_for(condition, what, folder_of_logs, seconds):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            logs = "".join(path.read_text()[-3000:] for path in folder_of_logs.glob("*.out"))
            raise AssertionError(f"Gave up waiting for {what}.\n{logs}")
        time.sleep(0.3)
    return result


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
