"""A real API server with a few users. It reads the catalog and the policy for each request, so tests can share it."""

import json
import shutil
from contextlib import contextmanager

import httpx
import pytest

from tests.support.airflow import Airflow
from tests.support.site import Site

ROLES = {"ana": "op", "vic": "viewer", "olga": "viewer", "uma": "user"}
PASSWORD = "made-up"


class Server:
    def __init__(self, airflow, address):
        self.airflow, self.address, self.environment = airflow, address, airflow.site.environment
        self.tokens = {}

    def token(self, user):
        if user not in self.tokens:
            login = httpx.post(f"{self.address}/auth/token", json={"username": user, "password": PASSWORD}, timeout=120)
            self.tokens[user] = login.json()["access_token"]
        return self.tokens[user]


@contextmanager
def running_server(folder, database):
    with pytest.MonkeyPatch.context() as patch:
        site = Site(folder, patch)
        airflow = Airflow(site, database)
        site.sqlite()
        site.policy("")
        passwords = site.write("passwords.json", json.dumps(dict.fromkeys(ROLES, PASSWORD)))
        site.setenv("AIRFLOW__GOVERNANCE__POLICY", str(site.policy_file))
        site.setenv("AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS", ",".join(map(":".join, ROLES.items())))
        site.setenv("AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE", str(passwords))
        with airflow.serving("all") as address:
            server = Server(airflow, address)
            patch.undo()
            yield server


class Portal:
    """The server, with an empty catalog, an empty database `db` and an empty policy."""

    def __init__(self, server, monkeypatch):
        self.server, self.airflow, self.home = server, server.airflow, f"{server.address}/governance"
        self.site = self.airflow.site = Site(server.airflow.site.folder, monkeypatch)
        for name, value in server.environment.items():
            if name.startswith("AIRFLOW"):
                monkeypatch.setenv(name, value)
        for folder in (self.site.home / "governance", self.site.folder / "data"):
            shutil.rmtree(folder, ignore_errors=True)
        self.site.init().policy("")
        self.database = self.site.sqlite()

    def request(self, user, method, path, status=200, **options):
        headers = {"Authorization": f"Bearer {self.server.token(user)}"} if user else {}
        headers |= options.pop("headers", {})
        response = httpx.request(method, self.home + path, headers=headers, timeout=120, **options)
        assert status in (None, response.status_code), f"{method} {path} as {user}: {response.text[-1500:]}"
        return response

    def get(self, user, path, status=200, **parameters):
        return self.request(user, "GET", f"/api/v1{path}", status, params=parameters).json()

    def post(self, user, path, status=200, **body):
        return self.request(user, "POST", f"/api/v1{path}", status, json=body).json()

    def ids(self):
        return {each.name.title: each.id for each in self.site.hook.datasets()}
