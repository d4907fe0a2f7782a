"""From an address to a running cluster."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager

from pyspark.sql import SparkSession

from airflow_governance.datasets.spark.cluster import Cluster, spark_errors
from airflow_governance.model.errors import UsageError

_DEFAULTS = {"spark.app.name": "governance", "spark.ui.showConsoleProgress": "false"}
_CONNECT_RETRIES = 7
"""About a minute and a half. Spark's client would wait ten minutes for a server that is down."""


@contextmanager
def cluster_at(address: str, settings: Mapping[str, str]) -> Iterator[Cluster]:
    """:param address: A master's URL, or `sc://` and a server of Spark Connect."""
    if not address.startswith("sc://") and (running := SparkSession.getActiveSession()):
        if running.conf.get("spark.master") != address:
            raise UsageError("This process already has a Spark session with another master. Pass that session.")
        with Cluster(running) as cluster:
            yield cluster
        return
    with ExitStack() as stack:
        with spark_errors("start"):
            session = (_connected if address.startswith("sc://") else _started)(address, settings)
        stack.callback(session.stop)
        yield stack.enter_context(Cluster(session))


def _started(master: str, settings: Mapping[str, str]) -> SparkSession:
    if master.startswith("local"):
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    return SparkSession.builder.master(master).config(map={**_DEFAULTS, **settings}).getOrCreate()


def _connected(address: str, settings: Mapping[str, str]) -> SparkSession:
    from pyspark.sql.connect.client.retries import DefaultPolicy
    from pyspark.sql.connect.session import SparkSession as RemoteSession

    session = RemoteSession.builder.remote(address).create()
    session.client.set_retry_policies([DefaultPolicy(max_retries=_CONNECT_RETRIES)])
    for name, value in settings.items():
        session.conf.set(name, value)
    return session  # type: ignore[return-value]
