"""What stewards decide about one column, and what that does to others."""

import pytest
import sqlalchemy as sa

from airflow_governance import Table
from airflow_governance.classify.likeness import are_like_names, goes_by
from airflow_governance.model.tags import Status

BADGES = "\nK-4471\nK-9020\nK-1183\n"


def tag_on(site, source, column):
    (tag,) = site.hook.tags(source)[column]
    return tag


@pytest.mark.parametrize(
    "name", ["locker_number", "LockerNumber", "LOCKER NO", "lockernumber", "lkr_nbr", "lock_num_2", "locker-numbers"]
)
def test_a_confirmation_protects_like_columns(site, name):
    site.hook.tag(site.write("a.csv", "locker_number" + BADGES), "locker_number", "PII", reason="one for each guard")
    assert site.masks(site.write("b.csv", f"{name}\nK-7001\nK-7002\n")) == {name: "redact"}
    tag = tag_on(site, "b.csv", name)
    assert tag.status is Status.SUGGESTED
    assert tag.reason == f"like {site.folder}/a.csv.locker_number, which was tagged by steward: one for each guard"


@pytest.mark.parametrize(
    "values", ["true\nfalse", "12\n7", "left wing\nbasement", "2024-01-05\n2024-02-06", "77-AB-1\n78-CD-2"]
)
def test_values_of_another_form_are_not_alike(site, values):
    site.hook.tag(site.write("a.csv", "locker" + BADGES), "locker", "PII")
    assert site.masks(site.write("b.csv", "id,locker\n" + "".join(f"1,{each}\n" for each in values.split("\n")))) == {}


@pytest.mark.parametrize("name", ["c1", "value", "column_3", "id", "name", "x", "Field 2"])
def test_a_meaningless_name_teaches_nothing(site, name):
    for file in ("a.csv", "b.csv"):
        site.write(file, f"amount,{name}\n1,K-4471\n2,K-9020\n")
    site.hook.tag("a.csv", name, "PII")
    assert site.masks("b.csv") == {}


def test_with_no_values_to_compare_the_name_decides(any_site):
    database = any_site.sqlite()
    database.run("create table a (locker text); create table b (locker int); insert into b values (7)")
    any_site.hook.tag(Table("a", "db"), "locker", "Health")
    assert any_site.masks(Table("b", "db")) == {"locker": "nullify"}


def test_a_confirmation_raises_and_a_rejection_only_lowers(any_site):
    site = any_site
    for name in "abcd":
        site.write(f"{name}.csv", "id,city\n1,Lyon\n2,Porto\n3,#9\n4,#8\n")
    site.profile("a.csv")
    plain = tag_on(site, "a.csv", "city").confidence

    site.hook.untag("b.csv", "city", "city", reason="these are shops")
    assert site.masks("a.csv") == {"city": "redact"}
    lowered = tag_on(site, "a.csv", "city")
    assert lowered.confidence < plain
    assert "b.csv.city, which is like it, that was rejected by steward: these are shops" in lowered.reason

    site.hook.tag("b.csv", "city", "city")
    site.profile("a.csv")
    assert plain < tag_on(site, "a.csv", "city").confidence < 1


def test_taking_a_decision_back_lifts_nothing_elsewhere(site):
    site.hook.tag(site.write("a.csv", "locker" + BADGES), "locker", "PII")
    site.profile(site.write("b.csv", "locker" + BADGES))
    site.hook.untag("a.csv", "locker", "PII")
    site.profile("b.csv")
    assert site.masks("b.csv") == {"locker": "redact"}
    assert site.masks(site.write("c.csv", "locker" + BADGES)) == {}


def test_a_columns_own_rejection_outweighs_a_lesson(site):
    site.hook.tag(site.write("a.csv", "locker" + BADGES), "locker", "PII")
    site.hook.untag(site.write("b.csv", "locker" + BADGES), "locker", "PII")
    site.profile("b.csv")
    assert site.masks("b.csv") == {}


