"""Faults of detection that users of other tools reported."""

from airflow_governance import Table
from airflow_governance.jobs.discover import Selection, discover_database
from airflow_governance.model.tags import Status


def statuses(site, source, column):
    return {tag.label.short: tag.status for tag in site.hook.tags(source)[column]}


def test_timestamps_that_pass_luhn_are_not_cards(site):
    for name in ("created_ms", "c1"):
        assert site.profile(site.write(f"{name}.csv", f"{name}\n1760000000008\n1760000001238\n")) == {}


def test_a_name_does_not_overrule_the_type_and_the_values(site, database):
    database.run("create table users (email_opt_in int); insert into users values (0), (1), (1)")
    site.profile(Table("users", "db"))
    assert site.tagged(Table("users", "db")) == {}


def test_the_first_verdict_is_revisited_and_copies_keep_theirs(site):
    source = site.write("a.csv", "id,contact\n1,kim@example.org\n2,lee@example.org\n")
    site.mask(source, "copy.csv")
    site.write("a.csv", "id,contact\n1,(212) 555-0134\n2,(415) 555-0199\n")
    assert site.profile(source) == {"contact": "phone"}
    assert statuses(site, source, "contact") == {"phone": Status.SUGGESTED, "email": Status.RETIRED}
    history = [entry["action"] for entry in site.hook.audit(source) if "email (PII)" in str(entry)]
    assert sorted(history) == ["retired", "suggested"]
    assert "email" in site.tagged("copy.csv")["contact"]


def test_with_no_rows_the_names_are_still_read(site, database):
    database.run("create table people (ssn text, email text)")
    assert site.profile(Table("people", "db")) == {"ssn": "ssn", "email": "email"}
    for (tag,) in site.hook.tags(Table("people", "db")).values():
        assert tag.status is Status.SUGGESTED
        assert "no values seen" in tag.reason


def test_decisions_stand_after_discovering_and_scanning_again(site, database):
    database.run("create table items (notes text, sku text); insert into items values ('fine', '312-58-7741')")
    items = Table("items", "db")
    site.profile(items)
    site.hook.tag(items, "notes", "PII")
    site.hook.untag(items, "sku", "ssn")
    discover_database(site.hook.workspace(), "db", None, Selection())
    site.profile(items)
    assert statuses(site, items, "notes") == {"PII": Status.CONFIRMED}
    assert statuses(site, items, "sku") == {"ssn": Status.REJECTED}
