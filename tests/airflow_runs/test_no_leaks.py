"""Marker values go in. None may be in a log, XCom, the catalog, an event or a copy. Every feature joins this test."""

import json
import re

import pytest

from tests.support.samples import validate_events

pytestmark = pytest.mark.slow

MARKERS = {
    "first_name": "Zqxmarkerita",
    "email": "zqxmarker@example.org",
    "ssn": "731-58-7741",
    "birth_date": "1961-07-23",
    "salary": "9876543",
    "alpha": "zqxmarker-alpha",
}
HEADER, ROW = ",".join(MARKERS), ",".join(MARKERS.values())
OTHER_KEY = "5a" * 32
# No mask can be chosen to fit this, so the server refuses the row and quotes it.
_CHOOSY = f"({', '.join(f'{name} text' for name in MARKERS)}, check (concat(ssn, email, alpha) = 'none'))"
_ALL_OF_A_COPY = (
    "select * from people",
    "select description from pg_description where objoid = 'people'::regclass",
    "select pg_get_constraintdef(oid) from pg_constraint where conrelid = 'people'::regclass",
    "select pg_get_expr(adbin, adrelid) from pg_attrdef",
)

DAG = """
    import os
    from airflow.providers.postgres.hooks.postgres import PostgresHook
    from airflow.sdk import DAG, task
    from airflow_governance import File, Query, Table, frames
    from airflow_governance.hooks import CatalogHook
    from airflow_governance.operators import (
        ContractTestOperator, DataRuleOperator, DecryptOperator, DiscoverOperator, MaskOperator, MaskSchemaOperator,
        ProfileOperator,
    )

    # Airflow stores a DAG's source, so the literals come from outside it.
    SSN, EMAIL = os.environ["MARKED_SSN"], os.environ["MARKED_EMAIL"]
    POLICY, FILTERS, CONTRACT = map(os.path.abspath, ("masks.yaml", "given/filters.yaml", "given/people.odcs.yaml"))
    PEOPLE = Table("people", "db")

    def mask(task_id, source, target=None, **options):
        return MaskOperator(task_id=task_id, source=source, target=target or f"out/{task_id}.csv", **options)

    with DAG("leaks"):
        found = DiscoverOperator(task_id="ok_discover", conn_id="db")
        ProfileOperator.partial(task_id="ok_profile").expand(source=found.output)
        DiscoverOperator(task_id="ok_folder", path="good")
        mask("ok_file", "good/people.csv")
        mask("ok_headless", "good/headless.csv")
        mask("ok_partitions", "good/by_owner")
        mask("ok_where", Table("people", "db", where=f"ssn = '{SSN}'"))
        mask("ok_query", Query(f"select alpha as a from people where ssn = '{SSN}' and email = %s", "db", [EMAIL]))

        @task
        def ok_hooks():
            hook = PostgresHook("db", log_sql=False)
            hook.run(f"create table kept as select alpha, '{SSN}' ssn from people where email = %s", False, [EMAIL])
            hook.run(f"do $$ begin perform 1 from kept where ssn = '{SSN}'; end $$")
            hook.insert_rows("kept", hook.get_records("select alpha, ssn from people"))

        ok_hooks() >> mask("ok_captured", Table("kept", "db"))

        def decrypt(task_id, source, **options):
            return DecryptOperator(task_id=task_id, source=source, target=f"restored/{task_id}.csv", **options)

        encrypted = mask("ok_encrypt", "good/people.csv", policy=POLICY, audience="vault")
        encrypted >> decrypt("ok_decrypt", "out/ok_encrypt.csv", policy=POLICY, audience="vault", reason="an audit")
        encrypted >> decrypt("bad_keys", "out/ok_encrypt.csv", keys_conn_id="other_keys")
        decrypt("bad_plain", "good/people.csv")
        mask("ok_substitutes", "good/people.csv", policy=POLICY, audience="staging")
        mask("ok_table", "good/people.csv", Table("masked", "db"))
        mask("bad_table", "good/people.csv", Table("choosy", "db"))
        mask("ok_fields", "good/nested.jsonl")
        mask("bad_unfit", "good/people.csv", policy=POLICY, audience="unfit")

        for name in ("ragged.csv", "quotes.csv", "broken.jsonl", "keyed.jsonl", "fake.parquet", "by_owner"):
            mask(f"bad_{name}", f"bad/{name}")
        mask("bad_header", File("good/headless.csv", header=True))
        mask("bad_cast", Query("select email::int from people", "db"))
        mask("bad_syntax", Query(f"select '{SSN}' '{EMAIL}' from", "db"))
        mask("bad_where", Table("people", "db", where=f'ssn = "{SSN}"'))
        mask("bad_parameter", Query("select 1 where 1 = %s", "db", [EMAIL]))
        mask("bad_target", "good/people.csv", "good/people.csv/x.csv")

        mask("ok_filter", PEOPLE, policy=FILTERS, audience="chosen")
        mask("bad_filter_cast", PEOPLE, policy=FILTERS, audience="cast")
        mask("bad_filter_syntax", PEOPLE, policy=os.path.abspath("given/unreadable.yaml"))

        def people():
            import pandas
            return pandas.read_csv("good/people.csv", dtype=str)

        @task
        def ok_frames():
            origin = {"source": "good/people.csv", "policy": POLICY}
            frames.decrypt(frames.mask(people(), audience="vault", **origin), columns=["email", "alpha"], policy=POLICY)
            read = frames.read(PEOPLE, policy=FILTERS, audience="chosen")
            shown = [read.to_csv(), read.attrs, frames.profile(people(), name="leads", **origin).to_json()]
            print(shown)
            return shown

        @task
        def bad_frames():
            frames.mask(people(), source="good/people.csv", policy=POLICY, audience="unfit")

        ok_frames(), bad_frames()

        for task_id, target in {"ok_schema": "staging", "ok_schema_in_a_file": "file", "bad_schema": "choosy"}.items():
            MaskSchemaOperator(task_id=task_id, source_conn_id="db", target_conn_id=target, include="people")

        def checked(operator, task_id, **options):
            outputs = {"junit": f"out/{task_id}.xml", "exceptions": f"out/{task_id}.csv"}
            return operator(task_id=task_id, **outputs, **options)

        def contract(task_id, contract=CONTRACT, **options):
            checked(ContractTestOperator, task_id, contract=contract, **options)

        contract("ok_contract", source=PEOPLE, where=f"ssn = '{SSN}'", only=["warned"])
        contract("bad_contract_of_a_file", source="good/people.csv", exclude=["cast"])
        contract("bad_contract_of_a_table", source=PEOPLE)
        contract("bad_contract_where", source="good/people.csv", where=f"email::int = 1 and ssn = '{SSN}'")
        contract("bad_contract_invalid", os.path.abspath("given/invalid.odcs.yaml"), source=PEOPLE)

        def rule(task_id, rule, source=PEOPLE, **options):
            checked(DataRuleOperator, task_id, rule=rule, source=source, **options)

        rule("ok_rule", f"IF ssn = '{SSN}' THEN email <> x", values={"x": EMAIL}, severity="warning")
        rule("bad_rule", "a NOT in_reference_column x", Query(f"select alpha a from people where ssn = '{SSN}'", "db"),
             references={"x": (Table("people", "db", where=f"ssn = '{SSN}'"), "alpha")})
        rule("bad_rule_syntax", f"ssn = '{SSN} AND email = '{EMAIL}'")
        rule("bad_rule_name", f'email = "{EMAIL}"', "good/people.csv")

        @task
        def ok_attach():
            CatalogHook().attach_rule("numeric", PEOPLE, bind={"value": "email"})
            return CatalogHook().test_rule(f"ssn <> '{SSN}'", PEOPLE).to_json()

        ok_attach() >> ProfileOperator(task_id="ok_attached", source=PEOPLE, report="out/people.html")
"""

