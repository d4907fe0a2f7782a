"""Whatever a parser of ours is given, it gives a result or an error of ours that quotes no value."""

import copy
import json
import re
from contextlib import contextmanager, suppress
from functools import reduce
from operator import getitem
from pathlib import Path

import pyarrow as pa
import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from airflow_governance.catalog.browsing.search import Search
from airflow_governance.datasets.databases.reflection import name_parts, qualified_name
from airflow_governance.jobs.browsing.search import search
from airflow_governance.jobs.browsing.viewer import Viewer
from airflow_governance.lineage.dbt import is_manifest, manifest_events
from airflow_governance.lineage.events import parse_event
from airflow_governance.lineage.naming import dataset_of, from_uri
from airflow_governance.lineage.sql import resolve_query, resolve_script, without_literals
from airflow_governance.masks import Encrypt
from airflow_governance.masks.keys import Keyring
from airflow_governance.model import partitions
from airflow_governance.model.errors import GovernanceError
from airflow_governance.model.paging import Window
from airflow_governance.model.sources import parse_source
from airflow_governance.policy import Policy
from airflow_governance.policy.yaml_file import YamlFile
from airflow_governance.protect.restoring import Restorer
from airflow_governance.quality.contracts.contract import Contract
from airflow_governance.quality.contracts.diff import changes_between
from tests.contracts import harness
from tests.docs.pages import examples
from tests.lineage.sql.harness import context_of
from tests.rules.counting import counting
from tests.support.stores import Store

SECRET = "312-58-7741"
ODD = [
    "",
    " ",
    "\n",
    "\0",
    "\ud800",
    "é",
    "\u0130",
    "٣",
    "²",
    "'",
    '"',
    "`",
    "\\",
    "(",
    ")",
    "[",
    "{",
    "%",
    "*",
    ".",
    "-",
]
ODD += ['"\\UFFFFFFFF"', "!!bool ", "!!timestamp ", "&a ", "*a ", "9" * 5000]
VALUES = [
    None,
    True,
    0,
    -1,
    10**30,
    1e300,
    0.5,
    "",
    "x",
    "(",
    "\0",
    "\ud800",
    "9999-99-99",
    [],
    [[]],
    [None],
    {},
    {"x": {}},
]
fuzzing = settings(suppress_health_check=list(HealthCheck))


def texts(*samples):
    """A sample with a few of its words swapped for others, repeated or cut off."""
    split = [re.findall(r"'[^']*'|\w+|\s+|.", each) for each in samples]
    words = st.sampled_from(sorted({word for each in split for word in each})) | st.sampled_from(ODD)

    @st.composite
    def mutated(draw):
        parts = list(draw(st.sampled_from(split)))
        for _ in range(draw(st.integers(1, 3))):
            at = draw(st.integers(0, len(parts)))
            parts[at : at + draw(st.integers(0, 2))] = draw(st.lists(words, max_size=2))
        return "".join(parts)

    return mutated()


def documents(sample):
    """The sample with a few of its values removed, or swapped for odd ones or for others of its own."""

    def places(value, path=()):
        for step in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
            yield (*path, step)
            yield from places(value[step], (*path, step))

    values = st.sampled_from(VALUES) | st.sampled_from([reduce(getitem, path, sample) for path in places(sample)])

    @st.composite
    def mutated(draw):
        document = copy.deepcopy(sample)
        for *path, last in draw(st.lists(st.sampled_from(list(places(sample))), min_size=1, max_size=2)):
            with suppress(LookupError, TypeError):
                if draw(st.integers(0, 4)):
                    reduce(getitem, path, document)[last] = copy.deepcopy(draw(values))
                else:
                    del reduce(getitem, path, document)[last]
        return document

    return mutated()


@contextmanager
def cleanly(secret=SECRET):
    message = ""
    try:
        yield
    except GovernanceError as error:
        message = str(error)
    assert "Unexpected" not in message
    # A slip can turn a value into a key, and an unknown key is named.
    assert secret not in re.sub(r"the key .* is not", "", message)


def test_rules(site, request):
    rules = texts(
        f"IF a = '{SECRET}' THEN n between 1 AND 2.5e3 ELSE NOT b in {{'x', 'y'}}",
        'length(a || b) + n * -2 ^ 3 >= 1 OR a unique OR b occurs > 1 AND "a" is not null',
        "a matches_regex '^\\d+[a-z]{2}$' AND b matches_format '999-AA' AND d is_date 'yyyy-mm-dd'",
        "substring(upper(a), 1, 2) contains 'x' OR year(d) < 2020 OR d > '2020-01-01' OR round(n / 0) = 1",
    )
    columns = {"a": ["x", "12ab"], "b": ["y", None], "d": ["2020-01-02", "2021-03-04"]}
    with counting(Store("csv", site, request), columns) as counter:

        @fuzzing
        @given(rules)
        def check(rule):
            with cleanly():
                counter.outcome(rule)

        check()


