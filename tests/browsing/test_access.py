"""What a reader sees, and what they don't. tests/web has the same through the server."""

import re

import pytest

from airflow_governance import File
from airflow_governance.catalog.browsing.findings import Scope
from airflow_governance.jobs import review
from airflow_governance.jobs.browsing import activity, contracts, datasets, glossary, lineage, overview, rows
from airflow_governance.model.errors import ForbiddenError, UnknownDatasetError, UsageError
from airflow_governance.model.paging import Window
from airflow_governance.model.tasks import TaskRun
from tests.support import crm
from tests.support.tasks import run_sql


@pytest.fixture
def shop(site):
    site.database = site.sqlite()
    crm.fill(site, site.database)
    site.hook.publish(*map(crm.table, ("people", "payroll", "mart_pay")), "data/copy.parquet")
    site.ids = crm.ids(site)
    return site


def reader(site, name="vic", **rights):
    return crm.viewer(site, name, is_steward=False, **rights)


def sees(site, name):
    with reader(site, name).looking() as sight:
        seen = sight.seen_among(site.ids.values())
    return {title for title, dataset_id in site.ids.items() if dataset_id in seen}


def test_a_reader_has_to_be_on_every_list_that_matches(shop):
    shop.policy("""
        access: {groups: {hr: [hal, hana], staff: [hal, vic]}}
        datasets:
          "main.*": {readers: staff}
          payroll: {readers: hr, owners: olga}
          "*.parquet": {readers: "*"}
    """)
    assert sees(shop, "hal") == set(shop.ids)
    assert sees(shop, "vic") == {"people", "mart_pay", "copy.parquet"}
    assert sees(shop, "olga") == {"payroll", "copy.parquet"}
    assert sees(shop, "hana") == sees(shop, "staff") == sees(shop, "Vic") == {"copy.parquet"}


def test_a_dataset_that_is_added_later_is_hidden_too(shop):
    shop.policy("datasets: {'secret*': {readers: olga}}")
    viewer = reader(shop)
    assert overview.overview(viewer)["datasets"] == 4
    shop.profile(shop.write("secret.csv", "x\n1\n"))
    shop.hook.publish("secret.csv")
    assert overview.overview(viewer)["datasets"] == 4
    with pytest.raises(UnknownDatasetError):
        viewer.dataset(crm.ids(shop)["secret.csv"])


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        ("access: {stewards: '*'}", "have to be named"),
        ("datasets: {a: {owners: ['*']}}", "have to be named"),
        ("access: {groups: {a: [b], b: [c]}}", "'b' is a group"),
        ("audiences:\n  a: {members: [x]}\n  b: {members: [x]}", "line 3: 'x' belongs to the audience 'a'"),
        ("datasets: {a: {readers: []}}", "is empty"),
        ("datasets: {a: {retention: {days: 0}}}", "days"),
    ],
)
def test_mistakes_in_the_policy(site, policy, cause):
    site.policy(policy)
    with pytest.raises(UsageError, match=cause):
        site.hook.workspace()


def test_nothing_names_a_hidden_dataset(shop):
    shop.database.run(
        "create table desks (locker_number text, payroll_id references payroll); insert into desks values ('K-1', 1)"
    )
    shop.database.run("alter table payroll add locker_number text default 'K-2'")
    shop.hook.tag(crm.table("payroll"), "locker_number", "PII")
    run_sql("create table onward as select c2 from mart_pay")
    shop.profile(crm.table("desks"))
    shop.mask(crm.table("payroll"), "data/out.parquet")
    shop.hook.publish(crm.table("desks"), crm.table("onward"), "data/out.parquet")
    shop.rules(
        "{when: {dataset: payroll, column: ssn}, mask: drop}",
        head="datasets: {payroll: {readers: olga, retention: {days: 3}}}",
    )

    def all_about(viewer):
        answers = [overview.overview(viewer), glossary.policies(viewer)]
        for dataset_id in (each for title, each in crm.ids(shop).items() if title != "payroll"):
            answers += (
                job(viewer, dataset_id, Window()) for job in (datasets.columns, activity.history, activity.masking_runs)
            )
            answers += datasets.dataset(viewer, dataset_id), lineage.graph(viewer, dataset_id, opened=[dataset_id])
            answers.append(lineage.graph(viewer, dataset_id, column="c2"))
        return repr(answers).replace("payroll_id", "")

    assert all_about(crm.viewer(shop)).count("payroll") > 15
    assert "payroll" not in all_about(reader(shop))
    (tag,) = datasets.columns(reader(shop), crm.ids(shop)["onward"], Window()).items[0]["tags"]
    assert (tag["label"], tag["reason"], [hop["dataset"] for hop in tag["path"]]) == ("ssn", "inherited", ["mart_pay"])