FILTERS = """
audiences: {{chosen: {{}}, cast: {{}}}}
policies:
  filters:
    rules:
      - {{when: {{dataset: people, audience: chosen}}, rows: "ssn = '{ssn}'"}}
      - {{when: {{dataset: people, audience: cast}}, rows: "CAST(email AS INT) > 0 OR ssn = '{ssn}'"}}
""".format(**MARKERS)

CONTRACT = """
apiVersion: v3.1.0
kind: DataContract
id: people
version: 1.0.0
status: active
schema:
  - name: people
    quality:
      - {{name: cast, type: sql, query: "select max(cast(email as int)) from {{object}}", mustBe: 0}}
      - {{name: count, type: sql, query: "select count(*) from {{object}} where ssn = '{ssn}'", mustBe: 0}}
      - {{name: highest, type: sql, query: "select max(cast(salary as int)) from {{object}}", mustBeLessThan: 100}}
    properties:
      - {{name: first_name, logicalType: integer}}
      - {{name: birth_date, logicalType: date, logicalTypeOptions: {{exclusiveMaximum: "1950-01-01"}}}}
      - {{name: alpha, logicalType: string, classification: public, logicalTypeOptions: {{pattern: "^{email}$"}}}}
      - name: email
        logicalType: string
        examples: [{email}]
        quality:
          - {{name: warned, metric: invalidValues, arguments: {{validValues: [{ssn}]}}, mustBe: 0, severity: warning}}
          - {{metric: missingValues, arguments: {{missingValues: [{email}]}}, mustBe: 0}}
""".format(**MARKERS)

