"""Profiles and contract tests give the results of one machine."""

import json
from unittest.mock import Mock

import pytest

from airflow_governance.hooks import CatalogHook
from airflow_governance.model.errors import UsageError
from airflow_governance.operators import ContractTestOperator, MaskOperator, ProfileOperator
from tests.contracts.harness import faults, of_things, run, sql_rules, values
from tests.spark.people import ROWS, people
from tests.support.stores import Store


def test_a_profile_with_an_attached_rule(site):
    source = Store("csv", site, None).put(people())
    site.hook.publish_rule("cheap", "IF plan = 'free' THEN amount < 100")
    site.hook.attach_rule("cheap", source)

    def profile():
        site.profile(source)
        return site.columns, site.result.to_xcom()["rules"]

    on_spark, here = site.both(profile)
    assert on_spark == here
    assert here[1]["cheap"]["not_met"] > 0


def test_a_contract_with_sql_a_filter_and_failed_rows(site, store):
    columns = people()
    columns["id"][-1], columns["status"][-3] = 7, "ask lee@example.org"
    source = store.put(columns)
    things = sql_rules(
        late="SELECT COUNT(*) FROM {object} WHERE birth_date > DATE '1999-06-01' AND plan IN ('free', 'pro')",
        share="SELECT 100.0 * COUNT(email) / COUNT(*) FROM things t WHERE regexp_matches(t.status, '(?i)^OPEN')",
        most="SELECT MAX(n) FROM (SELECT plan, COUNT(*) AS n FROM things WHERE status LIKE 's%' GROUP BY plan) g",
    )
    things["properties"] = [
        {"name": "id", "logicalType": "integer", "primaryKey": True},
        {
            "name": "email",
            "logicalType": "string",
            "required": True,
            "logicalTypeOptions": {"pattern": r"^\w+\d@(\w+\.)+org$"},
        },
        {"name": "birth_date", "logicalType": "date", "logicalTypeOptions": {"minimum": "1951-01-01"}},
        {"name": "amount", "logicalType": "number", "logicalTypeOptions": {"maximum": 120, "multipleOf": 0.25}},
        {"name": "status", "classification": "public"},
    ]
    things["properties"][0]["relationships"] = [{"to": "things.amount"}]

    def results():
        result = run(site, of_things(things), source, failed_rows=5, where="id <> 100")
        return [(each["name"], each["value"], each["failed_rows"]) for each in result.to_json(True)["checks"]], result

    (on_spark, result), (here, _) = site.both(results)
    assert on_spark == here
    assert (values(result)["id.primaryKey"], result.status) == (1, "failed")
    assert result.datasets[0].report.rows == ROWS - 1


def test_rules_that_spark_could_read_in_another_way_are_errors(site):
    things = sql_rules(
        function="SELECT COUNT(*) FROM things WHERE md5(note) = 'x'",
        cast="SELECT COUNT(*) FROM things WHERE CAST(note AS INT) > 0",
        compared="SELECT COUNT(*) FROM (SELECT lower(note) AS n FROM things) t WHERE n = 5",
        summed="SELECT SUM(note) FROM things",
        within="SELECT COUNT(*) FROM things WHERE (note IN (SELECT note FROM things)) IS NULL",
        java="SELECT java_method('java.lang.Math', 'abs', 0)",
    )
    source = site.write("things.csv", "note\nsecret\n")
    problems = faults(run(site, of_things(things), source))
    assert problems.keys() == {"function", "cast", "compared", "summed", "within", "java"}
    assert {name: each for name, each in problems.items() if "without Spark" not in each} == {}
    assert "text where another type" in faults(run(site, of_things(things), source, where="note > 1"))["summed"]


@pytest.mark.parametrize("end", ["", "Total,900\n"])
def test_what_was_left_out_of_a_file_is_counted_as_on_one_machine(site, end):
    source = site.write("things.csv", "Stock\n\nitem,weight\n,kg\n" + "a long bolt,1\n,\n" * 900 + end)

    def notes():
        site.mask(source, "out/", dry_run=True)
        tested = run(site, of_things("properties: [{name: item}]"), source)
        return site.result.source.dataset.notes, tested.datasets[0].report.notes

    on_spark, here = site.both(notes)
    assert on_spark == here
    assert all(f"Rows of {each}" in " ".join(here[1]) for each in ("units", "empty cells that were left out: 900"))


def test_each_way_in_takes_the_argument(site, spark, governance, monkeypatch):
    from airflow_governance.datasets.spark.cluster import Cluster

    used, key = [], Cluster._key
    monkeypatch.setattr(Cluster, "_key", lambda cluster: used.append(cluster) or key(cluster))
    site.setenv("AIRFLOW_CONN_SPARK", json.dumps({"conn_type": "spark", "host": spark.master}))
    source = site.write("things.csv", "n\n1\n")
    contract = site.write("things.odcs.yaml", of_things("properties: [{name: n, required: true}]"))
    assert governance("contract", "test", contract, "--source", source, "--spark", spark.master, "--json")
    assert CatalogHook().test_contract(contract, source=source, spark=spark.session).status == "passed"
    context = {"ti": Mock(map_index=-1), "run_id": "one"}
    for operator in (
        MaskOperator(task_id="mask", source=source, target="out/", spark="spark"),
        ProfileOperator(task_id="profile", source=source, spark="spark"),
        ContractTestOperator(task_id="test", contract=contract, source=source, spark="spark"),
    ):
        assert operator.execute(context)
    assert len(set(used)) == 5
    assert (spark.session.catalog.listTables(), spark.session.conf.get("spark.sql.variable.substitute")) == ([], "true")
    with pytest.raises(UsageError, match="another master"):
        CatalogHook().test_contract(contract, source=source, spark="local[1]")
