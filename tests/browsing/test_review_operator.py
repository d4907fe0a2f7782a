"""The answers that the form can get. tests/web has the operator on a real scheduler."""

from types import SimpleNamespace

import pytest
from airflow.providers.standard.operators.hitl import HITLOperator
from airflow.sdk.exceptions import AirflowFailException

from airflow_governance.model.errors import GovernanceError
from airflow_governance.model.lineage import now
from airflow_governance.operators import ReviewOperator
from airflow_governance.operators.review import CONFIRM, STOP
from tests.support import crm, tasks


@pytest.fixture
def asked(site, monkeypatch):
    """Asks, and gives the operator with a function that answers a new one, as a resumed task is."""
    monkeypatch.setattr(HITLOperator, "execute", lambda self, context: None)
    site.profile(site.write("a.csv", f"![x](y)|email\n{crm.EMAIL.format(1)}\n"))

    def ask(policy="", **arguments):
        site.policy(policy)
        pushed = {}
        task = SimpleNamespace(map_index=-1, xcom_push=pushed.__setitem__, xcom_pull=lambda _, key, **more: pushed[key])
        first, second = (tasks.task(ReviewOperator, policy=site.policy_file, **arguments) for _ in range(2))
        with first.working() as workspace:
            first.run_job(workspace, {"ti": task})

        def answer(user, *options):
            event = {"chosen_options": options, "params_input": {"comment": "Seen"}, "responded_at": now()}
            user = {"id": user, "name": user} if isinstance(user, str) else user
            return second.execute_complete({"ti": task}, event | {"responded_by_user": user})

        return first, answer

    return ask


def waiting(site):
    return [each["dataset_title"] for each in site.hook.search("column where waiting")]


def test_with_no_named_stewards_the_form_only_confirms_and_only_what_waited(site, asked):
    operator, answer = asked()
    assert operator.options == [CONFIRM, STOP]
    assert r"`![x](y)\|email`" in operator.body
    with pytest.raises(ValueError, match="not in"):
        answer("uma", "Reject #1: email")
    site.profile(site.write("later.csv", f"email\n{crm.EMAIL.format(1)}\n"))
    assert answer("uma", CONFIRM) == {"confirmed": 1, "rejected": 0, "reviewer": "uma"}
    assert waiting(site) == ["later.csv"]


def test_an_assigned_user_can_answer_under_a_full_name(site, asked):
    user = {"id": "7", "name": "Ana Lima"}
    with pytest.raises(GovernanceError, match="assigned_users"):
        asked("access: {stewards: ana}")[1](user, CONFIRM)
    operator, answer = asked("access: {stewards: ana}", assigned_users=[user], params={"day": 1})
    assert (operator.params["day"], [*operator.serialized_params]) == (1, ["comment"])
    assert answer(user, CONFIRM) == {"confirmed": 1, "rejected": 0, "reviewer": "Ana Lima (id 7)"}


def test_a_source_that_turns_out_to_be_none_is_not_the_whole_catalog(site):
    operator = tasks.task(ReviewOperator, source="{{ none }}")
    operator.source = None
    with pytest.raises(AirflowFailException, match="None"):
        operator.execute({})


@pytest.mark.parametrize(
    ("user", "stops", "error", "cause"),
    [
        ("uma", False, GovernanceError, "not a steward"),
        (None, False, GovernanceError, "Nobody"),
        ("ana", True, AirflowFailException, "stopped"),
    ],
)
def test_nothing_is_decided(site, asked, user, stops, error, cause):
    operator, answer = asked("access: {stewards: ana}")
    with pytest.raises(error, match=cause):
        answer(user, operator.options[1], *[STOP] * stops)
    assert waiting(site) == ["a.csv"]
