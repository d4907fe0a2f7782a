"""An installation in a temporary folder, with short ways to do what users do."""

import csv
import json
import os
import sqlite3
import subprocess
import sys
import textwrap
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pyarrow.parquet as pq

from airflow_governance.hooks.installation import Installation
from airflow_governance.model.sources import as_source

PROGRAMS = Path(sys.executable).parent


@dataclass(frozen=True)
class SqliteDatabase:
    path: Path
    schema = "main"

    def run(self, sql, parameters=None):
        with closing(sqlite3.connect(self.path, isolation_level=None)) as connection:
            if parameters is None and not sql.lstrip().lower().startswith("select"):
                return connection.executescript(sql)
            return connection.execute(sql.replace("%s", "?"), parameters or ()).fetchall()


class Site:
    def __init__(self, folder, monkeypatch):
        # Airflow is first imported with the home that all tests share.
        import airflow  # noqa: F401

        self.folder, self.home, self.setenv = folder.resolve(), folder.resolve() / "home", monkeypatch.setenv
        self.policy_file = None
        self.setenv("AIRFLOW_HOME", str(self.home))
        self.setenv("_AIRFLOW_PROCESS_CONTEXT", "client")
        monkeypatch.chdir(folder)

    def init(self):
        Installation().catalog.migrate()
        Installation().init_keys()
        return self

    @property
    def hook(self):
        from airflow_governance.hooks import CatalogHook

        return CatalogHook(policy=self.policy_file, actor="steward")

    def connect(self, conn_id, database):
        self.setenv(f"AIRFLOW_CONN_{conn_id.upper()}", database.url.replace("postgresql:", "postgres:"))
        return database

    def sqlite(self, conn_id="db", path=None):
        path = path or self.write(f"{conn_id}.sqlite", "")
        self.setenv(f"AIRFLOW_CONN_{conn_id.upper()}", json.dumps({"conn_type": "sqlite", "host": str(path)}))
        return SqliteDatabase(path)

    def keep_catalog_in(self, postgres):
        self.setenv("AIRFLOW_CONN_CATALOG", postgres.url.replace("postgresql:", "governance-catalog:"))
        self.setenv("AIRFLOW__GOVERNANCE__CATALOG_CONN_ID", "catalog")

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def policy(self, text):
        self.policy_file = self.write("policy.yaml", textwrap.dedent(text).lstrip("\n") or "policies:")

    def rules(self, *rules, head=""):
        self.policy(head + "\npolicies:\n  test:\n    rules:\n" + "".join(f"      - {rule}\n" for rule in rules))

    def profile(self, source, **options):
        """The data class of each sensitive column."""
        from airflow_governance.jobs.profile import profile

        self.result = profile(self.hook.workspace(), as_source(source), **options)
        return self.result.to_xcom()["sensitive"]

    @property
    def columns(self):
        """The JSON of each column of the last profile."""
        return {
            each["name"]: each for each in json.loads(json.dumps(self.result.to_json(), allow_nan=False))["columns"]
        }

    def mask(self, source, target="out/copy.parquet", **options):
        """The copy, as lists of values by column."""
        from airflow_governance.jobs.mask import mask

        self.result = mask(self.hook.workspace(), as_source(source), as_source(target), **options)
        return read_columns(Path(self.result.target_uri))

    def masks(self, source, **options):
        """The mask of each column that is not kept."""
        self.mask(source, **options)
        return self.result.to_xcom()["masked"]

    def tagged(self, source):
        """The labels that protect each column, for those that have any."""
        labels = {
            column: {tag.label.short for tag in tags if tag.status.protects}
            for column, tags in self.hook.tags(source).items()
        }
        return {column: names for column, names in labels.items() if names}

    def run(self, program, *arguments, status=0, **options):
        command = [PROGRAMS / program, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, env=self.environment, timeout=400, **options)
        assert status is None or done.returncode == status, done.stdout[-6000:] + done.stderr[-3000:]
        return done

    @property
    def environment(self):
        inherited = {name: value for name, value in os.environ.items() if name != "_AIRFLOW_PROCESS_CONTEXT"}
        return inherited | {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"}


def read_columns(path):
    if path.suffix == ".parquet" and path.exists():
        return pq.read_table(path, partitioning=None).to_pydict()
    if path.suffix != ".csv" or not path.exists():
        return None
    with path.open(newline="", encoding="utf-8") as file:
        names, *rows = csv.reader(file)
    return {name: [row[index] for row in rows] for index, name in enumerate(names)}
