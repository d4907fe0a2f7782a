"""The stack in docker/compose.yaml, with processes on loopback in place of its containers.

Each service gets the command and the environment that Compose would give it, and an AIRFLOW_HOME of its own.
"""

import json
import os
import re
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
import yaml

from tests.support.airflow import EXAMPLES, is_listening, wait_for
from tests.support.postgres import PostgresDatabase, free_port
from tests.support.site import PROGRAMS

DOCKER = EXAMPLES.parent / "docker"
_HURRIED = {
    "CORE__DAGS_ARE_PAUSED_AT_CREATION": False,
    "SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT": 20,
    "SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT_DETECTION_INTERVAL": 2,
    "WORKERS__MIN_HEARTBEAT_INTERVAL": 1,
    "CELERY__WORKER_CONCURRENCY": 1,
    "CELERY__SYNC_PARALLELISM": 1,
    "CELERY__OPERATION_TIMEOUT": 30,
    "DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL": 3600,
}


def services(folder, *options):
    """As Compose reads them, once the passwords are made."""
    subprocess.run([folder / "make-passwords"], check=True, capture_output=True)
    done = subprocess.run(["docker-compose", *options, "config"], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return yaml.safe_load(done.stdout)["services"]


class Stack:
    def __init__(self, folder, postgres, mariadb, s3):
        self.folder, self.data, self.processes = folder, folder / "data", {}
        image = folder / "image"
        shutil.copytree(DOCKER, image / "docker", ignore=shutil.ignore_patterns(".env"))
        self.dags = Path(shutil.copytree(EXAMPLES, image / "dags_examples"))
        self._services, self._api, self._redis = services(image / "docker"), free_port(), free_port()
        for volume in ("secrets", "data"):
            (folder / volume).mkdir()

        password = self._services["postgres"]["environment"]["POSTGRES_PASSWORD"]
        self.admin_password = self._services["init"]["environment"]["ADMIN_PASSWORD"]
        postgres.run("create role airflow superuser login")
        for statement in ["create database airflow", *(DOCKER / "databases.sql").read_text().splitlines()]:
            postgres.run(statement)
        mariadb.run("create user 'airflow'@'localhost' identified by %s", [password])
        mariadb.run("create database warehouse")
        mariadb.run("grant all on warehouse.* to 'airflow'@'localhost'")
        self.database = lambda name: PostgresDatabase(postgres.port, name)

        self._places = {
            "postgres:5432": f"127.0.0.1:{postgres.port}",
            "mariadb:3306": f"127.0.0.1:{mariadb.port}",
            "redis:6379": f"127.0.0.1:{self._redis}",
            "api-server:8080": f"127.0.0.1:{self._api}",
            "http://s3:5000": s3,
            "airflow.utils.net.get_host_ip_address": "socket.gethostname",
            "/opt/governance": str(image),
            "/secrets": str(folder / "secrets"),
            "/data": str(self.data),
        }

    def run(self, *command, service="worker", status=0, **changes):
        """As `docker compose run` would."""
        environment = self._environment(service, f"{service}-run", changes)
        done = subprocess.run(command or self._command(service), env=environment, capture_output=True, text=True)
        assert done.returncode == status, done.stdout[-6000:] + done.stderr[-3000:]
        return done.stdout

    def up(self, workers):
        """:param workers: By name, which is also a queue of its own, the changes to each one's environment."""
        self._start("redis", ["redis-server", "--bind", "127.0.0.1", "--port", str(self._redis), "--save", ""], None)
        quiet = ["--skip-serve-logs"]
        parts = {
            "api-server": ["--host", "127.0.0.1", "--port", str(self._api)],
            "dag-processor": [],
            "scheduler": quiet,
            "triggerer": quiet,
        }
        for service, options in parts.items():
            self._start(service, self._command(service) + options, self._environment(service, service, {}))
        for name, changes in workers.items():
            options = [*quiet, "--without-mingle", "--without-gossip", "--queues", f"default,{name}"]
            self._start(name, self._command("worker") + options, self._environment("worker", name, changes))
        self.wait_for(lambda: is_listening(self._api), "the API server")
        self.api = httpx.Client(base_url=f"http://127.0.0.1:{self._api}", timeout=120)
        login = self.api.post("/auth/token", json={"username": "admin", "password": self.admin_password})
        self.api.headers["Authorization"] = f"Bearer {login.json()['access_token']}"

    def down(self):
        for name in list(self.processes):
            self.kill(name)

    def kill(self, name):
        """With no warning, as when its machine is lost."""
        process = self.processes.pop(name)
        for each in [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                each.kill()
        process.wait()

    def trigger(self, dag_id, **conf):
        self.wait_for(lambda: self.api.get(f"/api/v2/dags/{dag_id}").is_success, f"the DAG {dag_id}")
        self.api.post(f"/api/v2/dags/{dag_id}/dagRuns", json={"logical_date": None, "conf": conf}).raise_for_status()

    def finish(self, dag_id):
        ended = "select state from dag_run where dag_id = %s and state in ('success', 'failed')"
        [(state,)] = self.wait_for(lambda: self.database("airflow").run(ended, [dag_id]), f"the end of {dag_id}")
        assert state == "success", "".join(each[-4000:] for each in self.task_logs(dag_id).values())

    def task_logs(self, dag_id="*"):
        """By worker, task and attempt."""
        return {
            (path.relative_to(self.folder).parts[1], path.parent.name.partition("=")[2], path.stem): path.read_text()
            for path in self.folder.glob(f"homes/*/logs/dag_id={dag_id}/*/*/*.log")
        }

    def wait_for(self, condition, what):
        return wait_for(condition, what, self.folder, 240)

    def _start(self, name, command, environment):
        with (self.folder / f"{name}.out").open("w") as log:
            options = {"stdout": log, "stderr": log, "cwd": self.folder, "start_new_session": True}
            self.processes[name] = subprocess.Popen(command, env=environment, **options)

    def _command(self, service):
        return [self._here(word) for word in self._services[service]["command"]]

    def _environment(self, service, home, changes):
        """A change to None takes the variable out."""
        environment = {name: value for name, value in os.environ.items() if "AIRFLOW" not in name}
        environment |= {name: self._here(value) for name, value in self._services[service]["environment"].items()}
        environment |= {f"AIRFLOW__{name}": json.dumps(value) for name, value in _HURRIED.items()}
        environment |= {"AIRFLOW_HOME": str(self.folder / "homes" / home), "C_FORCE_ROOT": "1"}
        environment |= {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}", **changes}
        return {name: value for name, value in environment.items() if value is not None}

    def _here(self, text):
        return re.sub("|".join(map(re.escape, self._places)), lambda found: self._places[found[0]], text)
