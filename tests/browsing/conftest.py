import pytest

from tests.support import crm


@pytest.fixture
def filled(any_site):
    crm.fill(any_site, any_site.sqlite())
    return any_site
