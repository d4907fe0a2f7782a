"""How the catalog's costs grow: discovery, a tag through many edges, and one task in a small and a large catalog.

usage: python -m benchmarks.catalog [postgres] [EDGES]

EDGES times only a tag that reaches so many, to find where the limit lies. A search checks it, so stay under 500,000.
"""

import os
import statistics
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from airflow_governance.hooks import CatalogHook
from airflow_governance.model.lineage import Edge, Flow, Write, WriteMode, now
from airflow_governance.model.names import ColumnRef, DatasetName
from benchmarks.harness import PROGRAMS, ROUNDS, WORK, measure
from tests.support.postgres import find_programs, running_server

COLUMNS = [f"c{number}" for number in range(20)]


@contextmanager
def empty_catalog(server):
    with tempfile.TemporaryDirectory(dir=WORK) as home:
        os.environ["AIRFLOW_HOME"] = home
        if "postgres" in sys.argv[1:]:
            os.environ["AIRFLOW_CONN_CATALOG"] = server.create_sibling().url.replace("postgresql:", "postgres:")
            os.environ["AIRFLOW__GOVERNANCE__CATALOG_CONN_ID"] = "catalog"
        governance("init")
        yield Path(home)


def governance(*arguments):
    return measure(PROGRAMS / "governance", *arguments)[0]


def discover(server, tables):
    """Seconds for the first discovery, and for one that finds no change."""
    database, columns = server.create_sibling(), ", ".join(f"{name} text" for name in COLUMNS[1:])
    for first in range(0, tables, 100):
        database.run(";".join(f"create table t{n} (c0 int primary key, {columns})" for n in range(first, first + 100)))
    os.environ["AIRFLOW_CONN_DB"] = database.url.replace("postgresql:", "postgres:")
    with empty_catalog(server):
        return [governance("discover", "db", "--json") for _ in range(2)]


def propagate(server, edges):
    """Seconds to tag the root of a tree of copies, to untag it, and to mask a small file that is no part of it."""
    with empty_catalog(server) as home:
        root, other = home / "root.csv", home / "other.csv"
        for file in (root, other):
            file.write_text(f"{','.join(COLUMNS)}\n{','.join('1' * len(COLUMNS))}\n")
        governance("profile", root, other)
        names = [DatasetName("file", str(root))]
        with CatalogHook().get_conn().writing("benchmark") as session:
            for number in range(edges // len(COLUMNS)):
                names.append(DatasetName("postgres://db:5432", f"dw.public.t{number}"))
                into = tuple(Edge(ColumnRef(names[number // 4], name), name) for name in COLUMNS)
                write = Write(names[-1], WriteMode.REPLACE, into, tuple(COLUMNS))
                session.lineage.record(Flow("copy", str(number), now(), (write,)))
        tagging = governance("tag", root, "*", "PII")
        assert len(CatalogHook().search("PII")) == edges + len(COLUMNS)
        masking = statistics.median(governance("mask", other, home / "copy.csv") for _ in range(ROUNDS))
        return tagging, governance("untag", root, "*", "PII"), masking


def main():
    WORK.mkdir(exist_ok=True)
    with running_server(find_programs()) as server:
        if sys.argv[-1].isdecimal():
            print(
                "tag {:.1f} s, untag {:.1f} s, mask another file {:.2f} s".format(*propagate(server, int(sys.argv[-1])))
            )
            return
        for job, sizes, unit, steps in (
            (discover, (200, 2_000), "tables", ("discover", "discover again")),
            (propagate, (10_000, 100_000), "edges", ("tag", "untag", "mask another file")),
        ):
            for step, small, large in zip(steps, *(job(server, size) for size in sizes), strict=True):
                times = f"{small:6.2f} s with {sizes[0]:,} {unit}, {large:6.2f} s with {sizes[1]:,}"
                print(f"{step:18}{times}: {large / small:.1f}x")


if __name__ == "__main__":
    main()
