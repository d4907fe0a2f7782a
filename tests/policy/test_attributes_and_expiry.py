import datetime as dt

import pytest

from airflow_governance import Table
from airflow_governance.model.errors import UsageError

TODAY = dt.datetime.now(dt.UTC).date()
PAST, FUTURE = TODAY - dt.timedelta(1), TODAY + dt.timedelta(2)
LICENSED = "classifications: {Licensed: {attributes: {vendor: text, tier: number}}, Feed: {parent: Licensed}}"


@pytest.fixture
def prices(site):
    return site.write("prices.csv", "item,quote,email\na,7,kim@example.org\n")


@pytest.mark.parametrize(
    ("condition", "mask"),
    [
        ("attributes: {vendor: ACME}", "drop"),
        ("attributes: {vendor: [other, acme], tier: 2}", "drop"),
        ("classification: Licensed, attributes: {tier: 2}", "drop"),
        ("attributes: {vendor: acme, tier: 3}", "nullify"),
        ("classification: PII, attributes: {vendor: acme}", "nullify"),
        ("expired: true", "nullify"),
    ],
)
def test_a_rule_can_ask_for_attributes(site, prices, condition, mask):
    tags = "datasets: {prices: {tags: {quote: {Feed: {vendor: acme, tier: 2.0}}}}}"
    site.rules(f"{{when: {{{condition}}}, mask: drop}}", head=f"{LICENSED}\n{tags}")
    assert site.masks(prices)["quote"] == mask


def test_an_expired_tag_goes_on_protecting_and_a_rule_can_deny_it_downstream(site, database):
    database.run("create table prices (quote integer); insert into prices values (7)")
    database.run("create view shown as select quote as figure from prices")
    site.policy(LICENSED)
    site.hook.tag(Table("prices", "db"), "quote", "Feed", attributes={"expires_on": str(PAST)})
    assert site.masks(Table("shown", "db")) == {"figure": "nullify"}
    site.rules("{when: {classification: Licensed, expired: true}, deny: true}", head=LICENSED)
    with pytest.raises(UsageError, match=f"denied.*expired on {PAST}"):
        site.mask(Table("shown", "db"))
    site.hook.tag(Table("prices", "db"), "quote", "Feed", attributes={"expires_on": str(FUTURE)})
    assert site.masks(Table("shown", "db")) == {"figure": "nullify"}


@pytest.mark.parametrize(
    ("rule", "column", "before", "after"),
    [
        ("when: {data_class: email}, mask: keep", "email", None, "hash"),
        ("when: {column: email}, mask: {redact: {keep_last: 4}}", "email", "redact(keep_last=4)", "hash"),
        ("when: {column: quote}, mask: redact", "quote", "redact", "redact"),
    ],
)
def test_an_expired_rule_gives_way_but_never_to_no_mask(site, prices, rule, column, before, after):
    for last_day, mask in ((FUTURE, before), (PAST, after)):
        site.rules(f"{{{rule}, expires_on: {last_day}}}")
        assert site.masks(prices).get(column) == mask


def test_an_expired_rule_no_longer_lists_its_column(site, prices):
    rules = ("{when: {column: email}, mask: hash}", f"{{when: {{column: quote}}, mask: hash, expires_on: {PAST}}}")
    site.rules(*rules, head="audiences: {partners: {unlisted: drop}}")
    assert list(site.mask(prices, audience="partners")) == ["email"]


def test_an_embargo_ends_and_so_does_an_audience(site, prices):
    site.rules(f"{{when: {{dataset: prices}}, deny: true, expires_on: {FUTURE}}}")
    with pytest.raises(UsageError, match="denied"):
        site.mask(prices)
    audiences = f"audiences: {{old: {{expires_on: {PAST}}}, new: {{expires_on: {FUTURE}}}}}"
    site.rules(f"{{when: {{dataset: prices}}, deny: true, expires_on: {PAST}}}", head=audiences)
    assert site.mask(prices, audience="new")["item"] == ["a"]
    with pytest.raises(UsageError, match=f"'old' expired on {PAST}"):
        site.mask(prices, audience="old")
