import pytest

ROWS = range(30)


@pytest.mark.parametrize(("names", "values"), [("attribute", "value"), ("meta_key", "meta_value"), ("c1", "c2")])
def test_the_values_of_an_attribute_table(sensitive, fake, names, values):
    makers = {"dob": fake.date, "password": fake.password, "theme": lambda: "dark", "lang": lambda: "en"}
    rows = [(name, make()) for _ in ROWS for name, make in makers.items()]
    found = sensitive({names: [name for name, _ in rows], values: [value for _, value in rows]})
    assert (found[names], sorted(found[values])) == ([], ["birth_date", "nested_data", "password"])


@pytest.mark.parametrize(
    "table",
    [
        {"type": ["email", "phone", "web"], "value": ["12.50", "3.00", "7.25"]},
        {"account": ["income", "rent", "travel"], "value": ["1200", "300", "725"]},
        {"field": ["dob", "ssn", "password"], "description": ["When born", "The number", "Hashed"]},
        {"key": ["password_min_length", "theme"], "value": ["12", "dark"]},
    ],
)
def test_categories_and_settings_are_not_attributes(sensitive, table):
    assert not any(sensitive(table).values())


@pytest.mark.parametrize("above", [[], ["red"] * 60], ids=["title", "stacked"])
@pytest.mark.parametrize(
    ("header", "make", "expected"),
    [
        ("ssn", lambda f: f.ssn().replace("-", ""), "ssn"),
        ("Annual Salary", lambda f: str(f.random_int(40_000, 99_000)), "salary"),
        ("password", lambda f: f.password(special_chars=False), "password"),
        ("last_name", lambda f: f.last_name(), "last_name"),
    ],
)
def test_a_header_among_the_values(sensitive, fake, above, header, make, expected):
    assert sensitive({"Q3": [*above, header, *(make(fake) for _ in range(8))]}) == {"Q3": [expected]}


@pytest.mark.parametrize(
    "values",
    [
        ["password", "created_at", "order_total", "shipped_on"],
        ["ssn", "salary", "last_name", "password"],
        ["surname", "window", "garden", "pencil", "harvest"],
        ["Salary", "Rent", "Travel"],
        ["Village", "Forest", "Harbour", "Island"],
        ["income", "1200", "income", "300", "income", "725"],
    ],
)
def test_a_list_of_words_has_no_header(sensitive, values):
    assert sensitive({"item": values}) == {"item": []}
