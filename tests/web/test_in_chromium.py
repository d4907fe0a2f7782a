"""Stewards and readers in Airflow's own UI, with DAGs on a real scheduler."""

import re

import httpx
import pytest
from playwright.sync_api import expect

from tests.support import crm
from tests.support.airflow import VERSION

pytestmark = pytest.mark.slow

ONBOARDING = """
    from airflow.sdk import DAG
    from airflow_governance.operators import *

    with DAG("onboarding"):
        found = DiscoverOperator(task_id="discover", conn_id="db")
        profiles = ProfileOperator.partial(task_id="profile").expand(source=found.output)
        review = ReviewOperator(task_id="review", source=found.output)
        again = ReviewOperator(task_id="again")
        publish = PublishToCatalogOperator(task_id="publish", source=found.output)
        profiles >> review >> again >> publish >> RetentionOperator(task_id="retention")
"""
WAREHOUSE = """
    from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
    from airflow.sdk import DAG
    from airflow_governance import Table
    from airflow_governance.operators import MaskOperator

    with DAG("warehouse"):
        load = SQLExecuteQueryOperator(task_id="load", conn_id="db", sql="create table logs as select * from raw_logs")
        view = SQLExecuteQueryOperator(
            task_id="make_view", conn_id="db", sql="create view mart_errors as select line as message from logs"
        )
        load >> view >> MaskOperator(task_id="mask", source=Table("logs", "db"), target="data/logs.csv")
"""


def row(frame, text):
    return frame.get_by_role("row").filter(has_text=text)


def search(frame, text):
    frame.get_by_role("link", name="Search", exact=True).click()
    frame.get_by_role("searchbox").fill(text)
    with frame.expect_navigation():
        frame.get_by_role("button", name="Search").click()


def test_discover_review_publish_and_preview_as_another_user(portal, log_in):
    site, airflow = portal.site, portal.airflow
    site.policy("""
        access: {stewards: [ana]}
        audiences: {business: {members: [vic]}}
        datasets: {clients: {owners: [olga], retention: {days: 30}}}
        terms: {Personal Data: {classification: PII}}
        data_classes: {email: {terms: [Personal Data]}}
        policies:
          privacy: {rules: [{when: {term: Personal Data, audience: business}, mask: {replace: {value: XXXX}}}]}
    """)
    rows = ", ".join(
        f"('{crm.EMAIL.format(n)}', '(415) 555-01{n:02}', '{crm.SSN.format(n)}', '10.1.2.{n}', 'gold')"
        for n in range(1, 31)
    )
    portal.database.run(
        f"create table clients (email, phone, ssn, ip_address, plan); insert into clients values {rows}"
    )
    airflow.add_dag(ONBOARDING)
    with airflow.scheduling(triggerer=VERSION < (3, 3), has_a_server=True):
        airflow.trigger("onboarding")
        reader, readers = log_in("vic")
        page, frame = log_in("ana")
        airflow.wait_for(lambda: airflow.states().get("review") in ("awaiting_input", "deferred"), "the review", 240)
        readers.goto(f"{portal.home}/")
        expect(readers.get_by_text("Nothing is published for you yet")).to_be_visible()

        frame.get_by_role("link", name="Review", exact=True).click()
        expect(frame.get_by_text("4 findings")).to_be_visible()
        frame.get_by_label("Select email").check()
        frame.get_by_label("Comment").fill("seen in the source")
        frame.get_by_role("button", name="Confirm").first.click()
        expect(frame.get_by_text("3 findings")).to_be_visible()
        frame.get_by_label("Select ssn").check()
        frame.get_by_label("Change to").fill("national_id")
        frame.get_by_role("button", name="Change").click()
        expect(frame.get_by_text("2 findings")).to_be_visible()

        ((run_id,),) = airflow.query("select run_id from dag_run where dag_id = 'onboarding'")
        page.goto(f"{portal.server.address}/dags/onboarding/runs/{run_id}/tasks/review/required_actions")
        expect(page.get_by_role("cell", name="ip_address (PII)")).to_be_visible()
        ((options,),) = airflow.query("select options from hitl_detail")
        (wrong,) = re.findall(r"Reject #\d+: ip_address[^\"]*", options)
        answer = httpx.patch(
            f"{portal.server.address}/api/v2/dags/onboarding/dagRuns/{run_id}/taskInstances/review/-1/hitlDetails",
            json={"chosen_options": [wrong], "params_input": {"comment": "our own servers"}},
            headers={"Authorization": f"Bearer {portal.server.token('ana')}"},
            timeout=60,
        )
        assert answer.status_code == 200, answer.text
        airflow.wait_for(
            lambda: airflow.states()["retention"] in ("success", "failed", "upstream_failed"), "the run", 240
        )
    assert airflow.states()["retention"] == "success", airflow.task_logs()[-3000:]
    assert airflow.xcom("review") == [{"confirmed": 1, "rejected": 1, "reviewer": "ana"}]
    assert airflow.xcom("again") == [{"confirmed": 0, "rejected": 0, "reviewer": None}]
    assert [each["days"] for each in airflow.xcom("retention")[0]["datasets"]] == [30]
    assert site.tagged(crm.table("clients")) == {"email": {"email"}, "phone": {"phone"}, "ssn": {"national_id"}}
    reasons = {each["detail"].get("reason") for each in site.hook.audit() if each["actor"] == "ana"}
    assert {"confirmed by ana: seen in the source", "rejected by ana: our own servers"} <= reasons

    page.goto(f"{portal.server.address}/dags/onboarding/runs/{run_id}/tasks/profile/mapped/0/plugin/governance-task")
    expect(row(page.frame_locator("iframe"), "phone (PII)")).to_be_visible()

    search(readers, "Personal Data")
    readers.get_by_role("link", name="clients").click()
    readers.get_by_role("link", name="Preview").click()
    first = readers.locator("output tbody tr").first
    expect(first).to_have_text(re.compile(r"XXXXgh1_\w+gh1_\w+10\.1\.2\.1gold"))
    assert readers.get_by_role("button", name="Show clear values").count() == 0
    assert "lovelace" not in reader.content() + readers.content()

    _, owners = log_in("olga")
    owners.goto(readers.url)
    expect(owners.locator("output tbody tr").first).to_contain_text("gh1_")
    owners.get_by_role("button", name="Show clear values").click()
    expect(owners.get_by_role("alert")).to_contain_text("Say why")
    owners.get_by_label("Reason").fill("a complaint")
    owners.get_by_role("button", name="Show clear values").click()
    expect(owners.locator("output tbody tr").first).to_contain_text(crm.EMAIL.format(1))
    entry = site.hook.audit()[0]
    assert (entry["actor"], entry["action"], entry["detail"]["reason"]) == (
        "olga",
        "saw clear values",
        "asked for by olga: a complaint",
    )