POLICY = """
audiences: {vault: {}, staging: {}, unfit: {}}
policies:
  masks:
    rules:
      - {when: {audience: vault, column: [first_name, birth_date, alpha]}, mask: encrypt}
      - {when: {audience: vault, column: [email, salary]}, mask: encrypt_deterministic}
      - {when: {audience: vault, column: ssn}, mask: encrypt_format}
      - {when: {audience: staging, column: [first_name, email]}, mask: fake}
      - {when: {audience: staging, column: birth_date}, mask: {shift_date: {per: ssn}}}
      - {when: {audience: staging, column: salary}, mask: {random: {min: 1, max: 9}}}
      - {when: {audience: staging, column: ssn}, mask: replace}
      - {when: {audience: staging, column: alpha}, mask: shuffle}
      - {when: {audience: unfit, column: ssn}, mask: {encrypt_format: {keep_last: 4}}}
"""


@pytest.fixture
def staging(site, postgres_server):
    site.sqlite("file")
    site.connect("choosy", postgres_server.create_sibling()).run(f"create table people {_CHOOSY}")
    return site.connect("staging", postgres_server.create_sibling())


@pytest.fixture
def marked(site, postgres):
    site.connect("db", postgres).run(f"create table people ({', '.join(f'{name} text' for name in MARKERS)})")
    postgres.run("insert into people values (%s, %s, %s, %s, %s, %s)", list(MARKERS.values()))
    postgres.run(f"comment on column people.email is 'such as {MARKERS['email']}'")
    postgres.run(f"alter table people alter email set default '{MARKERS['email']}'")
    postgres.run(f"alter table people add check (email <> 'x{MARKERS['email']}')")
    postgres.run(f"create view chosen as select alpha from people where ssn = '{MARKERS['ssn']}'")
    postgres.run(f"create table choosy {_CHOOSY}")
    for name, text in {
        "good/people.csv": f"{HEADER}\n{ROW}\n",
        "good/headless.csv": f"1,{MARKERS['email']},{MARKERS['ssn']}\n",
        f"good/by_owner/email={MARKERS['email']}/part-0.csv": "id,plan\n1,pro\n",
        f"bad/by_owner/email={MARKERS['email']}/part-0.csv": "id,plan\n1,pro\n2,pro,3\n",
        "good/nested.jsonl": json.dumps({"extra": {"email": MARKERS["email"], "by": {"zqxmarker": 1}}}),
        "masks.yaml": POLICY,
        "given/filters.yaml": FILTERS,
        "given/unreadable.yaml": FILTERS.replace("ssn = ", "ssn = = "),
        "given/people.odcs.yaml": CONTRACT,
        "given/invalid.odcs.yaml": CONTRACT.replace("logicalType: integer", f"required: {MARKERS['email']}"),
        "bad/ragged.csv": f"{HEADER}\n{ROW}\n{ROW},{ROW}\n",
        "bad/quotes.csv": f'{HEADER}\n"{ROW}\n',
        "bad/broken.jsonl": json.dumps(MARKERS)[:-1],
        "bad/keyed.jsonl": json.dumps({MARKERS["email"]: 1}),
        "bad/fake.parquet": ROW,
    }.items():
        site.write(name, text)
    site.setenv(
        "AIRFLOW_CONN_OTHER_KEYS", json.dumps({"conn_type": "governance_keys", "password": f"gk1.1.{OTHER_KEY}"})
    )
    site.setenv("MARKED_SSN", MARKERS["ssn"])
    site.setenv("MARKED_EMAIL", MARKERS["email"])
    for source in ("good/people.csv", {"name": "people", "conn_id": "db"}):
        site.hook.tag(source, "alpha", "PII", reason=f"like {MARKERS['ssn']}")


