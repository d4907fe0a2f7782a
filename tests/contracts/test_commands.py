import json

import pytest
from junitparser import JUnitXml

from tests.contracts.harness import of_things

ORDERS = """
    quality:
    - {name: some orders, metric: rowCount, mustBeGreaterThan: 0}
    - {name: theirs, type: custom, engine: soda, implementation: x}
    properties:
    - {name: qty, logicalType: integer, logicalTypeOptions: {minimum: 1}}
"""


@pytest.fixture
def orders(site):
    site.write("things.csv", "id,email,qty\n1,aa@x.org,2\n7,kim@x.org,-1\n")
    return site.write("c.yaml", of_things(ORDERS, "servers: [{server: s, type: local, format: csv, path: things.csv}]"))


def test_validate_gives_every_problem_of_every_file(site, governance, orders):
    assert "c.yaml is valid" in governance("contract", "validate", orders)
    site.write("wrong.yaml", orders.read_text().replace("integer", "int").replace("status", "state"))
    site.write("torn.yaml", "id: [\n")
    answer = governance("contract", "validate", orders, "wrong.yaml", "torn.yaml", "--json", status=1)
    places = {(each["file"], each["line"]) for each in answer["problems"]}
    assert (answer["valid"], places) == (False, {("wrong.yaml", 5), ("wrong.yaml", 13), ("torn.yaml", 2)})
    assert "Cannot read" in governance("contract", "validate", "absent.yaml", status=2)


def test_the_hook_gives_the_same_problems(site):
    assert [each.line for each in site.hook.validate_contract(site.write("torn.yaml", "id: [\n"))] == [2]


def test_the_exit_status_follows_the_verdict(governance, orders):
    def test(*words, status):
        answer = governance("contract", "test", orders, "--json", *words, status=status)
        return answer["status"], {each["name"]: (each["status"], each["value"]) for each in answer["checks"]}

    status, checks = test(status=2)
    assert (status, checks["theirs"], checks["some orders"]) == ("error", ("error", None), ("passed", 2))
    status, checks = test("--exclude", "custom", status=1)
    assert (status, checks["qty.minimum"], "theirs" in checks) == ("failed", ("failed", 1), False)
    assert test("--exclude", "theirs", "--where", "id < 7", status=0)[0] == "passed"
    assert test("--only", "Some Orders", status=0) == ("passed", {"some orders": ("passed", 2)})
    assert test("--only", "rowCount", "--exclude", "unique", status=0)[0] == "passed"


@pytest.mark.parametrize("words", [("--where", ""), ("--server", "x"), ("--only", "x"), ("--failed-rows", "-1")])
def test_json_is_printed_when_nothing_could_run(governance, orders, words):
    answer = governance("contract", "test", orders, "--json", *words, status=2)
    assert (answer["status"], answer["checks"], bool(answer["error"])) == ("error", [], True)


def test_an_empty_source_does_not_fall_back_to_the_server(governance, orders):
    assert "path is empty" in governance("contract", "test", orders, "--only", "rowCount", "--source", "", status=2)


def test_a_person_sees_what_failed_and_no_sensitive_value(site, governance, orders):
    outputs = ("--junit", "out.xml", "--exceptions", "out.csv")
    shown = governance("contract", "test", orders, "--exclude", "theirs", *outputs, status=1)
    for part in ("every value is at least 1", "WHERE", "gh1_", "excluded", "Failed: qty.minimum", "Wrote 1 exception"):
        assert part in shown
    assert JUnitXml.fromfile("out.xml").failures == 1
    assert "@x.org" not in shown + (site.folder / "out.xml").read_text() + (site.folder / "out.csv").read_text()


def test_options_for_files_reach_the_servers_files(site, governance, orders):
    site.write("things.csv", "qty|note\n2|a,b\n3|c,d\n".encode("utf-16-le"))
    how = ("--delimiter", "|", "--encoding", "utf-16-le")
    assert governance("contract", "test", orders, "--exclude", "custom", "--json", *how)["status"] == "passed"


def test_the_program_prints_only_json(site, orders):
    done = site.run("governance", "contract", "test", orders, "--json", status=2)
    assert json.loads(done.stdout)["status"] == "error"
