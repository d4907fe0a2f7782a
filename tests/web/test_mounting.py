"""The app below a base path, with no server."""

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from airflow_governance.web import mounting


@pytest.mark.parametrize("path", ["/team/airflow/governance/search", "/governance/search"])
def test_a_proxy_may_keep_the_base_path_or_take_it_off(monkeypatch, path):
    inner, airflow = FastAPI(), FastAPI()
    inner.get("/search")(lambda: "found")
    monkeypatch.setattr("airflow_governance.web.app.create_app", lambda: inner)
    monkeypatch.setattr(mounting, "_app", mounting.cache(mounting._app.__wrapped__))
    airflow.mount(mounting.PREFIX, mounting.APPS[0]["app"])
    assert TestClient(airflow, root_path="/team/airflow").get(path).json() == "found"
