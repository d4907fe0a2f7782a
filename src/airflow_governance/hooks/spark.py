"""From the `spark` argument to a workspace whose files are read on a cluster. Only then is pyspark imported."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib.util import find_spec
from typing import TYPE_CHECKING
from urllib.parse import quote

from airflow_governance.hooks.connections import connection
from airflow_governance.model.errors import UsageError

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from airflow_governance.jobs.workspace import Workspace

_ADDRESS = re.compile(r"\w+://.*|local(-cluster)?\[.*\]|local|yarn")


@contextmanager
def on_spark(workspace: Workspace, spark: str | SparkSession | None) -> Iterator[Workspace]:
    """:param spark: A connection's id, a master's URL, an `sc://` address or a session. None is this machine alone."""
    if not spark:
        yield workspace
        return
    if not find_spec("pyspark"):
        raise UsageError("Spark needs pyspark. Install this package's `spark` extra.")
    from airflow_governance.datasets.spark.cluster import Cluster
    from airflow_governance.datasets.spark.sessions import cluster_at

    with cluster_at(*address_of(spark)) if isinstance(spark, str) else Cluster(spark) as cluster:
        yield replace(workspace, cluster=cluster)


def address_of(spark: str) -> tuple[str, dict[str, str]]:
    """With Spark's settings. A connection is read as the Apache Spark provider's hooks read it."""
    if _ADDRESS.fullmatch(spark):
        if "token=" in spark:
            raise UsageError("The address of Spark holds a token. Put it in a connection, and name that.")
        return spark, {}
    found = connection(spark)
    if found.conn_type not in ("spark", "spark_connect") or not found.host:
        raise UsageError(f"The connection {spark!r} needs the type spark or spark_connect, and a host.")
    extra, address = found.extra_dejson, found.host + (f":{found.port}" if found.port else "")
    settings = {name: str(value) for name, value in extra.items() if name.startswith("spark.")}
    if found.conn_type == "spark":
        return address if _ADDRESS.fullmatch(address) else f"spark://{address}", settings
    given = {"user_id": found.login, "token": found.password, "use_ssl": extra.get("use_ssl")}
    options = "".join(f";{name}={quote(str(value), safe='')}" for name, value in given.items() if value)
    return f"sc://{address.removeprefix('sc://')}/{options}", settings