def test_lineage_does_not_lead_through_a_hidden_dataset(shop):
    run_sql("create table onward as select c2 from mart_pay")
    shop.hook.publish(crm.table("onward"))
    shop.hook.publish(crm.table("mart_pay"), undo=True)
    graph = lineage.graph(reader(shop), shop.ids["payroll"])
    assert ([each.title for each in graph.datasets], graph.is_cut) == (["payroll"], False)
    assert len(lineage.graph(crm.viewer(shop), shop.ids["payroll"]).datasets) == 3


def test_the_tasks_of_a_dag_that_may_not_be_read_are_not_named(shop):
    with shop.hook.get_conn().writing("dag.join", TaskRun("dag", "run", "join")) as session:
        session.history.audit("profiled", shop.ids["mart_pay"])
    for may, count in ((True, 3), (False, 0)):
        viewer = reader(shop, may_read_dags=may)
        shown = [
            activity.history(viewer, shop.ids["mart_pay"], Window()).items,
            lineage.graph(viewer, shop.ids["mart_pay"]),
        ]
        assert repr(shown).count("dag.join") == count
    with pytest.raises(ForbiddenError):
        activity.run_report(viewer, Window(), "dag", "run")


@pytest.mark.parametrize(
    ("rule", "audience", "shown"),
    [
        ("{when: {audience: partners, data_class: email}, deny: true}", "{members: vic}", None),
        ("{when: {column: id}, mask: nullify}", "{members: '*', expires_on: 2020-01-01}", None),
        ("{when: {audience: partners, data_class: email}, rows: \"plan = 'gold'\"}", "{members: vic}", {"gold"}),
        ("{when: {data_class: email}, mask: nullify}", "{members: vic, unlisted: drop}", {None}),
    ],
)
def test_previews_and_statistics_follow_the_viewers_audience(shop, rule, audience, shown):
    people = shop.ids["people"]
    assert "basic" in repr(datasets.profile(reader(shop), people, Window()))
    shop.rules(rule, head=f"audiences: {{partners: {audience}}}")
    assert "basic" not in repr(datasets.profile(reader(shop), people, Window()))
    if shown:
        assert {row[-1] for row in rows.preview(reader(shop), people).rows} == shown
    else:
        with pytest.raises(ForbiddenError, match="denies you"):
            rows.preview(reader(shop), people)


def test_a_preview_classifies_what_it_shows(shop):
    shop.database.run("update people set plan = '536-22-' || (1000 + id)")
    preview = rows.preview(reader(shop), shop.ids["people"])
    assert (len(preview.rows), preview.masks) == (20, {"email": "hash", "plan": "hash"})


def test_only_an_owner_gets_clear_values(shop):
    shop.policy("datasets: {people: {owners: olga}}")
    assert rows.clear_preview(reader(shop, "olga"), shop.ids["people"], "why").rows[0][1] == crm.EMAIL.format(1)
    for viewer, is_told in ((crm.viewer(shop), True), (reader(shop), False)):
        assert ("olga" in repr(activity.history(viewer, shop.ids["people"], Window()))) is is_told
    for viewer, name in ((crm.viewer(shop), "people"), (reader(shop, "olga"), "mart_pay")):
        with pytest.raises(ForbiddenError):
            rows.clear_preview(viewer, shop.ids[name], "why")


