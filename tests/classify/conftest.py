import pyarrow as pa
import pytest
from faker import Faker

from airflow_governance.classify import ColumnSample, classify


@pytest.fixture(scope="session")
def sensitive():
    """The sensitive classes of each column of a table, which is given as a mapping from names to values."""

    def find(columns, **options):
        arrays = {name: pa.array(values) for name, values in columns.items()}
        found = classify([ColumnSample(name, values, values.type) for name, values in arrays.items()], **options)
        return {
            name: [finding.data_class for finding in findings if finding.classification]
            for name, findings in zip(columns, found, strict=True)
        }

    return find


@pytest.fixture
def fake():
    maker = Faker("en_US")
    maker.seed_instance(1)
    return maker
