"""Events as Spark, dbt and others send them."""

import datetime as dt
import json
import uuid

import pytest
from openlineage.client.event_v2 import DatasetEvent, Job, JobEvent, Run, RunEvent, RunState, StaticDataset

from airflow_governance import Table
from airflow_governance.cli.main import main
from airflow_governance.lineage.facets import input_dataset, output_dataset
from airflow_governance.model.errors import UsageError
from airflow_governance.model.lineage import now


@pytest.fixture
def files(site):
    site.write("a.csv", "alpha,plain\nq,r\n")
    site.write("b.csv", "x,y\nq,r\n")
    site.hook.tag("a.csv", "alpha", "PII")
    return [{"namespace": "file", "name": str(site.folder / name)} for name in ("a.csv", "b.csv")]


def event(inputs, output, kind="COMPLETE", run="1", minutes_ago=0, sql=None, **facets):
    return {
        "eventType": kind,
        "eventTime": (now() - dt.timedelta(minutes=minutes_ago)).isoformat(),
        "run": {"runId": run},
        "job": {"namespace": "spark", "name": "job", "facets": {"sql": {"query": sql}} if sql else {}},
        "inputs": inputs,
        "outputs": [output | {"facets": facets}] if output else [],
    }


def columns(source, kind="DIRECT", **fields):
    return {
        "fields": {
            name: {"inputFields": [source | {"field": field, "transformations": [{"type": kind}]}]}
            for name, field in fields.items()
        }
    }


OVERWRITE = {"lifecycleStateChange": {"lifecycleStateChange": "OVERWRITE"}}


@pytest.mark.parametrize(
    ("fields", "kind", "expected"),
    [
        ({"x": "alpha", "y": "plain"}, "DIRECT", {"x"}),
        ({"X": "ALPHA.inner", "y": "plain"}, "DIRECT", {"x"}),
        ({"x": "plain"}, "DIRECT", {"y"}),
        ({}, "DIRECT", {"x", "y"}),
    ],
)
def test_column_lineage_is_followed_and_what_it_leaves_out_is_assumed(site, files, fields, kind, expected):
    a, b = files
    site.hook.ingest(event([a], b, columnLineage=columns(a, kind, **fields)))
    assert site.masks("b.csv").keys() == expected


def test_a_filter_or_a_join_key_carries_nothing(site, files):
    a, b = files
    site.hook.ingest(event([a], b, columnLineage=columns(a, "INDIRECT", x="alpha", y="alpha")))
    assert site.masks("b.csv") == {}


def test_the_events_of_one_run_add_up(site, files):
    a, b = files
    site.hook.ingest(event([a], None, "START", minutes_ago=1))
    site.hook.ingest(event([], b))
    assert site.masks("b.csv").keys() == {"x", "y"}


def test_what_a_start_assumed_is_taken_back_when_the_run_says_more(site, files):
    a, b = files
    start = event([a], b, "START", minutes_ago=1)
    site.hook.ingest(start)
    assert site.masks("b.csv").keys() == {"x", "y"}
    site.hook.ingest(event([a], b, columnLineage=columns(a, x="alpha", y="plain")))
    site.hook.ingest(start | {"eventType": "RUNNING"})
    assert site.masks("b.csv").keys() == {"x"}


def test_a_repeated_or_late_event_does_no_harm(site, files):
    a, b = files
    first = event([a], b, run="1", minutes_ago=9, columnLineage=columns(a, x="alpha", y="plain"), **OVERWRITE)
    second = event([a], b, run="2", minutes_ago=3, columnLineage=columns(a, x="plain", y="alpha"), **OVERWRITE)
    late = event([a], b, run="3", minutes_ago=6, columnLineage=columns(a, x="plain", y="plain"), **OVERWRITE)
    assert [site.hook.ingest(each).repeated for each in (first, second, first, late, second)] == [0, 0, 1, 0, 1]
    assert site.masks("b.csv").keys() == {"y"}


