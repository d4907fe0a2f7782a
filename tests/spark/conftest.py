"""One Spark for all tests: two executors in processes of their own, and a server of Spark Connect in its driver."""

import shutil
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from airflow_governance.datasets.spark import dataset
from airflow_governance.hooks import CatalogHook
from tests.support.postgres import free_port
from tests.support.site import Site
from tests.support.stores import Store

MASTER = "local-cluster[2,1,1024]"
_QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
_LOGGING = """
rootLogger.level = info
rootLogger.appenderRef.file.ref = file
appender.file.type = File
appender.file.name = file
appender.file.fileName = {folder}/spark.log
appender.file.layout.type = PatternLayout
appender.file.layout.pattern = %p %c: %m%n%ex
"""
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
    pyspark = pytest.importorskip("pyspark", reason="the spark extra is not installed")
    if not shutil.which("java"):
        pytest.skip("Java is not installed")
    # Workers write below Spark's home, so it gets one outside the environment.
    home, port = tmp_path_factory.mktemp("spark"), free_port()
    for name in ("bin", "jars", "python"):
        (home / name).symlink_to(Path(pyspark.__file__).parent / name)
    for name in ("conf", "events"):
        (home / name).mkdir()
    (home / "conf/log4j2.properties").write_text(_LOGGING.format(folder=home))
    settings = {
        "spark.driver.extraJavaOptions": _QUICK_START,
        "spark.executor.extraJavaOptions": _QUICK_START,
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": port,
        "spark.master.rest.enabled": False,
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
        "spark.eventLog.enabled": True,
        "spark.eventLog.dir": str(home / "events"),
        "spark.eventLog.compress": False,
        "spark.eventLog.rolling.enabled": False,
        "spark.sql.warehouse.dir": str(home / "warehouse"),
        "spark.sql.shuffle.partitions": 2,
        "spark.sql.adaptive.enabled": False,
        "spark.sql.codegen.wholeStage": False,
        "spark.locality.wait": 0,
        "spark.task.maxFailures": 1,
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(home)
        environment = {"SPARK_HOME": home, "SPARK_SCALA_VERSION": "2.13", "PYSPARK_PYTHON": sys.executable}
        for name, value in (environment | {"SPARK_LOCAL_IP": "127.0.0.1"}).items():
            patch.setenv(name, str(value))
        session = pyspark.sql.SparkSession.builder.master(MASTER).config(map=settings).getOrCreate()
    yield Spark(session, home, port)
    java = session.sparkContext._gateway.proc
    session.stop()
    java.stdin.close()
    java.wait(60)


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
    # A file of a few hundred rows is then spread over several tasks.
    monkeypatch.setattr(dataset, "_LEAST_TASK_BYTES", 8_000)
    site = SparkSite(tmp_path, monkeypatch).init()
    site.cluster = cluster
    yield site
    cluster.unload()


@pytest.fixture(params=["csv", "parquet"])
def store(request, site):
    return Store(request.param, site, request)
