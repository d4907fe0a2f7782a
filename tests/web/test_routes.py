"""Every route of the app, under a real API server, as nobody, as a viewer and as a steward."""

import re

import pytest

from airflow_governance.model.lineage import Edge, Flow, Write, WriteMode, now
from airflow_governance.model.names import ColumnRef
from airflow_governance.model.tasks import TaskRun
from tests.support import crm

pytestmark = pytest.mark.slow

MARKUP = "<img src=x onerror=alert(1)>\"'</td>{{7*7}}"
FOR_STEWARDS = re.compile(
    r"GET (/api/v1)?/(review|staged|audit|findings)$|GET /api/v1/contracts/\{[^/]*(/revisions)?$"
    r"|(PUT|DELETE) |POST (?!.*/(preview|failed-rows)$)"
)
RUN = {"dag_id": "crm", "run_id": "manual__2027-01-02T00:00:00+00:00"}


def routes():
    """From the app itself, so that a new route can't be forgotten."""
    from airflow_governance.web import api, pages
    from airflow_governance.web.app import create_app

    described = create_app().openapi()["paths"]
    found = [(method.upper(), path) for path, methods in described.items() for method in methods]
    found += [(method, route.path_format) for route in pages.router.routes for method in route.methods]
    return sorted(
        [*found, ("GET", f"{api.PREFIX}/openapi.json")], key=lambda each: (each[0] == "DELETE", -len(each[1]))
    )


@pytest.fixture
def filled(portal):
    site, hook = portal.site, portal.site.hook
    crm.fill(site, portal.database)
    for name in ("people", "payroll"):
        hook.register_contract(site.write(f"data/{name}.yaml", crm.contract(name, name)))
        hook.test_contract(name)
    hook.attach_rule("required", crm.table("payroll"), bind={"value": "visits"})
    hook.publish(crm.table("people"), crm.table("mart_pay"), "data/copy.parquet")
    with hook.get_conn().writing("crm.load", TaskRun(*RUN.values(), "load")) as session:
        for dataset_id in portal.ids().values():
            session.history.audit("profiled", dataset_id, rows=40)
    return portal


def walk(portal, user, dataset="people"):
    """The answer to a well-formed request on each route."""
    ids = portal.ids()
    edge = {"source_id": ids["people"], "source_column": "email", "target_id": ids["mart_pay"], "target_column": "c1"}
    tag = {"column": "visits", "tag": "PII"}
    bodies = {
        "failed-rows": {"result_id": 1},
        "decisions": {"findings": [1], "verdict": "confirm"},
        "tag": tag,
        "untag": {"column": "email", "tag": "PII"},
        "publish": {"datasets": [ids["people"]]},
        "unpublish": {"datasets": [ids["copy.parquet"]]},
        "block": edge,
        "unblock": edge | {"source_id": ids["payroll"], "source_column": "ssn", "target_column": "c2"},
        "lineage": [],
    }
    texts = {
        "contracts": crm.contract("people", "other"),
        "validation": crm.contract(),
        "{contract_id}": crm.contract(),
    }
    for method, route in routes():
        path = route.format(dataset_id=ids[dataset], contract_id=dataset, name="style.css")
        last = route.rpartition("/")[2]
        options = {"params": RUN if last == "run" else {"ids": "payroll"} if method == "DELETE" else {}}
        if method in ("POST", "PUT"):
            options |= {"content": texts[last]} if last in texts else {"json": bodies.get(last, {})}
        yield f"{method} {route}", portal.request(user, method, path, None, **options)


def test_nobody_gets_nothing(filled):
    answers = dict(walk(filled, None))
    assert len(answers) > 55
    assert {route: each.status_code for route, each in answers.items() if each.status_code != 401} == {}
    assert filled.request(None, "GET", "/", None, headers={"Authorization": "Bearer forged"}).status_code == 403


def test_a_viewer_reads_what_is_published_and_changes_nothing(filled):
    before = filled.site.hook.audit()
    for route, answer in walk(filled, "vic"):
        assert answer.status_code == (403 if FOR_STEWARDS.match(route) else 200), (route, answer.text[-500:])
        assert "default-src 'none'" in answer.headers["content-security-policy"]
        assert not re.search(r"payroll|lovelace|536-22", answer.text), route
    added = filled.site.hook.audit()[: -len(before)]
    assert {each["action"] for each in added} <= {"previewed", "fetched failed rows", "profiled"}


@pytest.mark.parametrize("how", ["staged", "for other readers"])
def test_a_hidden_dataset_is_like_one_that_is_not_there(filled, how):
    if how != "staged":
        filled.site.hook.publish(crm.table("payroll"))
        filled.site.policy("datasets: {payroll: {readers: [olga]}}")
        assert filled.get("olga", "/datasets")["total"] == 4
    for route, answer in walk(filled, "vic", "payroll"):
        if "{dataset_id}" in route or "{contract_id}" in route:
            assert answer.status_code == (403 if FOR_STEWARDS.match(route) else 404), route
        else:
            assert "payroll" not in answer.text, route
    for path in ("", "/lineage", "/history", "/profile"):
        assert "payroll" not in filled.request("vic", "GET", f"/datasets/{filled.ids()['mart_pay']}{path}").text
    overview = filled.get("vic", "/overview")
    assert (overview["datasets"], overview["sensitive"]["columns"], overview["contracts"]["tested"]) == (3, 4, 1)


