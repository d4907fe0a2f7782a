import json
from contextlib import ExitStack
from dataclasses import replace
from urllib.parse import urlsplit

import pytest

from tests.faults.line import Line
from tests.support.buckets import bucket, endpoint  # noqa: F401
from tests.targets.conftest import db, maria, people, pg  # noqa: F401


@pytest.fixture
def line_to():
    with ExitStack() as stack:
        yield lambda port: stack.enter_context(Line(port))


@pytest.fixture(params=["postgres", "mariadb"])
def server(request):
    """Each kind of database that has one, empty."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def line(site, server, line_to):
    """The connection `far` leads through it to the server."""
    line = line_to(server.port)
    site.connect("far", replace(server, port=line.port))
    return line


@pytest.fixture
def lake_line(site, bucket, endpoint, line_to, monkeypatch):  # noqa: F811
    """The connection `far` leads through it to the bucket, and tries each request once."""
    line = line_to(urlsplit(endpoint).port)
    extra = {"endpoint_url": f"http://127.0.0.1:{line.port}", "config_kwargs": {"retries": {"total_max_attempts": 1}}}
    site.setenv(
        "AIRFLOW_CONN_FAR", json.dumps({"conn_type": "aws", "login": "x", "password": "unused", "extra": extra})
    )
    monkeypatch.setattr("s3fs.S3FileSystem.retries", 1)
    return line