def test_searches(any_site):
    any_site.profile(any_site.write("a.csv", f"id,ssn\n1,{SECRET}\n"))
    viewer = Viewer.unrestricted(any_site.hook.workspace())

    @fuzzing
    @given(
        texts(
            "column where isa PII and not masked and dataset.name like 'mart*' orderby name desc limit 20 offset 1",
            "from table where (rows > 1.5 or has ssn) and name not in ('a', \"b\") and mask = hash and tag != PII",
            'free "text" PII',
        )
    )
    def check(text):
        with cleanly():
            search(viewer, Search(text), Window())

    check()


@fuzzing
@given(
    texts(
        f"insert into t (a, b) select s.a, '{SECRET}' from s join t using (a) where b in (select 1) returning *",
        "with recursive c(x) as (select a from s union select x from c) select * into n from c; drop table s",
        f"begin; update t set a = s.b || '{SECRET}' from s; alter table t rename column a to c; rollback",
        "create function f() returns void as $$ begin insert into t select * from s; end $$; call f(); set x = 1",
        "merge into t using s on t.a = s.a when matched then update set b = s.b; rename table t to u, s to t",
    ),
    st.sampled_from(["postgres", "mysql", "sqlite", "tsql", "snowflake", ""]),
)
def test_sql(sql, dialect):
    context = context_of({"s": ["a", "b"], "t": ["a", "b"]}, dialect)
    resolution = resolve_script([sql], context)
    resolve_query(sql, context, ["a", "b"])
    assert SECRET not in str(resolution.blind_spots)
    # A stray quote turns a value into something else, in any reading.
    assert f"'{SECRET}'" not in (without_literals(sql, dialect) or "") or re.search(r'["`[]', sql)


def table(name, **facets):
    return {"namespace": "postgres://db:5432", "name": f"crm.public.{name}", "facets": facets}


EVENT = {
    "eventType": "COMPLETE",
    "eventTime": "2026-01-01T00:00:00Z",
    "run": {"runId": "1"},
    "job": {
        "namespace": "n",
        "name": "job",
        "facets": {"sql": {"query": f"insert into t select a, '{SECRET}' from s", "dialect": "postgres"}},
    },
    "inputs": [table("s", schema={"fields": [{"name": "a"}]}), {"namespace": "file", "name": "/in/dt=1/a.csv"}],
    "outputs": [
        table(
            "t",
            columnLineage={
                "fields": {"a": {"inputFields": [table("s") | {"field": "a", "transformations": [{"type": "DIRECT"}]}]}}
            },
            symlinks={"identifiers": [{"namespace": "s3://lake", "name": "t"}]},
            lifecycleStateChange={"lifecycleStateChange": "RENAME", "previousIdentifier": table("old")},
        )
    ],
}


def test_events(site):
    hook = site.hook

    @fuzzing
    @given(documents(EVENT), st.uuids())
    def check(event, run_id):
        with cleanly():
            hook.ingest(event | {"run": {"runId": str(run_id)}} if event.get("run") == EVENT["run"] else event)

    check()


def model(name, *parents, materialized="table"):
    known = {"resource_type": "model", "name": name, "schema": "public", "compiled_code": f"select '{SECRET}'"}
    return known | {"config": {"materialized": materialized}, "depends_on": {"nodes": list(parents)}}


MANIFEST = {
    "metadata": {"dbt_schema_version": "v12"},
    "nodes": {"a": model("a"), "x": model("x", "a", "x", materialized="ephemeral"), "c": model("c", "x")},
}


@fuzzing
@given(documents(MANIFEST))
def test_dbt_manifests(manifest):
    with cleanly():
        for event in manifest_events(manifest, "postgres://db", True) if is_manifest(manifest) else [manifest]:
            parse_event(event)


