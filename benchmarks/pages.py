"""Time each page and search through a real API server, with 1,000 datasets and with 10,000.

usage: python -m benchmarks.pages [postgres]
"""

import random
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path

import httpx
import pytest
import sqlalchemy as sa
from rich.console import Console

from airflow_governance.catalog import Session, tables
from airflow_governance.model.checks import CheckedDataset, CheckRun, ContractRef
from airflow_governance.model.lineage import Edge, Flow, Write, WriteMode, now
from airflow_governance.model.names import ColumnRef, DatasetName
from airflow_governance.model.quality import CheckResult, Outcome
from airflow_governance.model.results import DatasetReport
from airflow_governance.model.schemas import Column, Description, Kind
from airflow_governance.model.tags import Status, Tag
from airflow_governance.model.tasks import TaskRun
from airflow_governance.policy import Policy
from airflow_governance.reports.terminal import table
from tests.support.airflow import migrated_database
from tests.support.portal import Portal, running_server
from tests.support.postgres import find_programs
from tests.support.postgres import running_server as running_postgres

SIZES, COLUMNS, ROUNDS, FAMILY = (1_000, 10_000), 20, 7, 200
WORDS = "order invoice customer account event session product region ledger ticket claim visit device shipment".split()  # noqa: SIM905
POLICY = "datasets: {'*.s1.*': {readers: [olga]}, '*.s2.*': {readers: [vic]}, 'raw_ledger*': {readers: [olga]}}"
VOCABULARY = Policy().vocabulary
SEARCHES = (
    "",
    "PII",
    "invoice",
    "zzz",
    "email",
    "column where isa PII and not masked and dataset.name like 'mart*' orderby name limit 20",
    "column where isa Credential",
    "column where name like '*zzz*'",
    "column orderby name desc",
    "dataset where isa Financial and score < 0.95 orderby score",
    "dataset where masked",
)
PAGES = ("/", "/glossary", "/policies", "/contracts", "/run?dag_id=load&run_id=0", "/api/v1/datasets")
TABS = ("", "/profile", "/lineage?depth=2", "/lineage", "/lineage?column=email_0", "/checks", "/masking", "/history")


def fill(portal: Portal, size: int) -> None:
    """Families of 200 tables. The first ten of each are scanned, and each of the others is made from two before it."""
    chance, catalog = random.Random(1), portal.site.hook.get_conn()
    for family in range(size // FAMILY):
        with catalog.writing("load.task", TaskRun("load", str(family), "task")) as session:
            made: list[Description] = []
            for number in range(FAMILY):
                made.append(add_table(session, chance, family, number, made))
    with catalog.writing("benchmark") as session:
        for days in range(30):
            profiles = sa.update(tables.profiles).where(tables.profiles.c.id % 30 == days)
            session.connection.execute(profiles.values(at=now() - timedelta(days)))
        if session.connection.dialect.name == "postgresql":
            session.connection.exec_driver_sql("ANALYZE")


def add_table(
    session: Session, chance: random.Random, family: int, number: int, made: list[Description]
) -> Description:
    title = f"{'raw' if number < 10 else chance.choice(['stg', 'mart'])}_{chance.choice(WORDS)}_{number}"
    name = DatasetName("postgres://db:5432", f"dw{family // 5}.s{family % 5}.{title}")
    classes = [each for each, kind in VOCABULARY.data_classes.items() if kind.classification in ("PII", "Financial")]
    found = ["email", *chance.sample(classes, 2)]
    stems = [*found, *(f"{chance.choice(WORDS)}_{chance.choice(WORDS)}" for _ in range(COLUMNS - len(found)))]
    columns = tuple(Column(f"{stem}_{at}", "TEXT") for at, stem in enumerate(stems))
    description = Description(name, Kind.TABLE, None, columns)
    dataset_id = session.datasets.describe(description)
    tags = [
        Tag(f"{each}_{at}", VOCABULARY.label(each), Status.SUGGESTED, "values match", chance.random())
        for at, each in enumerate(found)
    ]
    session.tags.record_scan(dataset_id, tags if number < 10 else tags[1:2], ())
    if number >= 10:
        sources, mask = (
            (chance.choice(made[:10]), chance.choice(made[number // 3 :][:40])),
            chance.choice([None, None, "hash"]),
        )
        sources = (made[0], sources[1]) if number < 40 else sources
        edges = (
            Edge(ColumnRef(sources[at >= 3].name, sources[at >= 3].columns[at].name), each.name, mask=mask)
            for at, each in enumerate(columns)
        )
        session.lineage.record(Flow(f"load.{title}", title, now(), (Write(name, WriteMode.ADD, tuple(edges)),)))
    report = DatasetReport(name, name, (), chance.randrange(10**6))
    session.profiles.add(dataset_id, report, "built-in")
    scored = sa.update(tables.profiles).filter_by(dataset_id=dataset_id).values(score=1 - chance.random() ** 4 / 2)
    session.connection.execute(scored)
    if number % 20 == 0:
        check = CheckResult("rows", None, "some", chance.choice([Outcome.PASSED] * 9 + [Outcome.FAILED]), 1)
        run = CheckRun(title, (CheckedDataset(title, (check,), report),))
        session.check_runs.add(run, ContractRef(str(name), ""), ())
    session.datasets.publish(dataset_id, number % 10 != 9, None)
    return description


def milliseconds(portal: Portal) -> dict[tuple[str, str], list[float]]:
    """When it is asked for again, and right after a dataset has changed."""
    paths = [
        *PAGES,
        *(f"/datasets/1{tab}" for tab in TABS),
        *(str(httpx.URL("/search", params={"q": q})) for q in SEARCHES),
    ]
    times = {}
    for user, own in (("ana", [*paths, "/review", "/staged", "/audit"]), ("vic", paths)):
        with httpx.Client(headers={"Authorization": f"Bearer {portal.server.token(user)}"}, timeout=120) as client:
            for path in own:
                times[user, path] = [
                    statistics.median(timed(portal, client, path, changes) for _ in range(ROUNDS))
                    for changes in (False, True)
                ]
    return times


def timed(portal: Portal, client: httpx.Client, path: str, changes: bool) -> float:
    if changes:
        with portal.site.hook.get_conn().writing("benchmark") as session:
            session.datasets.update(2, comment=str(time.time()))
    start = time.perf_counter()
    client.get(portal.home + path).raise_for_status()
    return 1000 * (time.perf_counter() - start)


def main() -> None:
    results = []
    for size in SIZES:
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            patch = stack.enter_context(pytest.MonkeyPatch.context())
            if sys.argv[1:] == ["postgres"]:
                url = stack.enter_context(running_postgres(find_programs())).url
                patch.setenv("AIRFLOW_CONN_CATALOG", url.replace("postgresql:", "governance-catalog:"))
                patch.setenv("AIRFLOW__GOVERNANCE__CATALOG_CONN_ID", "catalog")
            (folder / "site").mkdir()
            portal = Portal(stack.enter_context(running_server(folder / "site", migrated_database(folder))), patch)
            portal.site.policy(POLICY)
            fill(portal, size)
            results.append(milliseconds(portal))
    small, large = results
    rows = [
        ("steward" if user == "ana" else "reader", httpx.URL(path).params.get("q") or path, *compared)
        for (user, path), own in small.items()
        for compared in [
            [f"{one:.0f} > {other:.0f} ({other / one:.1f}x)" for one, other in zip(own, large[user, path], strict=True)]
        ]
    ]
    Console(width=170).print(table(["As", "Page or search", "Again (ms)", "After a change (ms)"], rows))


if __name__ == "__main__":
    main()
