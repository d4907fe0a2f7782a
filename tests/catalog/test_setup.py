import json
import stat

import pytest

from airflow_governance.hooks import CatalogHook, KeysHook
from airflow_governance.hooks.installation import Installation
from airflow_governance.masks.keys import Keyring
from airflow_governance.model.errors import GovernanceError, UsageError
from tests.support.postgres import PostgresDatabase, free_port
from tests.support.samples import PEOPLE
from tests.support.site import Site


def test_work_neither_creates_a_catalog_nor_invents_a_key(tmp_path, monkeypatch):
    site = Site(tmp_path, monkeypatch)
    source = site.write("a.csv", PEOPLE)
    with pytest.raises(UsageError, match="Run `governance init`"):
        site.mask(source)
    assert not site.home.exists()
    Installation().catalog.migrate()
    with pytest.raises(UsageError, match="There is no key"):
        site.mask(source)
    assert not (site.folder / "out").exists()


def test_the_key_file_is_private(site):
    keys = site.home / "governance" / "keys"
    assert stat.S_IMODE(keys.stat().st_mode) == 0o600
    keys.chmod(0o644)
    with pytest.raises(UsageError, match="chmod 600"):
        KeysHook().get_conn()


def test_the_configured_key_is_the_one_used(site):
    source, first, second = site.write("a.csv", PEOPLE), Keyring.generate(), Keyring.generate()
    site.setenv("AIRFLOW__GOVERNANCE__KEYS_CONN_ID", "keys")
    tokens = []
    for keys in (first, second, first):
        site.setenv("AIRFLOW_CONN_KEYS", json.dumps({"conn_type": "governance_keys", "password": keys.serialize()}))
        tokens.append(site.mask(source)["ssn"])
    assert tokens[0] == tokens[2] != tokens[1]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("AIRFLOW__CORE__EXECUTOR", "CeleryExecutor"),
        ("AIRFLOW__CORE__EXECUTOR", "LocalExecutor,k8s:KubernetesExecutor"),
        ("AIRFLOW_IS_K8S_EXECUTOR_POD", "True"),
        ("AIRFLOW_IS_EXECUTOR_CONTAINER", "true"),
    ],
)
def test_embedded_defaults_are_refused_where_tasks_spread(site, name, value):
    site.setenv(name, value)
    with pytest.raises(UsageError, match=r"Set \[governance\] catalog_conn_id"):
        CatalogHook().datasets()
    with pytest.raises(UsageError, match=r"Set \[governance\] keys_conn_id"):
        KeysHook().get_conn()


def test_a_catalog_that_is_down_is_named(site):
    site.keep_catalog_in(PostgresDatabase(free_port(), "catalog"))
    with pytest.raises(GovernanceError, match=r"Cannot reach the catalog at postgres://127\.0\.0\.1"):
        site.profile(site.write("a.csv", PEOPLE))
    assert site.hook.test_connection()[0] is False


@pytest.mark.slow
def test_commands_read_the_configuration_as_airflow_does(site):
    site.write(site.home / "airflow.cfg", "[governance]\npolicy = ~/$TEAM/100%%.yaml\nkeys_conn_id = from_file\n")
    site.setenv("TEAM", "data")
    site.setenv("AIRFLOW__GOVERNANCE__KEYS_CONN_ID", "from_environment")
    script = """
import sys
from airflow_governance.hooks.settings import setting
read = lambda: [setting(name) for name in ("policy", "keys_conn_id", "catalog_conn_id")]
assert read()[1:] == ["from_environment", None] and "airflow" not in sys.modules
without_airflow = read()
import airflow
assert read() == without_airflow
print(without_airflow[0])
"""
    assert site.run("python", "-c", script).stdout.strip().endswith("/data/100%.yaml")