def test_follow_lineage_tag_a_table_and_find_its_view(portal, log_in):
    portal.database.run("create table raw_logs (line text, level text); insert into raw_logs values ('E1', 'error')")
    portal.airflow.add_dag(WAREHOUSE, "warehouse.py")
    portal.airflow.test("warehouse")
    page, frame = log_in("ana", color_scheme="dark")
    expect(frame.locator("html")).to_have_attribute("data-theme", "dark")

    search(frame, "mart_errors")
    frame.get_by_role("link", name="mart_errors").click()
    frame.get_by_role("link", name="Lineage").click()
    expect(frame.locator(".card .title")).to_have_text(["mart_errors", "logs", "raw_logs"])
    frame.get_by_label("Open the columns of logs").click()
    expect(frame.locator(".card .row")).to_have_count(2)
    frame.locator(".card .title").get_by_text("logs", exact=True).click()
    expect(frame.locator("h1")).to_contain_text(re.compile("^logs"))
    frame.get_by_role("link", name="Columns", exact=True).click()
    frame.get_by_label("Tag the whole dataset").click()
    frame.get_by_label("Classification, term or data class").fill("PIE")
    frame.get_by_role("dialog").get_by_role("button", name="Tag").click()
    expect(frame.get_by_role("alert")).to_contain_text("Did you mean 'PII'")
    frame.get_by_label("Classification, term or data class").fill("PII")
    frame.get_by_role("dialog").get_by_role("button", name="Tag").click()
    expect(frame.get_by_role("status")).to_contain_text("Tagged")

    search(frame, "column where isa PII and not masked and dataset.name like 'mart*' orderby name limit 20")
    expect(frame.locator("tbody tr")).to_have_text([re.compile(r"message\s+mart_errors")])
    with page.expect_download() as export:
        frame.get_by_role("link", name="Export CSV").click()
    assert "mart_errors,message" in export.value.path().read_text()
    frame.get_by_role("link", name="mart_errors").click()
    expect(row(frame, "message")).to_contain_text(re.compile(r"PII\s+from logs\.line"))

    frame.get_by_role("button", name="Publish").click()
    expect(frame.get_by_role("button", name="Unpublish")).to_be_visible()
    frame.get_by_label("Follow message").click()
    row(frame, "mart_errors.message").get_by_role("button", name="Block").click()
    frame.get_by_role("dialog").get_by_role("button", name="Block").click()
    expect(row(frame, "mart_errors.message")).to_contain_text("blocked: all")
    assert portal.site.tagged(crm.table("mart_errors")) == {}

    frame.locator(".task a").filter(has_text="load").click()
    page.wait_for_url(re.compile("/dags/warehouse/runs/.*/tasks/load"))
    page.goto(page.url.replace("/tasks/load", "/tasks/mask/plugin/governance-task"))
    expect(page.frame_locator("iframe").get_by_role("heading", name="Masked copies")).to_be_visible()
    page.goto(page.url.replace("/tasks/mask/plugin/governance-task", "/plugin/governance-run"))
    expect(page.frame_locator("iframe").get_by_role("link", name="logs.csv").first).to_be_visible()


def test_failed_rows_are_fetched_and_masked_on_request(portal, log_in):
    crm.fill(portal.site, portal.database)
    portal.site.hook.register_contract(portal.site.write("data/people.yaml", crm.contract()))
    portal.site.hook.test_contract("people")
    portal.site.hook.publish(crm.table("people"))
    _, frame = log_in("vic")
    frame.get_by_role("link", name="Contract of people").click()
    frame.get_by_role("link", name="people", exact=True).first.click()
    frame.get_by_role("button", name="Fetch failed rows").click()
    expect(frame.locator("output tbody tr")).to_have_count(14)
    assert "lovelace" not in frame.content()
    assert len(portal.site.hook.contract_results("people")) == 1
