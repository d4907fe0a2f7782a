import pytest

from tests.support.buckets import bucket, endpoint  # noqa: F401
from tests.support.samples import PEOPLE


@pytest.fixture(params=["sqlite", "postgres", "mariadb"])
def db(request, site):
    """Each kind of database, empty, behind the connection `db`."""
    return site.sqlite() if request.param == "sqlite" else site.connect("db", request.getfixturevalue(request.param))


@pytest.fixture
def pg(site, postgres):
    return site.connect("db", postgres)


@pytest.fixture
def maria(site, mariadb):
    return site.connect("db", mariadb)


@pytest.fixture
def people(site):
    return site.write("people.csv", PEOPLE)
