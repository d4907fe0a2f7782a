import pytest
from airflow.sdk import DAG
from airflow.sdk.exceptions import AirflowFailException

from airflow_governance.model.errors import GovernanceError
from airflow_governance.operators import DataRuleOperator
from tests.support.tasks import Calling, run, task


@pytest.fixture
def rule_task(site):
    source = site.write("a.csv", "dept,amount\nOPS,1\nOPS,5\nIT,1\n")
    return lambda **arguments: task(DataRuleOperator, "pay", **{"rule": "amount > 2", "source": source} | arguments)


def test_a_failed_rule_fails_the_task_with_no_retry_and_still_has_its_assertion(rule_task):
    operator = rule_task()
    with pytest.raises(AirflowFailException, match="Failed: pay"):
        run(operator)
    (dataset,) = operator.get_openlineage_facets_on_complete(None).inputs
    (assertion,) = dataset.inputFacets["dataQualityAssertions"].assertions
    assert (assertion.success, assertion.column, assertion.expected, assertion.actual) == (
        False,
        "amount",
        "amount > ?",
        "2",
    )


@pytest.mark.parametrize("lenience", [{"tolerance": 2}, {"tolerance": "66.7%"}, {"severity": "warning"}])
def test_what_is_tolerated_gives_its_counts(rule_task, lenience):
    result = run(rule_task(**lenience))
    assert (result["status"], result["rows"], result["met"], result["not_met"]) == ("passed", 3, 1, 2)


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ({"tolerance": 1}, "failed"),
        ({"tolerance": "66.6%"}, "failed"),
        ({"tolerance": 0.7}, "a share such as"),
        ({"severity": "warn"}, "severity"),
        ({"rule": "amount >", "severity": "info"}, "column 9"),
        ({"rule": "amount > {{ params.absent.zqx }}"}, "can't be rendered: UndefinedError.$"),
    ],
)
def test_what_is_not(rule_task, arguments, problem):
    with pytest.raises(AirflowFailException, match=problem):
        run(rule_task(**arguments))


def test_no_rows_can_be_retried(site, rule_task):
    empty = site.write("empty.csv", "dept,amount\n")
    with pytest.raises(GovernanceError, match="no rows"):
        run(rule_task(source=empty, severity="warning"))
    assert run(rule_task(source=empty, allow_empty=True))["rows"] == 0


def test_the_rule_and_its_values_take_templates_and_outputs(rule_task):
    rule = "IF dept = '{{ 'OP' ~ 'S' }}' THEN amount > low"
    assert run(rule_task(rule=rule, values={"low": "{{ 1 + 1 }}"}, tolerance=1))["met"] == 2
    bound = task(Calling, "bound", dag := DAG("dag"), function=int)
    assert rule_task(dag=dag, rule=rule, values={"low": bound.output}).upstream_task_ids == {"bound"}
