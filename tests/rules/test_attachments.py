import json

import pytest

from airflow_governance import Query
from airflow_governance.model.errors import GovernanceError, UsageError
from tests.rules.counting import ENGINES

PAY = "IF dept = 'OPS' THEN amount > 36000"
STAFF = {"dept": ["OPS", "IT"] * 10, "amount": [35_999, 35_998, *range(36_001, 36_019)], "grade": [1, 2] * 10}


def rule_findings(site):
    return {(each.name, each.column): each.value for each in site.result.dataset.findings if "rule:" in each.name}


@pytest.mark.parametrize("store", ENGINES, indirect=True)
def test_an_attached_rule_runs_with_each_profile_and_counts_in_the_score(site, store):
    site.profile(source := store.put(STAFF))
    assert site.result.dataset.score == 1
    site.hook.publish_rule("pay", PAY)
    assert site.hook.attach_rule("pay", source).not_met == 1

    site.profile(source)
    assert rule_findings(site) == {("rule:pay", "dept"): 1, ("rule:pay", "amount"): 1}
    assert site.result.dataset.score == pytest.approx(1 - 2 / 60)

    # A cell counts once, and the attachment outlives the table.
    site.hook.attach_rule("in_range", source, bind={"value": "amount"}, values={"low": 36_000, "high": 10**6})
    site.hook.attach_rule("no_duplicates", source, bind={"value": "amount"})
    site.profile(store.put(STAFF | {"dept": ["OPS"] * 20}))
    not_met = {name: counts["not_met"] for name, counts in site.result.to_xcom()["rules"].items()}
    assert not_met == {"in_range:amount": 2, "no_duplicates:amount": 0, "pay": 2}
    assert site.result.dataset.columns[1].quality.score == pytest.approx(0.9)

    assert site.hook.detach_rule("in_range", source) == ["in_range:amount"]
    site.hook.publish_rule("PAY", "amount > 0")
    site.profile(source)
    assert rule_findings(site) == {}


@pytest.mark.parametrize("store", ENGINES, indirect=True)
def test_a_profile_counts_as_a_test_does(site, store):
    source = store.put({"price": ["7.0", "7.50", "8"], "paid": ["True", "false", "true"], "n": [1, 2, 3]})
    rules = ["price matches_format '9.99'", "len(price) = 3", "paid starts_with 'T'", "tostring(n / 2) = '0.5'"]
    for number, rule in enumerate(rules):
        site.hook.publish_rule(f"rule_{number}", rule)
        assert site.hook.attach_rule(f"rule_{number}", source).met == 1
    site.profile(source)
    assert [each.met for each in site.result.dataset.rules] == [1] * len(rules)


@pytest.mark.files
def test_one_that_can_no_longer_run_fails_the_profile_and_spares_the_others(site):
    source, known = site.write("a.csv", "a,b\n1,2\n"), site.write("known.csv", "k\n1\n")
    site.hook.attach_rule("positive", source, bind={"value": "a"})
    site.hook.attach_rule("positive", source, bind={"value": "b"})
    site.hook.attach_rule("in_column", source, bind={"value": "a"}, references={"reference": ("known.csv", "k")})
    known.unlink()
    site.profile(site.write("a.csv", "a,c\n-1,2\n"))
    assert rule_findings(site) == {("rule:positive:a", "a"): 1}
    assert ["no column 'b'" in each for each in site.result.failures] == [True, False]
    assert "known.csv does not exist" in site.result.failures[1]


def test_a_rule_on_one_day_holds_for_the_next_and_for_a_query(site):
    site.hook.attach_rule("positive", site.write("in/2024-01-01.csv", "value,n\n1,1\n"))
    site.profile(site.write("in/2024-01-02.csv", "value,n\n-1,1\n"))
    assert rule_findings(site) == {("rule:positive", "value"): 1}
    site.sqlite().run("create table a (x int); insert into a values (1), (2)")
    site.hook.attach_rule("positive", query := Query("select a.x - b.x as value from a, a b", "db"))
    site.profile(query)
    assert rule_findings(site) == {("rule:positive", "value"): 3}


def test_definitions(any_site):
    hook, source = any_site.hook, any_site.write("a.csv", "dept,amount\nOPS,1\n")
    hook.publish_rule("Pay", PAY, "The least that is paid")
    (own,) = (each for each in hook.rules() if not each["built_in"])
    assert (own["rule"], own["variables"]) == ("IF dept = ? THEN amount > ?", ["dept", "amount"])
    with pytest.raises(GovernanceError, match="no column"):
        hook.attach_rule("pay", source, bind={"amount": "absent"})
    hook.attach_rule("pay", source, name="floor", values={"dept": "OPS"})
    assert hook.attached_rules(source) == [
        {"name": "floor", "rule": "Pay", "bind": {}, "values": ["dept"], "references": []}
    ]
    with pytest.raises(UsageError, match="Detach it first"):
        hook.delete_rule("pay")
    hook.detach_rule("FLOOR", source)
    hook.delete_rule("pay")
    for refused, problem in {
        lambda: hook.test_rule("pay", source): "no rule 'pay'",
        lambda: hook.detach_rule("pay", source): "No rule of this name",
        lambda: hook.delete_rule("email"): "built in",
        lambda: hook.publish_rule("EMAIL", PAY): "built-in",
        lambda: hook.publish_rule("two words", PAY): "one word",
        lambda: hook.publish_rule("pay", "IF a = 1"): "column 9",
        lambda: hook.attach_rule(PAY, source): "Publish",
    }.items():
        with pytest.raises(UsageError, match=problem):
            refused()


def test_the_catalog_keeps_no_identifier_of_a_rule(site):
    source, email = site.write("a.csv", "value,n\nx,1\n"), "zqxsecret@example.org"
    site.sqlite().run("create table t (x text)")
    by_owner = site.write(f"known/email={email}/a.csv", "x,n\n1,1\n")
    for refused in (
        lambda: site.hook.publish_rule("r", f"value <> '{email}'"),
        lambda: site.hook.publish_rule("r", f'value <> "{email}"'),
        lambda: site.hook.publish_rule("r", f"value matches_regex '^(x|{email})$'"),
        lambda: site.hook.publish_rule("r", "value exists", f"for {email}"),
        lambda: site.hook.attach_rule("in_list", source, values={"allowed": ["x", email]}),
        lambda: site.hook.attach_rule("in_column", source, references={"reference": (by_owner, "x")}),
        lambda: site.hook.attach_rule(
            "in_column", source, references={"reference": (Query("select x from t where x = ?", "db", [email]), "x")}
        ),
    ):
        with pytest.raises(UsageError, match="must not keep"):
            refused()
    site.hook.publish_rule("r", r"value matches_regex '\w+@example\.org' OR value matches_format '999-99-9999'")
    assert site.hook.test_rule(f"value = '{email}'", source).not_met == 1
    assert [path for path in site.home.rglob("catalog*") if b"zqxsecret" in path.read_bytes()] == []


def test_results_repeat_no_literal_of_a_published_rule(site):
    source = site.write("a.csv", "dept,amount\nIT,1\n")
    site.hook.publish_rule("pay", "dept = 'zqxsecret' AND amount > low")
    site.hook.attach_rule("pay", source, values={"low": 98765})
    site.profile(source)
    shown = json.dumps([site.result.to_json(), site.hook.rules(), site.hook.attached_rules(source)])
    assert "rule:pay" in shown
    assert "zqxsecret" not in shown
    assert "98765" not in shown
