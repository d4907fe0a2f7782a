import atexit
import json
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from airflow_governance.cli.main import main
from tests.support import mariadb as mariadb_support
from tests.support.airflow import Airflow, migrated_database
from tests.support.postgres import find_programs, running_server
from tests.support.site import Site
from tests.support.spark import OnSpark
from tests.support.stores import STORES, Store

# Airflow reads these once, on import, and the tests must never touch a developer's own Airflow.
for name in [name for name in os.environ if name.startswith(("AIRFLOW", "OPENLINEAGE"))]:
    del os.environ[name]
os.environ["AIRFLOW_HOME"] = tempfile.mkdtemp(prefix="governance-tests-")
os.environ["AIRFLOW__CORE__LOAD_EXAMPLES"] = "False"
os.environ.update(AWS_EC2_METADATA_DISABLED="true", DO_NOT_TRACK="1", DBT_SEND_ANONYMOUS_USAGE_STATS="false")
os.environ["AIRFLOW__COSMOS__ENABLE_TELEMETRY"] = "False"
atexit.register(shutil.rmtree, os.environ["AIRFLOW_HOME"], ignore_errors=True)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")
    parser.addoption("--on-spark", action="store_true", help="run the tests of CSV and Parquet files on Spark instead")


def pytest_configure(config):
    config.addinivalue_line("markers", "files: has no store, but reads only files, so `--on-spark` runs it too")
    config.addinivalue_line("markers", "one_machine: has a store, but is about a job that Spark is not offered for")
    if config.getoption("--on-spark"):
        config.pluginmanager.register(OnSpark())


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome = "failed"
        report.longrepr = f"No test may be skipped: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the public sample data is not in ../shared")
    return folder


@pytest.fixture(scope="session")
def postgres_server():
    programs = find_programs()
    if programs is None:
        pytest.skip("PostgreSQL's server is not installed")
    with running_server(programs) as server:
        yield server


@pytest.fixture
def postgres(postgres_server):
    """A new, empty database."""
    return postgres_server.create_sibling()


@pytest.fixture(scope="session")
def mariadb_server():
    pytest.importorskip("MySQLdb", reason="the mysql extra is not installed")
    program = mariadb_support.find_server()
    if program is None:
        pytest.skip("MariaDB's server is not installed")
    with mariadb_support.running_server(program) as server:
        yield server


@pytest.fixture
def mariadb(mariadb_server):
    """A new, empty database."""
    return mariadb_server.create_sibling()


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A set-up with the default catalog and key."""
    return Site(tmp_path, monkeypatch).init()


@pytest.fixture(params=["sqlite", "postgres"])
def any_site(request, tmp_path, monkeypatch):
    """A set-up with each kind of catalog."""
    site = Site(tmp_path, monkeypatch)
    if request.param == "postgres":
        site.keep_catalog_in(request.getfixturevalue("postgres_server").create_sibling())
    return site.init()


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, site):
    """Each kind of database, empty, behind the connection `db`."""
    return site.sqlite() if request.param == "sqlite" else site.connect("db", request.getfixturevalue("postgres"))


@pytest.fixture
def governance(site, capfd):
    """Runs a command in this process, and gives its JSON or all that it printed."""

    def run(*words, status=0):
        capfd.readouterr()
        assert main(list(map(str, words))) == status
        out, error = capfd.readouterr()
        return json.loads(out) if "--json" in words else out + error

    return run


@pytest.fixture(params=STORES)
def store(request, site):
    """Each kind of file and database."""
    return Store(request.param, site, request)


@pytest.fixture(scope="session")
def airflow_database(tmp_path_factory):
    return migrated_database(tmp_path_factory.mktemp("airflow"))


@pytest.fixture
def airflow(site, airflow_database):
    return Airflow(site, airflow_database)


@pytest.fixture
def tiny_batches(monkeypatch):
    """Batches stay as they are read, so that a few rows can stand for many."""
    monkeypatch.setattr("airflow_governance.datasets.dataset.SMALL_BATCH_BYTES", 0)
