"""A Spark that starts quickly, and the `--on-spark` switch, which runs the suites of the other engines there."""

import shutil
import sys
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from airflow_governance.hooks.installation import Installation
from tests.support.site import Site

FILES = ("csv", "parquet")
"""The stores that Spark reads."""

_QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:ReservedCodeCacheSize=256m"
_LOGGING = """
rootLogger.level = {level}
rootLogger.appenderRef.file.ref = file
appender.file.type = File
appender.file.name = file
appender.file.fileName = {folder}/spark.log
appender.file.layout.type = PatternLayout
appender.file.layout.pattern = %p %c: %m%n%ex
"""
_SETTINGS = {
    "spark.driver.extraJavaOptions": _QUICK_START,
    "spark.executor.extraJavaOptions": _QUICK_START,
    "spark.master.rest.enabled": False,
    "spark.ui.enabled": False,
    "spark.ui.showConsoleProgress": False,
    "spark.sql.shuffle.partitions": 2,
    "spark.sql.adaptive.enabled": False,
    "spark.sql.codegen.wholeStage": False,
    "spark.locality.wait": 0,
    "spark.task.maxFailures": 1,
}


@contextmanager
def running_spark(home, master, settings, log_level="info"):
    pyspark = pytest.importorskip("pyspark", reason="the spark extra is not installed")
    if not shutil.which("java"):
        pytest.skip("Java is not installed")
    # Workers write below Spark's home, so it gets one outside the environment.
    for name in ("bin", "jars", "python"):
        (home / name).symlink_to(Path(pyspark.__file__).parent / name)
    (home / "conf").mkdir()
    (home / "conf/log4j2.properties").write_text(_LOGGING.format(folder=home, level=log_level))
    settings = _SETTINGS | {"spark.sql.warehouse.dir": str(home / "warehouse")} | settings
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(home)
        environment = {"SPARK_HOME": home, "SPARK_SCALA_VERSION": "2.13", "PYSPARK_PYTHON": sys.executable}
        for name, value in (environment | {"SPARK_LOCAL_IP": "127.0.0.1"}).items():
            patch.setenv(name, str(value))
        session = pyspark.sql.SparkSession.builder.master(master).config(map=settings).getOrCreate()
    yield session
    java = session.sparkContext._gateway.proc
    session.stop()
    java.stdin.close()
    java.wait(60)


def spread_small_files(monkeypatch):
    """A file of a few hundred rows then goes to several tasks."""
    monkeypatch.setattr("airflow_governance.datasets.spark.dataset._LEAST_TASK_BYTES", 8_000)


class OnSpark:
    """A plugin that keeps the tests whose store is a file and those marked `files`, and gives all jobs a cluster."""

    def pytest_collection_modifyitems(self, config, items):
        config.hook.pytest_deselected(items=[each for each in items if not _suits_spark(each)])
        items[:] = filter(_suits_spark, items)

    @pytest.fixture(scope="session")
    def only_cluster(self, tmp_path_factory):
        from airflow_governance.datasets.spark.cluster import Cluster

        # Compiling an expression takes longer than these few rows do.
        settings = {"spark.sql.codegen.factoryMode": "NO_CODEGEN", "spark.driver.memory": "2g"}
        with (
            running_spark(tmp_path_factory.mktemp("spark"), "local[1]", settings, "warn") as session,
            Cluster(session) as cluster,
        ):
            yield cluster

    @pytest.fixture(autouse=True)
    def jobs_run_on_spark(self, only_cluster, monkeypatch):
        alone = Installation.workspace
        monkeypatch.setattr(Installation, "workspace", lambda *a, **k: replace(alone(*a, **k), cluster=only_cluster))
        monkeypatch.setattr(Site, "mask", _mask_into_a_folder)
        spread_small_files(monkeypatch)
        with only_cluster.unloading():
            yield


def _mask_into_a_folder(site, source, target=None, mask=Site.mask, **options):
    """Spark writes only folders, so one stands in for the file that a test gets if it names none."""
    if target:
        return mask(site, source, target, **options)
    mask(site, source, "out/copy/", **options)
    return None if options.get("dry_run") else pq.read_table(site.folder / "out/copy").to_pydict()


def _suits_spark(item):
    if item.get_closest_marker("one_machine") or item.path.parent.name == "spark":
        return False
    store = item.callspec.params.get("store") if hasattr(item, "callspec") else None
    return store in FILES if store else bool(item.get_closest_marker("files"))
