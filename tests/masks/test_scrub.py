import pytest

from airflow_governance.model.errors import UsageError

NOTES = (
    "id,email,notes\n1,kim@example.org,Ask Maria Rodriguez at kim@example.org about the 3 lamps.\n2,,Fragile.\n3,,\n"
)


def scrubbed(site, mask, target="copy.parquet"):
    site.rules(f"{{when: {{column: notes}}, mask: {mask}}}")
    return site.mask(site.write("a.csv", NOTES), target)


@pytest.mark.parametrize(
    ("mask", "expected"),
    [
        ("scrub", "Ask <PERSON_NAME> at <EMAIL> about the 3 lamps."),
        ("{scrub: {with: redact}}", "Ask #### at #### about the 3 lamps."),
        ("{scrub: {with: {redact: {keep_first: 1}}}}", "Ask M############## at k############## about the 3 lamps."),
        ("{scrub: {with: nullify}}", "Ask  at  about the 3 lamps."),
    ],
)
def test_spans_are_replaced_by_their_class_or_by_another_mask(site, mask, expected):
    assert scrubbed(site, mask)["notes"] == [expected, "Fragile.", None]


def test_a_hashed_span_joins_with_a_hashed_column(site):
    copy = scrubbed(site, "{scrub: {with: hash}}", "copy.csv")
    assert f" at {copy['email'][0]} about" in copy["notes"][0]
    assert "Maria" not in copy["notes"][0]
    assert site.result.to_xcom()["masked"]["notes"] == "scrub(with=hash)"


def test_a_span_can_not_be_kept(site):
    with pytest.raises(UsageError, match=r"line 4.*there is no mask 'keep'"):
        scrubbed(site, "{scrub: {with: keep}}")


def test_only_text_can_be_scrubbed(site):
    site.rules("{when: {column: id}, mask: scrub}")
    with pytest.raises(UsageError, match="can't mask 'id': `scrub` needs text"):
        site.mask(site.write("a.csv", NOTES))
