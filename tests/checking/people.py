"""Rows of which one breaks a rule, and has sensitive values in other columns."""

PEOPLE = {
    "id": [5, 6, 7, 8],
    "email": ["aa@x.org", "bo@x.org", "kim@x.org", "zz@x.org"],
    "ssn": ["428-61-3057", "536-90-4399", "312-58-7741", "213-46-8915"],
    "stock": [3, 4, -1, 9],
}
SECRETS = (*PEOPLE["email"], *PEOPLE["ssn"])
STOCK = {"name": "stock", "logicalType": "integer", "logicalTypeOptions": {"minimum": 0}}


def as_csv(site, name="things.csv", **changes):
    columns = PEOPLE | changes
    lines = [columns, *zip(*columns.values(), strict=True)]
    return site.write(name, "".join(",".join(map(str, line)) + "\n" for line in lines))


def shown_rows(run):
    return [row for check in run.to_json(with_rows=True)["checks"] for row in check["failed_rows"]]


def assert_no_secret(*texts):
    assert [secret for secret in SECRETS for text in texts if secret in str(text)] == []
