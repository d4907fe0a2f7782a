"""tests/deployment has the doctor pass a whole deployment."""

import pytest

from tests.support.postgres import PostgresDatabase, free_port


@pytest.fixture
def faults(governance, monkeypatch):
    monkeypatch.setattr("airflow_governance.cli.doctor.examinations.run_trial", lambda: "Not tried.")

    def run(*options, status=2):
        answer = governance("doctor", "--json", *options, status=status)
        assert answer["passed"] == (status == 0)
        return {each["name"]: each["detail"] for each in answer["checks"] if not each["passed"]}

    return run


def test_each_fault_is_named_though_others_come_before_it(site, faults):
    assert faults(status=0) == {}
    site.keep_catalog_in(PostgresDatabase(free_port(), "catalog"))
    (site.home / "governance/keys").chmod(0o644)
    (site.home / "governance/scratch").rmdir()
    site.write(site.home / "governance/scratch", "")
    site.setenv("AIRFLOW__GOVERNANCE__CAPTURE", "no")
    found = faults("--policy", site.write("policy.yaml", "policys: {}\n"))
    causes = {
        "catalog": "Cannot reach",
        "keys": "chmod 600",
        "policy": "line 1",
        "scratch": "Cannot write",
        "plugin": "capture is off",
    }
    assert {name: causes[name] in detail for name, detail in found.items()} == dict.fromkeys(causes, True)


def test_it_says_what_to_set_under_celery(site, faults):
    site.setenv("AIRFLOW__CORE__EXECUTOR", "CeleryExecutor")
    found = faults()
    assert "Set [governance] catalog_conn_id" in found["catalog"]
    assert "Set [governance] keys_conn_id" in found["keys"]


def test_a_catalog_that_can_only_be_read_fails(site, postgres, faults):
    site.keep_catalog_in(postgres)
    site.init()
    postgres.run(f"alter database {postgres.name} set default_transaction_read_only = on")
    assert list(faults()) == ["catalog"]


def test_a_relative_policy_starts_at_the_dags_folder(site, faults):
    site.setenv("AIRFLOW__CORE__DAGS_FOLDER", str(site.write("dags/policy.yaml", "audiences: {a: {}}").parent))
    site.setenv("AIRFLOW__GOVERNANCE__POLICY", "policy.yaml")
    assert faults(status=0) == {}


@pytest.mark.slow
def test_the_trial_fails_where_airflow_no_longer_lets_tasks_be_wrapped(site, governance):
    breakage = "from airflow_governance.capture import listener\nlistener._wrap = lambda *_: None\n"
    site.setenv("PYTHONPATH", str(site.write("broken/airflow_local_settings.py", breakage).parent))
    assert "A tag was lost in a SQL operator" in governance("doctor", status=2)