def test_a_folder_with_a_hidden_file_has_no_preview(site):
    for name in ("open", "board"):
        site.write(f"pay/{name}.csv", "grade\n1\n")
    site.profile("pay")
    site.hook.publish("pay")
    site.policy("datasets: {board.csv: {readers: olga}}")
    with pytest.raises(ForbiddenError):
        rows.preview(reader(site), crm.ids(site)["pay"])


def test_the_failed_rows_of_an_attached_rule(shop):
    shop.hook.publish_rule("busy", "visits > 0")
    shop.hook.attach_rule("busy", crm.table("people"))
    shop.profile(crm.table("people"))
    assert [(each["name"], each["not_met"]) for each in activity.attached_rules(reader(shop), shop.ids["people"])] == [
        ("busy", 4)
    ]
    (failed,) = rows.failed_rows_of_rule(reader(shop), shop.ids["people"], "busy", None)
    assert [row[0] for row in failed.rows] == ["9", "18", "27", "36"]
    assert "lovelace" not in repr(failed)


def test_decisions_in_bulk_travel_downstream(filled):
    ana = crm.viewer(filled)
    waiting = {each.column: each.id for each in review.findings(ana, Scope(), Window()).items}
    assert [each.column for each in review.findings(ana, Scope(text="PAYROLL pii"), Window()).items] == ["ssn"]
    with pytest.raises(UsageError, match="change to"):
        review.decide(ana, Scope(), review.Verdict.CHANGE)
    assert review.decide(ana, Scope(ids=[waiting["ssn"]]), review.Verdict.CHANGE, "Financial") == 1
    assert review.decide(ana, Scope(ids=waiting.values()), review.Verdict.REJECT) == 1
    assert filled.tagged(crm.table("mart_pay")) == {"c2": {"Financial"}}
    assert review.decide(ana, Scope(ids=[]), review.Verdict.CONFIRM) == overview.overview(ana)["waiting"] == 0


@pytest.mark.parametrize(
    "policy",
    [
        "datasets: {board.csv: {readers: olga}}",
        "policies: {p: {rules: [{when: {dataset: board.csv}, rows: \"grade = 'low'\"}]}}",
    ],
)
@pytest.mark.parametrize("source", [File("pay"), File("pay/board.csv", dataset="grades")])
def test_statistics_follow_the_rules_of_each_file_beneath(site, policy, source):
    site.write("pay/board.csv", "grade\n" + "highest\n" * 40)
    site.profile(source)
    site.hook.publish(source)
    dataset_id = crm.ids(site)[source.dataset or "pay"]
    assert "highest" in repr(datasets.profile(reader(site), dataset_id, Window()))
    site.policy(policy)
    assert "highest" not in repr(datasets.profile(reader(site), dataset_id, Window()))


@pytest.mark.parametrize(("restricted", "asked"), [("pay", "pay_high"), ("pay_high", "pay")])
def test_a_table_shows_no_rows_of_a_hidden_parent_or_partition(site, postgres, restricted, asked):
    site.connect("db", postgres).run(
        "create table pay (grade integer) partition by range (grade);"
        "create table pay_high partition of pay for values from (5) to (9); insert into pay values (7)"
    )
    site.profile(crm.table(asked))
    site.hook.publish(crm.table(asked))
    site.policy(f"datasets: {{{restricted}: {{readers: olga}}}}")
    assert rows.preview(reader(site, "olga"), crm.ids(site)[asked]).rows == [["7"]]
    with pytest.raises(ForbiddenError):
        rows.preview(reader(site), crm.ids(site)[asked])