def test_a_write_to_one_partition_or_a_failed_one_only_adds(site, files):
    a, b = files
    site.write("t/dt=1/part-0.csv", "x\nq\n")
    for day, field in enumerate(("alpha", "plain")):
        partition = {"namespace": "file://", "name": f"{site.folder}/t/dt={day}/"}
        site.hook.ingest(event([a], partition, run=f"p{day}", columnLineage=columns(a, x=field), **OVERWRITE))
        site.hook.ingest(
            event(
                [a],
                b,
                ("COMPLETE", "FAIL")[day],
                run=f"f{day}",
                columnLineage=columns(a, x=field, y="plain"),
                **OVERWRITE,
            )
        )
    assert site.masks("t/dt=1").keys() == site.masks("b.csv").keys() == {"x"}


def test_a_table_and_its_files_are_joined_by_a_symlink(site, files):
    a, b = files
    table = {"namespace": "hive://metastore", "name": "db.a"}
    site.hook.ingest(event([a | {"facets": {"symlinks": {"identifiers": [table]}}}], None, run="read"))
    site.hook.ingest(event([table], b, columnLineage=columns(table, x="alpha", y="plain")))
    assert site.masks("b.csv").keys() == {"x"}
    assert "No connection to it is known" in site.result.source.blind_spots[0]


@pytest.fixture
def tables(site, postgres):
    site.connect("db", postgres).run(
        "create table people (alpha text, plain text); create table result (a text, b text)"
    )
    site.hook.tag(Table("people", "db"), "alpha", "PII")
    return [
        {"namespace": f"postgresql://localhost:{postgres.port}", "name": f"{postgres.name}.public.{name}"}
        for name in ("people", "result")
    ]


@pytest.mark.parametrize("is_reachable", [True, False])
@pytest.mark.parametrize(
    "sql",
    [
        "insert into result (b, a) select * from people where plain <> 'zqxsecret'",
        "select plain as a, alpha as b from people",
    ],
)
def test_an_events_sql_counts_for_more_than_its_column_lineage(site, tables, monkeypatch, sql, is_reachable):
    people, result = tables
    with monkeypatch.context() as outage:
        if not is_reachable:
            outage.delenv("AIRFLOW_CONN_DB")
        site.hook.ingest(event([people], result, sql=sql, columnLineage=columns(people, a="alpha", b="plain")))
    assert site.masks(Table("result", "db")).keys() == {"b"}
    assert b"zqxsecret" not in (site.home / "governance/catalog.db").read_bytes()


def test_the_command_takes_files_and_refuses_a_bad_one_whole(site, files, capfd):
    a, b = files
    good = event([a], b)
    site.write("bad.jsonl", json.dumps(good) + "\n" + json.dumps(good | {"run": {}}))
    assert main(["lineage", "ingest", "bad.jsonl"]) == 2
    assert "Item 2: This is not an OpenLineage event: Object missing required field `runId`" in capfd.readouterr().err
    assert site.masks("b.csv") == {}
    site.write("good.json", json.dumps([good, good], indent=2))
    assert main(["lineage", "ingest", "good.json", "--json"]) == 0
    assert json.loads(capfd.readouterr().out) == {"events": 2, "repeated": 1, "datasets": [b["name"]]}


def test_a_manifest_needs_its_connection(site):
    with pytest.raises(UsageError, match="Name the connection"):
        site.hook.ingest({"metadata": {"dbt_schema_version": "v12"}, "nodes": {}})


def test_explain_and_lineage_show_the_path_task_by_task(site, files, capfd):
    a, b = files
    site.hook.ingest(event([a], b, columnLineage=columns(a, x="alpha", y="plain")))
    site.mask("b.csv", "c.csv")
    main(["explain", "c.csv", "x", "--json"])
    explained = json.loads(capfd.readouterr().out)
    assert [(hop["column"], hop["job"], hop["mask"]) for hop in explained["tags"][0]["path"]] == [
        ("alpha", "job", None),
        ("x", "steward", "redact"),
    ]
    assert (explained["masked_by"], explained["tags"][0]["origin"]) == ("redact", "tagged by steward")
    main(["lineage", "b.csv", "--json"])
    shown = json.loads(capfd.readouterr().out)
    assert (shown["upstream"][0]["source"], shown["downstream"][0]["target"]) == (a["name"], str(site.folder / "c.csv"))
    for words in (["explain", "c.csv", "x"], ["lineage", "c.csv"], ["block", "a.csv", "alpha", "b.csv", "x"]):
        assert main(words) == 0
        assert "alpha" in (text := capfd.readouterr().out) or "a.csv" in text
    assert site.masks("b.csv") == {}