def test_no_marker_gets_out(site, airflow, marked, staging, shared):
    site.setenv("AIRFLOW__LOGGING__LOGGING_LEVEL", "DEBUG")
    # The OpenLineage provider's own events for a hook quote its SQL. Older versions can't switch them off.
    site.setenv(
        "AIRFLOW__OPENLINEAGE__EMISSION_POLICY", json.dumps([{"scope": {}, "controls": {"hook_lineage": False}}])
    )
    airflow.add_dag(DAG)
    with airflow.scheduling():
        airflow.trigger("leaks")
        airflow.finished_runs(1, seconds=600)
        states = airflow.states()
        airflow.wait_for(
            lambda: sum(len(airflow.events(kind=kind)) for kind in ("COMPLETE", "FAIL")) > len(states), "events"
        )

    assert states == {task: "success" if task.startswith("ok_") else "failed" for task in states}, airflow.task_logs()
    assert "Unexpected" not in airflow.task_logs()
    validate_events(airflow.events(), shared / "data/openlineage")
    key = (site.home / "governance/keys").read_text().strip().rpartition(".")[2]
    secrets = [*MARKERS.values(), "zqxmarker", key, OTHER_KEY]
    assert (site.folder / "restored/ok_decrypt.csv").read_text() == f"{HEADER}\n{ROW}\n"
    for name in (
        "ok_filter",
        "ok_contract",
        "bad_contract_of_a_file",
        "bad_contract_of_a_table",
        "ok_rule",
        "bad_rule",
    ):
        assert "####" in (site.folder / f"out/{name}.csv").read_text()
    site.write("out/staging.txt", str([staging.run(each) for each in _ALL_OF_A_COPY]))
    inputs = {site.folder / name for name in ("good", "bad", "given", "restored")} | {site.home / "governance/keys"}
    written = [path for path in site.folder.rglob("*") if path.is_file() and inputs.isdisjoint({path, *path.parents})]
    assert {"catalog.db", "airflow.db", "events.jsonl", "attempt=1.log", "ok_query.csv"} <= {
        path.name for path in written
    }
    assert [(path, each) for path in written for each in secrets if each.encode() in not_the_hooks_own(path)] == []


def not_the_hooks_own(path):
    """With or without this provider, a SQL hook logs each statement at the level DEBUG, and has events of its own."""
    own = rb"Executing following statements against DB|OpenLineage calling SQL parser|leaks\.ok_hooks\.query\.\d"
    if path.suffix not in (".log", ".out", ".jsonl"):
        return path.read_bytes()
    return b"\n".join(line for line in path.read_bytes().splitlines() if not re.search(own, line))
