import json

import pytest

from tests.datasets.test_object_storage import bucket, endpoint  # noqa: F401
from tests.support.samples import PEOPLE

pytestmark = pytest.mark.slow


def test_a_report_goes_to_object_storage(governance, bucket):  # noqa: F811
    bucket.put_object(Key="in/people.csv", Body=PEOPLE)
    root = f"s3://lake@{bucket.name}"
    answer = governance("profile", f"{root}/in/people.csv", "--report", f"{root}/out/people.json", "--json")
    assert json.loads(bucket.Object("out/people.json").get()["Body"].read()) == answer
    assert answer[0]["columns"][0]["distribution"]["max"] == 3
