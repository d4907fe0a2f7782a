"""Contracts and OpenLineage events through the REST API."""

import gzip
import json
import uuid

import pytest
from openlineage.client import OpenLineageClient, event_v2
from openlineage.client.facet_v2 import column_lineage_dataset as column_lineage
from openlineage.client.serde import Serde

from airflow_governance.model.lineage import now
from tests.support import crm

pytestmark = pytest.mark.slow


def send(portal, user, method, path, text, status=200):
    return portal.request(user, method, f"/api/v1/contracts{path}", status, content=text).json()


def test_the_life_of_a_contract(portal):
    crm.fill(portal.site, portal.database)
    text = crm.contract(contract_id="crm/people")
    broken = send(portal, "ana", "POST", "/validation", text.replace("logicalType: integer", "logicalType: whole"))
    assert (broken["valid"], broken["problems"][0]["line"]) == (False, 12)
    assert send(portal, "ana", "POST", "/validation", "a: [")["problems"][0]["message"].startswith(
        "this is not valid YAML"
    )
    assert send(portal, "ana", "POST", "/validation", text.encode("utf-16"))["valid"]
    assert send(portal, "ana", "POST", "", text, 201)["revision"] == 1
    assert [each["id"] for each in portal.get("ana", "/contracts")["items"]] == ["crm/people"]

    run = portal.post("ana", "/contracts/crm/people/test")
    assert (run["status"], [each["value"] for each in run["checks"] if each["status"] == "failed"]) == ("failed", [14])
    assert [each["stale"] for each in portal.get("ana", "/contracts/crm/people/results")["items"]] == [False]

    assert send(portal, "ana", "PUT", "/crm/people", text.replace("minimum: 3", "minimum: 0"))["revision"] == 2
    assert "and not 'crm/people'" in send(portal, "ana", "PUT", "/crm/people", crm.contract(), 400)["detail"]
    assert portal.post("ana", "/contracts/crm/people/test")["status"] == "passed"
    results = portal.get("ana", "/contracts/crm/people/results")["items"]
    assert [(each["status"], each["stale"]) for each in results] == [("passed", False), ("failed", True)]
    assert portal.get("ana", "/contracts/crm/people", revision=1)["text"] == text

    assert portal.request("ana", "DELETE", "/api/v1/contracts/crm/people/results").json() == {"deleted": 2}
    portal.request("ana", "DELETE", "/api/v1/contracts?ids=crm/people,other", 404)
    portal.request("ana", "DELETE", "/api/v1/contracts?ids=crm/people")
    assert portal.get("ana", "/contracts")["total"] == 0


def test_a_posted_contract_reaches_only_what_its_author_can(portal):
    site = portal.site
    owned, other = (site.write(f"data/{name}.csv", "visits\n4\n") for name in ("owned", "other"))
    site.profile(owned)
    site.profile(other)
    site.policy("access: {stewards: [ana, vic]}\ndatasets: {owned.csv: {owners: [vic]}, unseen.csv: {owners: [vic]}}")
    through = "customProperties: [{property: conn_id, value: db}]"
    for user, server in [
        ("vic", "{server: db, type: custom}"),
        *(
            ("vic", f"{{server: s, type: local, format: csv, path: '{path}'}}")
            for path in (
                other,
                f"{site.folder}/data/*.csv",
                f"{owned}/../other.csv",
                site.write("data/unseen.csv", "visits\n4\n"),
            )
        ),
        ("ana", f"{{server: s, type: local, format: csv, path: '{owned}'}}"),
        ("ana", f"{{server: s, type: local, format: csv, path: '{other}', {through}}}"),
        *(
            ("ana", f"{{server: s, type: s3, location: '{scheme}://{other}', {through}}}")
            for scheme in ("file", "local")
        ),
        ("ana", "{server: s, type: s3, location: 's3://bucket/a.csv'}"),
        ("vic", f"{{server: ok, type: local, format: csv, path: '{owned}'}}, {{server: db, type: custom}}"),
    ]:
        send(portal, user, "POST", "", crm.contract(server=server), 403)
    assert (
        "relative"
        in send(
            portal,
            "vic",
            "POST",
            "",
            crm.contract(server="{server: s, type: local, format: csv, path: data/owned.csv}"),
            400,
        )["detail"]
    )
    send(
        portal, "vic", "POST", "", crm.contract(server=f"{{server: s, type: local, format: csv, path: '{owned}'}}"), 201
    )
    assert portal.post("vic", "/contracts/people/test")["status"] == "passed"
    portal.post("vic", "/contracts/people/test", 403, conn_id="db")

    # A DAG gives this one its data, so to change it is to run SQL there.
    serverless = crm.contract(contract_id="open", server="")
    send(portal, "vic", "POST", "", serverless, 201)
    site.hook.test_contract("open", source=other)
    send(portal, "vic", "PUT", "/open", serverless.replace("minimum: 3", "minimum: 4"), 403)


def event(source, target):
    field = column_lineage.InputField("file", str(source), "email")
    facet = column_lineage.ColumnLineageDatasetFacet({"to": column_lineage.Fields([field])})
    return event_v2.RunEvent(
        eventType=event_v2.RunState.COMPLETE,
        eventTime=now().isoformat(),
        run=event_v2.Run(str(uuid.uuid4())),
        job=event_v2.Job("spark", "export"),
        inputs=[event_v2.InputDataset("file", str(source))],
        outputs=[event_v2.OutputDataset("file", str(target), {"columnLineage": facet})],
    )


@pytest.mark.parametrize("compression", [None, "gzip"])
def test_openlineages_own_transport_can_post(portal, compression):
    site = portal.site
    source, target = site.write("data/a.csv", f"email\n{crm.EMAIL.format(1)}\n"), site.write("data/b.csv", "to\nx\n")
    site.profile(source)
    site.policy("access: {producers: [uma]}")
    login = {"type": "api_key", "apiKey": portal.server.token("uma")}
    transport = {"type": "http", "url": f"{portal.home}/", "auth": login} | (
        {"compression": compression} if compression else {}
    )
    OpenLineageClient(config={"transport": transport}).emit(event(source, target))
    assert site.profile(target) == {"to": "email"}


def test_an_event_opens_no_file_to_previews(portal):
    site = portal.site
    private, target = (
        site.write("data/private.csv", "email,note\n1,the server's own\n"),
        site.write("data/b.csv", "to\nx\n"),
    )
    portal.request("ana", "POST", "/api/v1/lineage", content=Serde.to_json(event(private, target)))
    site.profile(target)
    assert (
        "Discover or profile" in portal.post("ana", f"/datasets/{portal.ids()['private.csv']}/preview", 403)["detail"]
    )


def test_bad_events_are_refused_with_their_cause(portal):
    def post(content, status, **headers):
        return portal.request("ana", "POST", "/api/v1/lineage", status, content=content, headers=headers).json()[
            "detail"
        ]

    zipped = {"Content-Encoding": "gzip"}
    assert "not JSON" in post("{", 400)
    assert "nested too deeply" in post("[" * 100_000, 400)
    assert "NUL" in post(Serde.to_json(event("/a\0", "/b")), 400)
    assert "gzipped" in post("{}", 400, **zipped)
    assert "Item 1" in post(json.dumps({"eventType": "COMPLETE"}), 400)
    early = Serde.to_dict(event("/a", "/b")) | {"eventTime": "0001-01-01T00:00:00+10:00"}
    assert "eventTime" in post(json.dumps(early), 400)
    assert "MiB" in post(gzip.compress(b" " * 40 * 2**20), 413, **zipped)
