import pyarrow as pa
import pytest

from airflow_governance.classify import ColumnSample, classify

MARKERS = [f"zq-marker-{number}" for number in range(20)]
CLEAR_NAMES = {
    "ssn": "ssn",
    "Home Phone": "phone",
    "backup_email": "email",
    "E-Mail-Adresse": "email",
    "DOB": "birth_date",
    "date_of_birth": "birth_date",
    "fecha_de_nacimiento": "birth_date",
    "customerFirstName": "first_name",
    "CUSTLASTNAME": "last_name",
    "apellido2": "last_name",
    "prénom": "first_name",
    "Father's Name": "person_name",
    "customers_name": "person_name",
    "patient_name": "person_name",
    "policy_holder_name": "person_name",
    "billingzip": "postal_code",
    "address_line_2": "street_address",
    "Straße": "street_address",
    "ip_address": "ip_address",
    "password_hash": "password",
    "passport_no": "passport",
    "tax_id": "tax_id",
}


@pytest.mark.parametrize("values", [MARKERS, []], ids=["odd values", "no values"])
@pytest.mark.parametrize(("name", "expected"), CLEAR_NAMES.items())
def test_a_clear_name_is_enough(sensitive, name, expected, values):
    assert sensitive({name: values}) == {name: [expected]}


@pytest.mark.parametrize("values", [MARKERS, []], ids=["odd values", "no values"])
@pytest.mark.parametrize(
    "name",
    [
        "email_opt_in",
        "has_phone",
        "city_id",
        "address_type",
        "product_name",
        "file_name",
        "password_changed_at",
        "market_cap",
        "hire_date",
        "customer_id",
        "capacity",
        "non_pii",
        "web_address",
        "last_login_at",
    ],
)
def test_a_name_about_something_else_is_not(sensitive, name, values):
    assert sensitive({name: values}) == {name: []}


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("email", [True, False]),
        ("phone", [0, 1, 1]),
        ("clicks_email", [14, 250]),
        ("city", [3, 17]),
        ("last", [12.5, 13.75]),
        ("long", [1200, 3400]),
        ("created_ms", [1760000000008, 1760000001238]),
    ],
)
def test_values_overrule_a_name(sensitive, name, values):
    assert sensitive({name: values}) == {name: []}


def test_a_name_alone_says_that_no_values_were_seen():
    ((finding,),) = classify([ColumnSample("ssn", pa.nulls(0), pa.string())])
    assert (finding.reason, finding.match_rate) == ("name suggests it; no values seen", None)


@pytest.mark.parametrize(
    ("comment", "expected"),
    [("Social security number of the customer", "PII"), ("Template used to send email", None), ("Not PII", None)],
)
def test_a_comment_counts_as_a_name(comment, expected):
    (findings,) = classify([ColumnSample("attr_7", pa.array(MARKERS), pa.string(), comment)])
    assert next((finding.classification for finding in findings), None) == expected


def test_name_depends_on_what_the_table_is_about(sensitive):
    assert sensitive({"name": MARKERS}, table="customers")["name"] == ["person_name"]
    assert sensitive({"name": MARKERS, "email": MARKERS})["name"] == ["person_name"]
    assert sensitive({"name": ["Person 1", "Person 2"], "email": MARKERS[:2]})["name"] == ["person_name"]
    assert sensitive({"name": MARKERS}, table="products")["name"] == []
    assert sensitive({"name": ["Acme Ltd", "Bolt & Sons"], "email": MARKERS[:2]})["name"] == []


def test_only_plain_degrees_are_coordinates(sensitive):
    found = sensitive({"lat": [42.5, -3.25], "latitude": [425000000, 31000000], "lon": ["70°55'W", "3°10'E"]})
    assert found == {"lat": ["latitude"], "latitude": ["geo_position"], "lon": ["geo_position"]}


def test_binary_columns_go_by_their_names(sensitive):
    blobs = [b"\xff\xd8\xff", b"\x89PNG"]
    found = sensitive(dict.fromkeys(["photo", "signature", "password", "payload", "account"], blobs))
    assert [name for name, classes in found.items() if classes] == ["photo", "signature", "password"]