def test_a_later_event_adds_to_an_earlier_ones_column_lineage(site, files):
    a, b = files
    site.hook.ingest(event([a], b, "RUNNING", minutes_ago=1, columnLineage=columns(a, x="alpha", y="plain")))
    site.hook.ingest(event([a], b, columnLineage=columns(a, x="plain", y="plain"), **OVERWRITE))
    assert site.masks("b.csv").keys() == {"x"}


@pytest.mark.parametrize("above", ["public", None])
def test_sparks_short_names_for_tables_are_completed(site, tables, postgres, above):
    people, result = (each | {"name": f"{above or postgres.name}.{each['name'].rpartition('.')[2]}"} for each in tables)
    site.hook.ingest(event([people], result, columnLineage=columns(people, a="alpha", b="plain")))
    assert site.masks(Table("result", "db")).keys() == {"a"}


def test_our_own_events_go_through_the_same_door(site, files):
    site.mask("a.csv", "c.csv")
    inputs, output = site.result.source.inputs, site.result.output
    datasets = {"inputs": [input_dataset(each) for each in inputs], "outputs": [output_dataset(output, inputs)]}
    ours = RunEvent(
        eventTime=now().isoformat(),
        run=Run(str(uuid.uuid4())),
        job=Job("airflow", "mask"),
        eventType=RunState.COMPLETE,
        **datasets,
    )
    site.setenv("AIRFLOW_HOME", str(site.folder / "another"))
    site.init().hook.tag("a.csv", "alpha", "PII")
    site.hook.ingest(ours)
    assert {column: [tag.masked_by for tag in tags] for column, tags in site.hook.tags("c.csv").items()} == {
        "alpha": ["redact"],
        "plain": [],
    }


def static(**parts):
    return {"eventTime": now().isoformat(), **parts}


JOB = {"namespace": "spark", "name": "job"}


def origin(dataset, **more):
    return dataset | {"type": "DATASET"} | more


def by_field(a):
    return {"x": {"inputs": [origin(a, field="alpha")]}, "y": {"inputs": [origin(a, field="plain")]}}


STATIC_EVENTS = {
    "a job's tables": (lambda a, b: static(job=JOB, inputs=[a], outputs=[b]), {"x", "y"}),
    "a job's columns": (
        lambda a, b: static(job=JOB, outputs=[b | {"facets": {"columnLineage": columns(a, x="alpha", y="plain")}}]),
        {"x"},
    ),
    "a dataset's columns": (
        lambda a, b: static(dataset=b | {"facets": {"columnLineage": columns(a, x="plain")}}),
        {"y"},
    ),
    "a dataset's lineage": (lambda a, b: static(dataset=b | {"facets": {"lineage": {"fields": by_field(a)}}}), {"x"}),
    "a job's entries": (
        lambda a, b: static(job=JOB | {"facets": {"lineage": {"entries": [origin(b, fields=by_field(a))]}}}),
        {"x"},
    ),
    "entries that go through the job": (
        lambda a, b: static(
            job=JOB
            | {
                "facets": {
                    "lineage": {
                        "entries": [{"type": "JOB", "inputs": [origin(a)]}, origin(b, inputs=[{"type": "JOB"}])]
                    }
                }
            }
        ),
        {"x", "y"},
    ),
    "entries that stay apart": (
        lambda a, b: static(
            job=JOB
            | {
                "facets": {
                    "lineage": {
                        "entries": [
                            origin(a, name="/c.csv", inputs=[origin(a)]),
                            origin(b, inputs=[origin(a, name="/d.csv")]),
                        ]
                    }
                }
            }
        ),
        set(),
    ),
}


