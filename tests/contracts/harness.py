"""Short ways to write a contract and to test it."""

import textwrap
from pathlib import Path

import yaml

from airflow_governance.jobs.contracts import testing
from airflow_governance.model.checks import Reporting
from airflow_governance.model.contract_tests import Selection
from airflow_governance.model.sources import as_source
from airflow_governance.quality.contracts.contract import Contract

HEAD = "apiVersion: v3.1.0\nkind: DataContract\nid: things\nversion: 1.0.0\nstatus: active\n"


def contract(body):
    return HEAD + textwrap.dedent(body).lstrip("\n")


def of_things(schema_object, rest=""):
    """A contract with one object, which is given as YAML or as a mapping."""
    text = schema_object if isinstance(schema_object, str) else yaml.safe_dump(schema_object)
    return HEAD + "schema:\n- name: things\n" + textwrap.indent(textwrap.dedent(text), "  ") + f"\n{rest}"


def run(site, text, source=None, failed_rows=0, **selection):
    selection = Selection(source and as_source(source), **selection)
    written = Contract(text, Path(site.folder / "things.odcs.yaml"))
    return testing.test_contract(site.hook.workspace(), written, selection, Reporting(failed_rows=failed_rows))


def values(result):
    """Each check's value, or its problem if it is an error."""
    return {each.name: each.problem if each.status == "error" else each.value for each in result.checks}


def faults(result):
    """The same, for the checks that did not pass."""
    return {each.name: values(result)[each.name] for each in result.checks if each.status != "passed"}


def named(result, name):
    (check,) = (each for each in result.checks if each.name == name)
    return check


def sql_rules(**queries):
    return {"quality": [{"name": name, "type": "sql", "query": each, "mustBe": 0} for name, each in queries.items()]}
