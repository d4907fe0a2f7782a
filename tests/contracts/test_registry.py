import pytest

from airflow_governance import Table
from airflow_governance.model.errors import UsageError

CONTRACT = """\
apiVersion: v3.1.0
kind: DataContract
id: orders
name: Orders
version: 1.0.0
status: active
servers: [{server: here, type: local, path: orders.csv, format: csv}]
schema:
  - name: orders
    properties: [{name: id, logicalType: integer, required: true}]
"""


@pytest.fixture
def file(tmp_path):
    (tmp_path / "kept").mkdir()
    (tmp_path / "kept/orders.csv").write_text("id,unit\n1,kg\n2,lb\n")
    (path := tmp_path / "kept/orders.yaml").write_text(CONTRACT)
    return path


def staleness(site):
    return [" ".join(each.stale_because) for each in site.hook.contract_results("orders")]


def test_the_life_of_a_contract(any_site, file):
    hook = any_site.hook
    assert hook.validate_contract(file) == []
    assert [hook.register_contract(file).revision for _ in range(2)] == [1, 1]
    assert hook.test_contract("orders").status == "passed"

    file.write_text(CONTRACT.replace("1.0.0", "2.0.0").replace("name: id", "name: absent"))
    with pytest.raises(UsageError, match="Update that contract"):
        hook.register_contract(file)
    assert [hook.update_contract(file).revision for _ in range(2)] == [2, 2]
    file.unlink()
    assert hook.test_contract("orders").status == "failed"
    assert [(each.id, each.version) for each in hook.contracts()] == [("orders", "2.0.0")]
    assert [each.version for each in hook.contracts("orders")] == ["2.0.0", "1.0.0"]
    assert hook.get_contract("orders", 1).text == CONTRACT
    results = [(each.status, each.is_stale) for each in hook.contract_results("orders")]
    assert results == [("failed", False), ("passed", True)]

    assert (hook.delete_contract_results("orders"), hook.contract_results("orders")) == (2, [])
    hook.test_contract("orders")
    with pytest.raises(UsageError, match="Did you mean 'orders'"):
        hook.delete_contracts("order", "orders")
    with pytest.raises(UsageError, match="No contract is registered as 'other'"):
        hook.delete_contracts("orders", "other")
    assert len(hook.contract_results("orders")) == 1
    hook.delete_contracts("orders")
    assert hook.contracts() == []
    with pytest.raises(UsageError, match="No contract is registered"):
        hook.contract_results("orders")
    actions = {entry["action"] for entry in hook.audit()}
    assert actions >= {"registered contract", "updated contract", "checked", "deleted results", "deleted contract"}


def test_what_is_invalid_or_unknown_is_refused(site, file):
    with pytest.raises(UsageError, match="No contract is registered as 'orders'"):
        site.hook.update_contract(file)
    with pytest.raises(UsageError, match=r"There is no file orders\.yaml, and no contract"):
        site.hook.test_contract("orders.yaml")
    file.write_text(CONTRACT.replace("integer", "whole"))
    assert [each.line for each in site.hook.validate_contract(file)] == [10]
    with pytest.raises(UsageError, match="line 10"):
        site.hook.register_contract(file)
    assert site.hook.contracts() == []


def test_a_rule_that_holds_an_identifier_is_not_kept(site, file):
    text = CONTRACT + """    quality:\n      - {type: sql, query: "SELECT 1 WHERE x LIKE '%s'", mustBe: 0}\n"""
    file.write_text(text % "312-58-7741")
    with pytest.raises(UsageError, match="line 12: this is a personal identifier"):
        site.hook.register_contract(file)
    file.write_text(text % "%@x.org" + "team: [{username: kim@x.org}]")
    assert site.hook.register_contract(file).revision == 1


def test_a_result_is_stale_once_one_value_has_changed(site, store, file):
    source = store.put({"id": [1, 2], "unit": ["kg", "lb"]})
    site.hook.register_contract(file)
    site.hook.test_contract("orders", source=source)
    store.put({"id": [3]}, "others")
    assert staleness(site) == [""]
    store.put({"id": [1, 2], "unit": ["lb", "kg"]})
    site.hook.test_contract("orders", source=source)
    assert staleness(site) == ["", "The data of orders has changed."]


def test_a_comment_makes_no_result_stale_and_a_rule_does(site, file):
    site.hook.register_contract(file)
    site.hook.test_contract(file)
    for text, why in ((f"# Ours\n{CONTRACT}", ""), (CONTRACT.replace("true", "false"), "The contract has changed.")):
        file.write_text(text)
        site.hook.update_contract(file)
        assert staleness(site) == [why]


def test_what_cannot_be_told_is_stale(site, file):
    site.hook.test_contract(file)
    assert "not registered" in staleness(site)[0]
    site.hook.register_contract(file)
    site.hook.test_contract("orders")
    file.with_suffix(".csv").unlink()
    assert "can't be read" in staleness(site)[0]
    site.sqlite().run("create table t (id int, ssn text); insert into t values (1, '312-58-7741')")
    site.hook.test_contract("orders", source=Table("t", "db", where="ssn = '312-58-7741'"))
    assert "can't be told" in staleness(site)[0]
    assert b"312-58-7741" not in (site.home / "governance/catalog.db").read_bytes()


def test_the_commands(site, file, governance):
    assert "revision 1" in governance("contract", "register", file)
    assert governance("contract", "test", "orders", "--json")["status"] == "passed"
    assert governance("contract", "get", "orders") == CONTRACT
    file.write_text(CONTRACT.replace("1.0.0", "1.1.0"))
    assert governance("contract", "update", file, "--json")["revision"] == 2
    assert "1.1.0" in governance("contract", "list")
    assert [each["revision"] for each in governance("contract", "list", "orders", "--json")] == [2, 1]
    assert "are 1 to 2" in governance("contract", "get", "orders", "--revision", 3, status=2)
    assert "The contract has changed." in governance("contract", "results", "orders")
    (result,) = governance("contract", "results", "orders", "--json")
    assert (result["status"], result["stale"], len(result["checks"]) > 1) == ("passed", True, True)
    assert governance("contract", "delete-results", "orders", "--json") == {"deleted": 1}
    governance("contract", "delete", "orders")
    assert governance("contract", "list", "--json") == []