TWO_OBJECTS = (
    crm.contract()
    + """      - {name: id, relationships: [{to: payroll.id}]}
    quality:
      - {type: sql, name: top, query: "select max(id) + 7000 from people", mustBe: 0}
      - {type: sql, name: paid, query: "select count(*) + 9000 from payroll", mustBe: 0}
  - name: payroll
    properties: [{name: id, required: true}]
"""
)


def results_for(viewer, dataset_id):
    return repr(activity.check_results(viewer, dataset_id, Window()).items)


def test_a_result_tells_nothing_of_a_hidden_dataset_that_its_checks_read(shop):
    shop.database.run("delete from payroll where id = 1")
    shop.hook.test_contract(shop.write("c.yaml", TWO_OBJECTS), objects=["people"])
    assert "payroll" in results_for(reader(shop), shop.ids["people"])
    shop.hook.publish(crm.table("payroll"), undo=True)
    assert results_for(reader(shop), shop.ids["people"]) == "[]"


def test_a_reader_gets_no_value_that_sql_measured(shop):
    shop.hook.test_contract(shop.write("c.yaml", TWO_OBJECTS), objects=["people"])
    shop.rules("{when: {dataset: people}, rows: 'id < 5'}")
    assert "7040" in results_for(crm.viewer(shop), shop.ids["people"])
    assert not re.search("7040|(?i:select)", results_for(reader(shop), shop.ids["people"]))


def test_nor_the_rows_that_sql_picked(shop):
    rule = (
        "{type: sql, name: paid, mustBe: 0, query: 'select count(*) from people where id in (select id from payroll)'}"
    )
    shop.hook.register_contract(shop.write("c.yaml", f"{crm.contract()}    quality: [{rule}]"))
    shop.hook.test_contract("people")
    for viewer, count in ((crm.viewer(shop), 2), (reader(shop), 1)):
        assert len(rows.failed_rows_of_result(viewer, shop.ids["people"], 1, None)) == count


def test_a_rule_names_no_hidden_reference(shop):
    references = {"known": (crm.table("payroll"), "visits")}
    shop.hook.publish_rule("paid", "visits in_reference_column known")
    shop.hook.attach_rule("paid", crm.table("people"), references=references)
    shop.profile(crm.table("people"))
    shop.hook.test_rule("paid", crm.table("people"), references=references)
    shop.policy("datasets: {payroll: {readers: olga}}")
    viewer, people = reader(shop), shop.ids["people"]
    shown = [results_for(viewer, people), activity.attached_rules(viewer, people), glossary.policies(viewer)]
    assert "payroll" not in repr([*shown, datasets.profile(viewer, people, Window())])
    assert rows.failed_rows_of_rule(reader(shop, "olga"), people, "paid", None)
    with pytest.raises(ForbiddenError, match="may not see"):
        rows.failed_rows_of_rule(viewer, people, "paid", None)


def test_deleting_results_does_not_open_a_contract_to_change(shop):
    text, steward = crm.contract(server=""), crm.viewer(shop)
    contracts.post(steward, text)
    shop.hook.test_contract("people", source=crm.table("people"))
    contracts.delete(steward, ["people"])
    with pytest.raises(ForbiddenError, match="connection 'db'"):
        contracts.post(steward, text)
    assert contracts.post(crm.viewer(shop, connections=["db"]), text).revision == 1


def test_a_posted_object_cannot_lead_out_of_a_tasks_folder(shop):
    with pytest.raises(ForbiddenError, match="object"):
        contracts.post(crm.viewer(shop), crm.contract("../private/pay", server=""))


@pytest.mark.parametrize(("location", "cause"), [(r"/a\0", "null character"), ("s3://[/a.csv", "no valid host")])
def test_a_posted_path_that_is_none_is_refused_with_its_cause(site, location, cause):
    with pytest.raises(UsageError, match=cause):
        contracts.post(crm.viewer(site), crm.contract(server=f'{{server: s, type: custom, path: "{location}"}}'))
