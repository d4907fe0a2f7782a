"""An S3 server on loopback, started for the tests."""

import atexit
import json
import uuid
from functools import cache

import boto3
import pytest
from moto.server import ThreadedMotoServer


@cache
def started():
    """One serves all tests."""
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    atexit.register(server.stop)
    return f"http://127.0.0.1:{server.get_host_and_port()[1]}"


@pytest.fixture
def endpoint():
    return started()


@pytest.fixture
def bucket(site, endpoint):
    connection = {"conn_type": "aws", "login": "x", "password": "unused", "extra": {"endpoint_url": endpoint}}
    site.setenv("AIRFLOW_CONN_LAKE", json.dumps(connection))
    credentials = {"aws_access_key_id": "x", "aws_secret_access_key": "unused", "region_name": "us-east-1"}
    return boto3.resource("s3", endpoint_url=endpoint, **credentials).create_bucket(Bucket=f"b{uuid.uuid4().hex}")
