"""One Spark for all tests: two executors in processes of their own, and a server of Spark Connect in its driver."""

from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from airflow_governance.hooks import CatalogHook
from tests.support.postgres import free_port
from tests.support.site import Site
from tests.support.spark import FILES, running_spark, spread_small_files
from tests.support.stores import Store

MASTER = "local-cluster[2,1,1024]"
pytest.register_assert_rewrite("tests.spark.masking", "tests.spark.measuring")


@dataclass(frozen=True)
class Spark:
    session: object
    folder: Path
    connect_port: int
    master = MASTER

    def all_that_it_shows(self):
        """Its configuration, the logs of the driver and the executors, and the event log, of which the UI is made."""
        self.session.sparkContext._jsc.sc().listenerBus().waitUntilEmpty()
        files = [self.folder / "spark.log", *self.folder.glob("events/*"), *self.folder.glob("work/*/*/std*")]
        return repr(self.session.sparkContext.getConf().getAll()).encode() + b"".join(map(Path.read_bytes, files))


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    home, port = tmp_path_factory.mktemp("spark"), free_port()
    (home / "events").mkdir()
    settings = {
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": port,
        "spark.eventLog.enabled": True,
        "spark.eventLog.dir": str(home / "events"),
        "spark.eventLog.compress": False,
        "spark.eventLog.rolling.enabled": False,
    }
    with running_spark(home, MASTER, settings) as session:
        yield Spark(session, home, port)


@pytest.fixture(scope="module")
def cluster(spark):
    from airflow_governance.datasets.spark.cluster import Cluster

    with Cluster(spark.session.newSession()) as cluster:
        yield cluster


class SparkHook(CatalogHook):
    cluster = None

    def workspace(self):
        return replace(super().workspace(), cluster=self.cluster)


class SparkSite(Site):
    """Its jobs run on Spark, unless `cluster` is None."""

    @property
    def hook(self):
        hook = SparkHook(policy=self.policy_file, actor="steward")
        hook.cluster = self.cluster
        return hook

    def both(self, job):
        """What the job gives on Spark, and on one machine."""
        cluster, on_spark = self.cluster, job()
        self.cluster = None
        try:
            return on_spark, job()
        finally:
            self.cluster = cluster


@pytest.fixture
def site(tmp_path, monkeypatch, cluster):
    spread_small_files(monkeypatch)
    site = SparkSite(tmp_path, monkeypatch).init()
    site.cluster = cluster
    with cluster.unloading():
        yield site


@pytest.fixture(params=FILES)
def store(request, site):
    return Store(request.param, site, request)
