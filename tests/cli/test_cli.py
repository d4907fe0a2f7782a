import json
import os
import pty
import subprocess

import pytest

from airflow_governance.masks.keys import Keyring
from tests.support.samples import PEOPLE, PEOPLE_MASKS
from tests.support.site import PROGRAMS, Site


def test_profile_answers_in_the_order_given(site, governance):
    site.sqlite().run("create table t (email text)")
    first, second = governance("profile", "db:main.t", site.write("a.csv", PEOPLE), "--json")
    assert (first["rows"], second["rows"], second["dataset"]) == (0, 3, str(site.folder / "a.csv"))
    assert {column["name"] for column in second["columns"] if column["sensitive"]} == PEOPLE_MASKS.keys()
    assert first["columns"][0].items() >= {"name": "email", "data_class": "email", "sensitive": True}.items()


def test_tag_untag_and_mask(site, governance):
    site.write("a.csv", PEOPLE)
    assert "confirmed" in governance("tag", "a.csv", "plan", "PII", "--reason", "health plan")
    assert governance("untag", "a.csv", "zip", "PII", "--json")["tags"][0]["status"] == "rejected"
    assert "Nothing was written" in governance("mask", "a.csv", "b.csv", "--dry-run")
    shown = governance("mask", "a.csv", "b.csv")
    assert "health plan" in shown
    assert "Wrote 3 rows" in shown
    assert (site.folder / "b.csv").read_text().endswith("1990-01-01,60614,####,7.0\n")


def test_discover_a_database_and_a_folder(site, governance):
    site.sqlite().run("create table t (x text); create table u (x text)")
    site.write("in/a.csv", PEOPLE)
    assert [each["source"] for each in governance("discover", "db:main", "--exclude", "u", "--json")["datasets"]] == [
        {"name": "main.t", "conn_id": "db"}
    ]
    assert "Found 1 dataset, with 1 change" in governance("discover", "in")


def test_a_failure_is_one_message_and_status_2(governance):
    assert governance("profile", "nope.csv", status=2).count("\n") == 1
    assert "no Airflow connection 'crm'" in governance("mask", "crm:t", "b.csv", "--json", status=2)["error"]


def test_names_stay_text_in_a_terminal(site, governance):
    site.write("a.csv", "id,[bold]x[/],\x1b[2Jy\n1,2,3\n")
    shown = governance("profile", "a.csv", "--header", "--encoding", "utf-8")
    assert "[bold]x[/]" in shown
    assert "\x1b" not in shown


def test_key_generate_prints_a_connection(governance):
    connection = governance("key", "generate", "--json")
    assert connection["conn_type"] == "governance_keys"
    assert Keyring.parse(connection["password"], "the output").masters.keys() == {1}


@pytest.mark.slow
def test_the_program_needs_no_airflow_database_and_prints_only_json(tmp_path, monkeypatch):
    site = Site(tmp_path, monkeypatch)
    site.setenv("AIRFLOW__LOGGING__LOGGING_LEVEL", "DEBUG")
    assert json.loads(site.run("governance", "init", "--json").stdout)["new_key"]
    assert (
        json.loads(site.run("governance", "mask", site.write("a.csv", PEOPLE), "b.parquet", "--json").stdout)["rows"]
        == 3
    )
    assert (
        "no Airflow connection"
        in json.loads(site.run("governance", "profile", "x:y", "--json", status=2).stdout)["error"]
    )
    assert "required" in json.loads(site.run("governance", "mask", "--json", status=2).stdout)["error"]


@pytest.mark.slow
def test_both_programs_see_connections_in_airflows_database(site, airflow):
    database = site.sqlite("unused")
    database.run("create table t (email text)")
    site.run("airflow", "connections", "add", "stored", "--conn-type", "sqlite", "--conn-host", database.path)
    for program in (["governance"], ["airflow", "governance"]):
        assert json.loads(site.run(*program, "profile", "stored:t", "--json").stdout)[0]["columns"][0]["sensitive"]
    site.run("airflow", "governance", "profile", "stored:nope", status=2)


@pytest.mark.slow
def test_a_terminal_gets_a_progress_bar(site):
    screen, terminal = pty.openpty()
    command = [PROGRAMS / "governance", "mask", site.write("a.csv", PEOPLE), "b.csv"]
    subprocess.run(
        command, stderr=terminal, stdout=subprocess.DEVNULL, check=True, env=site.environment | {"TERM": "xterm"}
    )
    assert b"Masking a" in os.read(screen, 2**16)
    os.close(screen)
    os.close(terminal)


def test_a_command_leaves_pandas_unloaded_but_within_reach(site):
    program = (
        "import sys; from airflow_governance.cli.main import main; "
        "assert main() == 0 and 'pandas' not in sys.modules; "
        "import pandas, pyarrow; assert pyarrow.array([7]).to_pandas().sum() == 7"
    )
    site.run("python", "-c", program, "mask", site.write("a.csv", PEOPLE), "b.parquet")
