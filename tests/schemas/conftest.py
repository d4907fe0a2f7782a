import pytest

from airflow_governance.jobs.discover import Selection
from airflow_governance.jobs.mask_schema import mask_schema
from airflow_governance.model.schema_copies import Schema


@pytest.fixture
def connect(site, request):
    """Makes an empty database of a kind, behind a connection."""

    def make(conn_id, kind="postgres"):
        if kind == "sqlite":
            return site.sqlite(conn_id)
        return site.connect(conn_id, request.getfixturevalue(f"{kind}_server").create_sibling())

    return make


@pytest.fixture
def production(connect):
    return connect("production")


@pytest.fixture
def staging(connect):
    return connect("staging")


@pytest.fixture
def refresh(site):
    """Copies a schema, and gives the result's JSON."""

    def run(source="production", target="staging", include=(), exclude=(), workspace=None, **options):
        ends = (Schema(*each.split(":")) for each in (source, target))
        return mask_schema(workspace or site.hook.workspace(), *ends, Selection(include, exclude), **options).to_json()

    return run