def test_a_steward_can_do_everything_and_sees_no_value(filled):
    filled.site.hook.block(crm.table("payroll"), "ssn", crm.table("mart_pay"), "c2")
    for route, answer in walk(filled, "ana"):
        assert answer.status_code in (200, 201), (route, answer.text[-500:])
        assert not re.search(r"lovelace|536-22", answer.text) or route.endswith(("preview", "failed-rows")), route
    assert {"blocked", "unblocked", "rejected", "unpublished", "deleted contract"} <= {
        each["action"] for each in filled.site.hook.audit() if each["actor"] == "ana"
    }


def test_the_policy_says_who_the_stewards_are(filled):
    assert [filled.get(user, "/me")["steward"] for user in ("ana", "uma", "vic")] == [True, False, False]
    filled.site.policy("access: {groups: {office: [vic]}, stewards: [office]}")
    assert [filled.get(user, "/me")["steward"] for user in ("ana", "uma", "vic")] == [False, False, True]


def test_a_broken_policy_shuts_the_catalog(filled):
    filled.site.policy("datasets: {payroll: {raeders: [olga]}}")
    assert "raeders" in filled.get("ana", "/datasets", 503)["detail"]
    assert "raeders" not in filled.request("vic", "GET", "/", 503).text


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 403),
        ({"Authorization": "Basic eDp5"}, 403),
        ({"Authorization": "Bearer"}, 403),
        ({"X-Requested-With": "governance", "Sec-Fetch-Site": "same-site"}, 403),
        ({"X-Requested-With": "governance", "Sec-Fetch-Site": "same-origin"}, 200),
    ],
)
def test_a_login_cookie_alone_changes_nothing(portal, headers, status):
    portal.site.profile(portal.site.write("data/a.csv", "x\n1\n"))
    cookie = {"Cookie": f"_token={portal.server.token('ana')}"}
    portal.request(None, "POST", "/api/v1/publish", status, headers=cookie | headers, json={"datasets": [1]})
    assert portal.get("vic", "/datasets")["total"] == (status == 200)


def test_bad_requests_get_their_cause(filled):
    for path, status, cause in [
        ("/datasets?limit=0", 422, "limit"),
        (f"/datasets/{10**30}", 422, "dataset_id"),
        ("/search?q=a%00b", 422, "not text"),
        ("/search?q=column where nmae = 1", 400, "Did you mean 'name'"),
        ("/search?state=odd", 400, "state"),
        ("/datasets/99", 404, "no dataset 99"),
    ]:
        assert cause in filled.request("ana", "GET", f"/api/v1{path}", status).json()["detail"]
    echoed = filled.post("ana", "/findings/decisions", 422, findings=["536-22-1001"], verdict="confirm")
    assert "536" not in echoed["detail"]
    filled.request(None, "POST", "/api/v1/publish", 413, content=b" " * (2**20 + 1))
    filled.request("ana", "POST", "/api/v1/lineage", content=b"[]" + b" " * 2**21)
    too_large = filled.request("ana", "POST", "/api/v1/lineage", 413, content=(b" " * 2**20 for _ in range(33)))
    assert "32 MiB" in too_large.text


def test_paging_gives_each_dataset_once(filled):
    seen, offset = [], 0
    while offset is not None:
        page = filled.get("ana", "/datasets", limit=3, offset=offset)
        seen, offset = seen + [each["id"] for each in page["items"]], page["next_offset"]
    assert sorted(seen) == sorted(filled.ids().values())


def test_markup_stays_text(portal, log_in):
    site, quoted = portal.site, MARKUP.replace('"', '""')
    site.policy("datasets: {'*.csv': {owners: [ana]}}")
    source = site.write(
        "data/<b>bold.csv", f'"{quoted}",=cmd,email\n' + f'"{quoted}",1,{crm.EMAIL}\n'.replace("{}", "") * 30
    )
    site.mask(source, "data/copy.csv")
    site.profile(source)
    site.hook.tag(source, "email", "PII", reason=MARKUP)
    names = {each.name.title: each.name for each in site.hook.datasets()}
    edge = Edge(ColumnRef(names["<b>bold.csv"], MARKUP), MARKUP, unresolved=MARKUP)
    with site.hook.get_conn().writing(MARKUP, TaskRun(*RUN.values(), MARKUP)) as session:
        session.lineage.record(Flow(MARKUP, "run", now(), (Write(names["copy.csv"], WriteMode.ADD, (edge,)),)))
    page, frame = log_in("ana")
    dialogs, home = [], f"/datasets/{portal.ids()['<b>bold.csv']}"
    page.on("dialog", lambda dialog: dialogs.append(dialog.dismiss()))
    tabs = ("", "/profile", "/history", "/masking", "/preview", "/lineage?opened=1", f"/lineage?column={MARKUP}")
    for path in (
        *(home + tab for tab in tabs),
        "/audit",
        "/search?q=column",
        f"/search?q=where '{MARKUP}",
        "/search?q=onerror",
    ):
        frame.goto(portal.home + path)
        if path.endswith("preview"):
            frame.locator("output td").first.wait_for()
        shown = frame.locator("main").text_content() + "".join(
            frame.eval_on_selector_all("input", "all => all.map(x => x.value)")
        )
        assert MARKUP in shown, path
        assert frame.locator("main img, main b b").count() == 0, path
    assert dialogs == []
    assert "'=cmd" in portal.request("ana", "GET", "/api/v1/search.csv?q=column").text


def test_the_bare_prefix_is_the_overview(portal):
    assert "Overview - Governance" in portal.request("ana", "GET", "").text
    portal.request(None, "GET", "", 401)
