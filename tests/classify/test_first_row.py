import pytest
from faker import Faker
from hypothesis import given
from hypothesis import strategies as st

from airflow_governance.classify import judge_first_row
from airflow_governance.model.findings import FirstRow

TAKEN_FOR_NAMES = (FirstRow.NAMES, FirstRow.SENSITIVE_NAMES, FirstRow.PROBABLY_NAMES)


def judge(text):
    first, *below = (line.split(",") for line in text.split("|"))
    return judge_first_row(first, below)


@pytest.mark.parametrize(
    "text",
    [
        "c1,c2,c3|John,Smith,Boston",
        "a,b|x,y|a,c",
        "a,b",
        "x|1|2",
        "foo,bar|1,2",
        "country,2019,2020|France,3.5,4|Peru,2,1",
        "region,2020-01-01,2020-01-02|North,3,4",
        ",name,age|0,Kim,31",
        "First Name,Last Name|John,Smith",
        "First Name,Last Name",
        "Name,City|John,Boston|Name,City|Mary,Austin",
        "Vorname,Nachname,Ort|Hans,Meier,Bonn",
        "Keresztnév,Vezetéknév,Életkor|Anna,Nagy,31",
        "email|kim@example.org",
        "notes|Left at the door|Rang twice",
        "status|open|closed",
        "Customer,Product|Acme,Lamp",
        "id,ssn,email",
        "address1,address2|12 Oak Street,Apt 3",
        "gate,captain|A12,John Smith|B7,Mary Jones",
        "q1,q2,total|4,5,9",
        "name,type|id,integer|name,text",
        "colour,shape|red,round|blue,square",
        "How did you hear about us?,Anything else?|A friend,No thanks",
    ],
)
def test_ordinary_headers_are_accepted(text):
    assert judge(text) in TAKEN_FOR_NAMES


@pytest.mark.parametrize(
    "text",
    [
        "John,Smith,Boston",
        "John,Smith,Boston|Mary,Jones,Austin",
        "john,smith",
        "Xolqani,Vrubleth|Tazmeer,Okwundu",
        "xolqani,vrubleth|tazmeer,okwundu",
        "Xolqani Vrubleth",
        "Xolqani,Vrubleth,Manager|Tazmeer,Okwundu,Clerk",
        "Xolqani,N/A,|Tazmeer,31,2020-01-01",
        "John,Smith,withheld|Mary,Jones,31|Peter,Miller,45",
        "Mark,Price|Mary,Jones|Peter,Miller",
        "Grant Page,Home|Mary Jones,Work",
        "name,email,kim@example.org|a,b,c",
        "312-58-7741",
        "12 Oak Street|9 Elm Road",
        "Xolqani,M|Tazmeer,F",
        "Xolqani,active|Tazmeer,active",
        "jsmith42|adoe17",
        "Xolqani,1985,2019|Tazmeer,1990,2020",
        "1,2,3|4,5,6",
    ],
)
def test_data_is_never_taken_for_names(text):
    assert judge(text) not in TAKEN_FOR_NAMES


def test_each_verdict():
    texts = ["id,price|1,2", "id,salary|1,2", "think,say|walk,run", "1,kim@example.org", "Xolqani,Vrubleth"]
    assert [judge(text) for text in texts] == list(FirstRow)


@pytest.mark.parametrize("locale", ["en_US", "de_DE", "es_MX", "fi_FI", "sl_SI", "ru_RU", "ja_JP"])
@pytest.mark.parametrize("makers", [["name"], ["first_name", "last_name", "city"], ["last_name", "job"]])
def test_generated_people_are_never_taken_for_names(locale, makers):
    fake = Faker(locale)
    fake.seed_instance(1)
    rows = [[getattr(fake, maker)() for maker in makers] for _ in range(60)]
    assert not [row for at, row in enumerate(rows[:40]) if judge_first_row(row, rows[at + 1 :]) in TAKEN_FOR_NAMES]


@given(st.lists(st.lists(st.text(max_size=8), min_size=2, max_size=2), min_size=1))
def test_a_row_with_an_email_is_never_names(rows):
    first, *below = ([*row, "kim@example.org"] for row in rows)
    assert judge_first_row(first, below) not in TAKEN_FOR_NAMES


@pytest.mark.parametrize("cell", ["gd1_1__77dea40c19b2e85f03a6", "dea41c07-9b2e-4f63-8a15-77c0e2b9d341"])
def test_a_digest_that_spells_a_name_is_a_value(cell):
    assert judge_first_row([cell], [["gd1_1__0c19b2e85f03a67741ff"]]) is FirstRow.VALUES
