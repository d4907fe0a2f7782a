import json

import pytest

pytestmark = pytest.mark.slow


def test_airflow_lists_the_provider_its_config_and_its_connection_types(site, airflow):
    providers = json.loads(site.run("airflow", "providers", "list", "--output", "json").stdout)
    assert "airflow-provider-governance" in [each["package_name"] for each in providers]
    hooks = json.loads(site.run("airflow", "providers", "hooks", "--output", "json").stdout)
    assert {"governance_catalog", "governance_keys"} <= {each["connection_type"] for each in hooks if each["class"]}
    assert "keys_conn_id" in site.run("airflow", "config", "list", "--section", "governance").stdout


def test_importing_the_operators_loads_no_engine(site):
    script = """
import sys
from airflow.providers.standard.operators.hitl import HITLOperator
before = set(sys.modules)
from airflow_governance.operators import *
print(*(set(sys.modules) - before))
"""
    loaded = site.run("python", "-c", script).stdout.split()
    assert "airflow_governance.operators.mask" in loaded
    allowed = ("airflow_governance.model", "airflow_governance.operators", "airflow.sdk", "difflib")
    assert [name for name in loaded if name != "airflow_governance" and not name.startswith(allowed)] == []
