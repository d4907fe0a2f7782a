import time
from urllib.parse import urlencode

import pytest

ROWS = range(60)
PEOPLE = {
    "python dict": (
        lambda f: str({"first_name": f.first_name(), "dob": f.date_of_birth()}),
        {"first_name", "birth_date"},
    ),
    "constructor": (lambda f: f"Row(id=1, surname={f.last_name()!r})", {"last_name"}),
    "cut json": (lambda f: f'{{"dob": "{f.date()}", "note": "it was cu', {"birth_date"}),
    "xml": (lambda f: f"<p><name>{f.name()}</name><dob>{f.date()}</dob></p>", {"person_name", "birth_date"}),
    "xml attribute": (lambda f: f'<?xml version="1.0"?><x:row salary="{f.random_int()}"/>', {"salary"}),
    "named element": (lambda f: f'<r><field name="dob"><![CDATA[{f.date()}]]></field></r>', {"birth_date"}),
    "pairs": (lambda f: f"name={f.first_name()};dob={f.date()};salary=50000", {"birth_date", "salary"}),
    "log line": (lambda f: f'level=info last_name={f.last_name()} msg="signed in"', {"last_name"}),
    "labels": (lambda f: f"Name: {f.name()}, Plan: gold", {"person_name"}),
    "hstore": (lambda f: f'"plan"=>"gold", "password"=>"{f.password()}"', {"password"}),
    "url": (lambda f: "https://x.org/u?" + urlencode({"to": f.email(), "name": f.name()}), {"email", "person_name"}),
    "query": (lambda f: urlencode({"n": 1, "who": f.name()}), {"person_name"}),
    "list": (lambda f: f"{f.name()}; {f.name()}", {"person_name"}),
    "comma list": (lambda f: f"{f.name()}, {f.name()} and {f.name()}", {"person_name"}),
    "composite": (lambda f: f"({f.first_name()},{f.date_of_birth(minimum_age=30)},8)", {"first_name", "birth_date"}),
    "array": (lambda f: f'{{"{f.name()}","{f.name()}"}}', {"person_name"}),
    "python list": (lambda f: str([f.name(), f.name()]), {"person_name"}),
    "json row": (lambda f: f'[1, "{f.name()}", "x", "y", 4]', {"person_name"}),
    "list in json": (lambda f: f'{{"with": "{f.name()}; {f.name()}"}}', {"person_name"}),
}
THINGS = {
    "url": lambda f: f"{f.uri()}?q={f.word()}&page={f.random_int()}&utm_source=email&sort=name",
    "filter": lambda f: f"/shop?gender={f.random_element(['male', 'female'])}&size=M&color={f.color_name()}",
    "html": lambda f: f'<div class="a"><h2>{f.word()}</h2><p>{f.sentence()}</p><b>Blue Ridge</b></div>',
    "config": lambda f: f"host=db{f.random_digit()};port=5432;user=app;address=localhost;name=prod",
    "xml": lambda f: f"<item><name>{f.color_name()} Chair</name><price>{f.random_int()}</price></item>",
    "dict": lambda f: str({"sku": f.ean8(), "size": (3, 4), "email_opt_in": True}),
    "tags": lambda f: "|".join(f.words()),
    "colours": lambda f: f"{f.color_name()}; {f.color_name()}",
    "firms": lambda f: f"{f.last_name()}, {f.last_name()} and {f.last_name()}",
    "range": lambda f: f"[{f.random_int()},{f.random_int()})",
    "user agent": lambda f: f.user_agent(),
}


@pytest.mark.parametrize(("make", "expected"), PEOPLE.values(), ids=PEOPLE)
def test_the_fields_of_structured_text_are_found(sensitive, fake, make, expected):
    whole, *leaves = sensitive({"payload": [make(fake) for _ in ROWS]})["payload"]
    assert whole == "nested_data"
    assert expected <= set(leaves)


@pytest.mark.parametrize("make", THINGS.values(), ids=THINGS)
def test_structured_text_about_things_is_left_alone(sensitive, fake, make):
    assert sensitive({"payload": [make(fake) for _ in ROWS]}) == {"payload": []}


def test_values_that_a_spreadsheet_keeps_as_text(sensitive, fake):
    table = {"a": [f'="{fake.ssn()}"' for _ in ROWS], "b": [f"'{fake.credit_card_number('visa16')}" for _ in ROWS]}
    assert sensitive(table) == {"a": ["ssn"], "b": ["credit_card"]}


@pytest.mark.parametrize("start", ["", "{'a': ", "a=", "<a>", "("])
@pytest.mark.parametrize(
    "piece", ["(", "{a=", ",'", '"', "a ", "<a ", "<a b='", ";", " ", "a=b ", "{'key':'a','value':"]
)
def test_time_is_linear(sensitive, start, piece):
    started = time.process_time()
    sensitive({"x": [f"{start}{piece * 10_000})"]})
    assert time.process_time() - started < 2