def test_a_copy_inherits_and_learns_nothing_of_its_own(site):
    site.hook.tag(site.write("a.csv", "locker" + BADGES), "locker", "PII")
    site.rules("{when: {dataset: a.csv, column: locker}, mask: keep}")
    site.mask("a.csv", "b.csv")
    site.profile("b.csv")
    site.hook.untag("a.csv", "locker", "PII")
    assert site.tagged("b.csv") == {}


def test_lineage_to_the_decided_table_outweighs_a_like_name(site):
    database = site.sqlite()
    database.run("""
        create table a (locker text, shelf text); insert into a values ('K-4471', 'S-1001');
        create table b (peg text); insert into b values ('K-9020');
        create view own as select shelf as locker from a;
        create view mixed as select shelf as locker from a union all select peg from b;
    """)
    site.hook.tag(Table("a", "db"), "locker", "PII")
    assert site.masks(Table("own", "db")) == {}
    assert site.masks(Table("mixed", "db")) == {"locker": "redact"}


def test_a_lesson_never_ends_the_search_for_strays(site):
    site.rules("{when: {term: Demographics}, mask: keep}")
    site.hook.tag(site.write("a.csv", "id,cohort\n1,early\n"), "cohort", "Demographics")
    source = site.write("b.csv", "id,cohort\n" + "1,late\n" * 200 + "2,kim@example.org\n")
    assert site.mask(source)["cohort"][-2:] == ["late", "<EMAIL>"]


def test_tags_of_the_policy_file_and_those_that_must_not_travel_teach_nothing(site):
    site.policy("datasets: {a.csv: {tags: {locker: PII}}}")
    site.profile(site.write("a.csv", "locker" + BADGES))
    site.hook.tag(site.write("b.csv", "locker" + BADGES), "locker", "PII", propagate=False)
    assert site.masks(site.write("c.csv", "locker" + BADGES)) == {}


def test_a_scan_asks_no_more_of_a_larger_catalog(site):
    def statements(source):
        seen = []

        def note(*arguments):
            seen.append(arguments[2])

        sa.event.listen(sa.Engine, "before_cursor_execute", note)
        site.profile(site.write(source, "locker" + BADGES))
        sa.event.remove(sa.Engine, "before_cursor_execute", note)
        return len(seen)

    site.hook.tag(site.write("a.csv", "locker" + BADGES), "locker", "PII")
    few = statements("b.csv")
    for letter in "cdefghij":
        site.hook.tag(site.write(f"{letter}.csv", "locker" + BADGES), "locker", "PII")
    assert statements("z.csv") <= few


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("acct_mgr", "AccountManager", True),
        ("cust_number", "customer_no", True),
        ("hire_dt", "date_of_hire", True),
        ("clv", "customer_lifetime_value", True),
        ("custlifetimeval", "customer_lifetime_value", True),
        ("card", "car", False),
        ("locker", "locker_size", False),
        ("start_date", "state_date", False),
        ("rate", "route", False),
    ],
)
def test_like_names(one, other, expected):
    assert are_like_names(one, other) is are_like_names(other, one) is expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("cust_lifetime_value", True),
        ("customerLifetimeValue", True),
        ("net_customer_lifetime_value_usd", True),
        ("customer_lifetime_value_updated_at", False),
        ("customer_value", False),
        ("value", False),
        ("7", False),
    ],
)
def test_a_name_that_stands_for_a_term(name, expected):
    assert goes_by(name, "Customer Lifetime Value") is expected


def test_terms_are_suggested_from_names(site):
    site.policy("""
        terms:
          Customer Lifetime Value: {names: [ltv], classification: Financial}
          Churn Risk: {}
    """)
    source = site.write("a.csv", "cust_lifetime_value,LTV,churnRisk,location\n10,20,3,aisle\n")
    assert site.masks(source) == {"cust_lifetime_value": "nullify", "LTV": "nullify"}
    assert site.tagged(source)["churnRisk"] == {"Churn Risk"}
    site.hook.untag(source, "churnRisk", "Churn Risk")
    site.profile(source)
    assert site.tagged(source).keys() == {"cust_lifetime_value", "LTV"}