@pytest.mark.parametrize("kind", STATIC_EVENTS)
def test_static_lineage_is_followed(site, files, kind):
    made, expected = STATIC_EVENTS[kind]
    site.hook.ingest(made(*files))
    assert site.masks("b.csv").keys() == expected


def test_a_runs_lineage_facets_add_up(site, files):
    a, b = files
    site.hook.ingest(event([], b, "RUNNING", minutes_ago=1, lineage={"fields": by_field(a)}))
    plain = dict.fromkeys("xy", by_field(a)["y"])
    site.hook.ingest(event([], b, lineage={"fields": plain}, **OVERWRITE))
    assert site.masks("b.csv").keys() == {"x"}


def test_a_static_event_replaces_nothing_and_is_no_overlapping_run(site, files):
    a, b = files
    site.hook.ingest(event([a], b, minutes_ago=9, columnLineage=columns(a, x="alpha", y="plain")))
    clean = {"columnLineage": columns(a, x="plain", y="plain"), **OVERWRITE}
    site.hook.ingest(static(job=JOB, eventType="COMPLETE", outputs=[b | {"facets": clean}]))
    assert site.masks("b.csv").keys() == {"x"}
    site.hook.ingest(event([a], b, run="2", minutes_ago=3, **clean))
    assert site.masks("b.csv") == {}


@pytest.mark.parametrize(
    ("tag", "expected"),
    [
        ({"key": "pii", "value": "true", "field": "x"}, {"x": {"PII"}}),
        ({"key": "type", "value": "email", "field": "X.inner"}, {"x": {"email"}}),
        ({"key": "classification", "value": "Financial"}, {"x": {"Financial"}, "y": {"Financial"}}),
        ({"key": "pii", "value": "False", "field": "x"}, {}),
        ({"key": "domain", "value": "health"}, {}),
        ({"key": "email", "value": "zqxsecret@example.org"}, {}),
    ],
)
def test_an_events_tags_are_suggested(site, files, tag, expected):
    facets = {"schema": {"fields": [{"name": "x"}, {"name": "y"}]}, "tags": {"tags": [tag]}}
    site.hook.ingest([static(dataset=files[1] | {"facets": facets}), event([], files[1], **facets)])
    assert site.tagged("b.csv") == expected
    assert b"zqxsecret" not in (site.home / "governance/catalog.db").read_bytes()


@pytest.mark.parametrize("data_class", ["postal_code", "email"])
def test_an_events_tag_weakens_no_mask(site, files, data_class):
    site.hook.ingest(static(dataset=files[0] | tagging("alpha", data_class)))
    assert site.masks("a.csv") == {"alpha": "redact"}


def test_an_events_tag_leaves_the_evidence_of_a_scan(site, files):
    site.profile(site.write("b.csv", "x,y\nkim@example.org,r\n"))
    found = site.hook.tags("b.csv")
    site.hook.ingest(static(dataset=files[1] | tagging("x", "email")))
    assert site.hook.tags("b.csv") == found


def tagging(field, value):
    return {"facets": {"tags": {"tags": [{"key": "type", "value": value, "field": field}]}}}


def test_the_clients_static_events_are_taken_and_one_of_no_kind_is_refused(site):
    at = now().isoformat()
    events = [
        JobEvent(eventTime=at, job=Job("a", "b")),
        DatasetEvent(eventTime=at, dataset=StaticDataset("kafka://k", "t")),
    ]
    assert list(map(str, site.hook.ingest(events).datasets)) == ["kafka://k/t"]
    with pytest.raises(UsageError, match="no `job` and no `dataset`"):
        site.hook.ingest(static())


def test_a_datasets_event_can_be_the_first_to_show_a_rename(site, files):
    site.write("a.csv", "beta,plain\nq,r\n")
    site.hook.ingest(
        static(dataset=files[0] | {"facets": {"schema": {"fields": [{"name": "beta"}, {"name": "plain"}]}}})
    )
    assert site.masks("a.csv").keys() == {"beta"}