POLICY = examples("docs/policy.md", "yaml")[0]
CONTRACT = harness.of_things(
    f"""
    properties:
    - name: a
      logicalType: string
      physicalType: varchar(9)
      primaryKey: true
      logicalTypeOptions: {{pattern: '^x', maxLength: 9, format: email}}
      relationships: [{{to: things.a}}]
      quality: [{{metric: invalidValues, arguments: {{validValues: ['{SECRET}']}}, mustBe: 0, unit: percent}}]
    - {{name: n, logicalType: integer, logicalTypeOptions: {{minimum: 0, multipleOf: 2, format: i8}}}}
    - {{name: d, logicalType: date, logicalTypeOptions: {{maximum: '2030-01-01', format: yyyy-MM-dd}}}}
    - {{name: l, logicalType: array, items: {{logicalType: object, properties: [{{name: x, required: true}}]}}}}
    quality:
    - {{name: q, type: sql, query: "select count(*) from things where a = '{SECRET}'", mustBeBetween: [0, 1]}}
    - {{metric: rowCount, mustBeGreaterThan: 0, scheduler: cron, schedule: 0 6 * * 1-5}}
    """,
    "slaProperties: [{property: latency, value: 4, unit: d, element: things.d}]",
)


@fuzzing
@given(texts(POLICY) | documents(yaml.load(POLICY, yaml.BaseLoader)).map(json.dumps))
def test_policies(text):
    with cleanly():
        list(Policy(YamlFile.parse(text, Path("policy.yaml"))).notes())


@fuzzing
@given(texts(f"a = '{SECRET}' and (b in (1, 2) or lower(c) like 'x%')"))
def test_row_filters(rows):
    with cleanly():
        policy = {"policies": {"p": {"rules": [{"when": {"dataset": "t"}, "rows": rows}]}}}
        Policy(YamlFile.parse(json.dumps(policy), Path("policy.yaml")))


CONTRACTS = texts(CONTRACT) | documents(yaml.safe_load(CONTRACT)).map(json.dumps)


def test_contracts(site):
    source = site.write("things.jsonl", '{"a": "x", "n": 2, "d": "2020-01-01", "l": [{"x": 1}]}\n')
    original = Contract(CONTRACT, Path("c.yaml")).checked()

    @settings(fuzzing, max_examples=settings().max_examples // 2)
    @given(CONTRACTS)
    def check(text):
        with cleanly():
            said = str(harness.values(harness.run(site, text, source)))
            assert "Unexpected" not in said
            assert SECRET not in said
        with cleanly():
            changes_between(original, Contract(text, Path("c.yaml")))

    check()


def test_schedules(site):
    from airflow_governance.schedules.crons import crons_in

    @fuzzing
    @given(CONTRACTS | texts("*/5 0-6 1,L JAN MON#2", "@daily").map(lambda cron: json.dumps({"schedule": cron})))
    def check(text):
        with cleanly():
            crons_in(site.write("c.yaml", text.encode(errors="replace")))

    check()


KEYS = Keyring({1: bytes(range(32))})


@fuzzing
@given(texts(KEYS.serialize(), Keyring({**KEYS.masters, 2: bytes(32)}).serialize()))
def test_keys(text):
    with cleanly(KEYS.masters[1].hex()[:16]):
        keys = Keyring.parse(text, "a file")
        assert Keyring.parse(keys.serialize(), "a file") == keys


@fuzzing
@given(st.integers(0, 120), st.integers(0, 2), st.text("0129af_ge\n", max_size=2), st.sampled_from(["{}", 'a "{}" b']))
def test_ciphertexts(at, length, inserted, around):
    def subkeys(*wanted):
        return KEYS.subkey(None, *wanted)

    (whole,) = Encrypt().bind(subkeys)(pa.array([SECRET])).to_pylist()
    changed = around.format(whole[:at] + inserted + whole[at + length :])
    with cleanly():
        (opened,) = Restorer(subkeys, ["a"], False)(pa.record_batch({"a": [changed]}))["a"].to_pylist()
        assert opened == changed.replace(whole, SECRET)


@fuzzing
@given(texts('db:public."a.b"', "s3://me@lake/in/dt=2026-01-02/part-00001.csv.gz", "/in/a_20260102T03/[ab]*.jsonl"))
def test_sources_and_paths(text):
    with cleanly():
        source = parse_source(text)
        if hasattr(source, "name"):
            parts = name_parts(source.name)
            assert name_parts(qualified_name(*parts)) == parts
    path = partitions.dataset_path(text)
    assert partitions.may_share_files(path, path)
    assert path.startswith(partitions.fixed_part(path))
    with cleanly():
        if name := from_uri(text):
            dataset_of(name)


@pytest.mark.parametrize("path", ["/t/email=kim.lee@corp.example.org.csv", "/t/name=kim.lee.csv.gz"])
def test_no_part_of_a_partitions_value_stays_in_the_name(path):
    assert re.fullmatch(r"/t/\w+=\{value\}\.csv", partitions.dataset_path(path))
